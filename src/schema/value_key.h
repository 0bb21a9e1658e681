/* Comparing the values of labels, categories and groups. */
#ifndef KITH_SCHEMA_VALUE_KEY_H
#define KITH_SCHEMA_VALUE_KEY_H

#include <stdbool.h>

/* Which spellings in a column are one value. Model files hold these numbers. */
typedef enum {
    /* As kith_name_key, but also regardless of a final dot, and of how a number is written, so that
     * 1, 1.0 and 1e0 are one. */
    KITH_MATCH_LOOSE,
    KITH_MATCH_FLAGS, /* loose, and True is 1 and False is 0 */
    KITH_MATCH_CODES, /* loose, but 250.1 is not 250.10 */
    /* Exact, but a query that declares no values may be a loose match for just one known value. */
    KITH_MATCH_DECLARED,
    KITH_MATCH_EXACT,
    KITH_N_MATCHINGS,
} kith_matching;

/* Spellings of one value share it. The caller frees it; NULL if there is no memory. */
char *kith_value_key(const char *text, kith_matching matching);

/* Whether the text is a number like -1.5e3, and nothing else. */
bool kith_is_decimal(const char *text);

#endif
