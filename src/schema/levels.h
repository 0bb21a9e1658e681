/* The distinct values of a label, a category or a group. Spellings with the same kith_value_key are
 * one level. */
#ifndef KITH_SCHEMA_LEVELS_H
#define KITH_SCHEMA_LEVELS_H

#include "base/dictionary.h"
#include "schema/rows.h"
#include "schema/value_key.h"

/* Zeroed, there are none. Their codes count from 0, in the order in which they were added. */
typedef struct {
    kith_dictionary keys;
    char **names; /* the spelling that is shown */
    size_t capacity;
} kith_levels;

/* `levels` may be NULL. */
static inline size_t kith_levels_count(const kith_levels *levels)
{
    return levels ? levels->keys.n_keys : 0;
}

/* The code of the key, which is added if it is new; -1 if there is no memory. */
int32_t kith_levels_add(kith_levels *levels, const char *key, const char *name);

/* Adds one level of `from`. False if there is no memory. */
bool kith_levels_add_from(kith_levels *levels, const kith_levels *from, size_t code);

/* Leaves them zeroed. */
void kith_levels_release(kith_levels *levels);

/* One column to be encoded. */
typedef struct {
    kith_column_ref column;
    kith_role role;
    const kith_levels *known; /* which keep their codes; NULL for training rows */
    kith_levels *added;       /* gets all other values, whose codes follow the known ones */
    bool is_scored;           /* so an unknown label counts as a mistake */
    kith_diagnostics *diagnostics;
    kith_matching matching;
    const kith_column *training; /* the column in whose place this stands, if there is one */
    bool is_addition;            /* so new values will be stored as they are spelled */
} kith_level_encoder;

/* Writes a code for each of the rows, and warns of respelled and unknown values. A missing cell is
 * the level "". False if there is no memory. */
bool kith_levels_encode(const kith_level_encoder *encoder, const kith_rows *rows, int32_t *codes);

/* Replaces the flagged levels by ones that no cell matches, so that the others keep their codes.
 * False if there is no memory. */
bool kith_levels_forget(kith_levels *levels, const bool *is_forgotten);

#endif
