/* The rows that a model stores: their original values, their ids, and changes to them. */
#ifndef KITH_MODEL_STORED_STORED_H
#define KITH_MODEL_STORED_STORED_H

#include "base/dictionary.h"
#include "index/row_filter.h"
#include "schema/schema.h"
#include "table/part.h"

/* The tables in which a model keeps its rows' original values. */
enum {
    KITH_STORED_FEATURES,
    KITH_STORED_LABELS,
    KITH_STORED_IDS,
    KITH_STORED_GROUPS,
    KITH_STORED_TIMES,
    KITH_N_STORED_TABLES,
};

/* Rows that were added together. */
typedef struct {
    size_t first_row;                         /* among the model's */
    kith_rows rows;                           /* like the model's own */
    kith_matrix encoded;                      /* their features before any frozen transform */
    bool are_vectors;                         /* dense, and without gaps */
    kith_table *tables[KITH_N_STORED_TABLES]; /* that it keeps alive for them */
} kith_addition;

/* What has happened to a model's rows since it was last built. Zeroed, nothing has. */
typedef struct {
    kith_addition *additions;
    size_t n_additions, capacity;
    size_t n_added, n_removed; /* rows; an added one may be removed again */
    uint64_t n_numbers;        /* that the additions have used up */
    bool are_accepted;         /* all by calls that have returned, so committing must not fail */
    uint64_t *removed;         /* one bit a row, as far as the words go */
    size_t n_words;
} kith_changes;

static inline bool kith_changes_exist(const kith_changes *changes)
{
    return changes->n_added + changes->n_removed > 0;
}

static inline bool kith_changes_is_removed(const kith_changes *changes, size_t row)
{
    return row / 64 < changes->n_words && kith_bit_is_set(changes->removed, row);
}

/* ---- changes.c ---- */

/* Keeps alive the tables of these rows. */
void kith_tables_retain(const kith_column_map *columns, kith_table *tables[KITH_N_STORED_TABLES]);

void kith_addition_release(kith_addition *addition);
void kith_changes_release(kith_changes *changes);

/* Takes over the addition, unless it is NULL, and marks rows that are there as removed. False if
 * there is no memory, and then nothing has changed. */
bool kith_changes_record(kith_changes *changes, kith_addition *added, const int64_t *removed,
                         size_t n_removed);

/* Undoes that. */
void kith_changes_revert(kith_changes *changes, bool had_addition, const int64_t *removed,
                         size_t n_removed);

/* The added rows that hold this one of the model's. `row` becomes its place there. */
const kith_rows *kith_changes_locate(const kith_changes *changes, size_t *row);

/* The rows that have not been removed, of some that start at `first_row`. Vectors are not copied:
 * their `table_rows` then list them in a matrix that goes on past its n_rows. */
kith_status kith_changes_keep(const kith_changes *changes, const kith_rows *rows, size_t first_row,
                              bool are_vectors, kith_rows *kept, kith_error *error);

/* ---- storage.c ---- */

/* Where the original values of some rows are. A part that the rows lack has no table. */
typedef struct {
    kith_table_part parts[KITH_N_STORED_TABLES];
    size_t columns[KITH_N_STORED_TABLES]; /* that the parts of one column point to */
    kith_table *points;
    size_t *features;
} kith_stored_parts;

/* Sparse features are padded to `n_features`. Close the parts even after a failure. */
kith_status kith_stored_parts_open(const kith_rows *rows, size_t n_features, kith_stored_parts *out,
                                   kith_error *error);
void kith_stored_parts_close(kith_stored_parts *parts);

/* Copies the original values of all these rows, in turn, into new tables. Of vectors, the features
 * are those of their matrices. */
kith_status kith_rows_store(const kith_rows *each, size_t n, size_t n_features, bool are_vectors,
                            const kith_run *run, kith_table *tables[KITH_N_STORED_TABLES],
                            kith_error *error);

/* Leaves a new schema the hashes of only those words that the model stores anyway. Another could be
 * confirmed by guessing. */
kith_status kith_model_forget_words(const kith_model *model, kith_error *error);

/* Makes the rows of a model that has its tables, its frozen transforms, an unfitted schema and, in
 * its rows' column map, their numbers. KITH_ERR_DATA if those do not fit together. */
kith_status kith_model_assemble(kith_model *model, kith_error *error);

/* A model like `pattern`, without an index, that owns a copy of its rows as the changes leave them.
 * Rows with neither numbers nor a first number, as centres are, count from 1. */
kith_status kith_model_rebuild(const kith_model *pattern, const kith_changes *changes,
                               const kith_run *run, kith_model **out, kith_error *error);

/* ---- vectors.c ---- */

/* The rows of all these matrices, in turn, as a table of the narrowest type that holds theirs. */
kith_status kith_vectors_stack(const kith_rows *each, size_t n, const kith_run *run,
                               kith_table **out, kith_error *error);

/* A table that borrows a dense matrix, and keeps its type. Every value must be finite. */
kith_status kith_vectors_borrow(const char *source, const kith_matrix *vectors, kith_table **out,
                                kith_error *error);

/* The narrowest that holds all rows of a model of vectors. */
kith_type kith_model_vector_type(const kith_model *model);

/* For a model of vectors: finds whether the added rows are vectors too, and gives them its type if
 * it fixes that. */
kith_status kith_model_admit_vectors(const kith_model *model, const kith_run *run,
                                     kith_addition *addition, kith_error *error);

/* Copies rows of a dense model to `target`, whose type must hold them. */
kith_status kith_model_copy_rows(const kith_model *model, const int64_t *rows,
                                 const kith_matrix *target, kith_error *error);

/* ---- segments.c ---- */

/* Puts the last addition of a model of vectors in its index. A failure changes nothing. */
kith_status kith_model_index_added(kith_model *model, const kith_run *run, kith_error *error);

/* ---- ids.c ---- */

/* Each id's row. An id that is an integer counts by its plain spelling. */
typedef struct {
    kith_dictionary ids;
    int32_t *rows; /* by the id's code; it may have been removed since */
    size_t capacity;
} kith_id_map;

static inline void kith_id_map_free(kith_id_map *map)
{
    if (!map)
        return;
    kith_dictionary_release(&map->ids);
    free(map->rows);
    free(map);
}

/* That the rows, if they have ids, could be saved: none is missing, and all differ. */
kith_status kith_rows_check_ids(const kith_rows *rows, kith_error *error);

/* False unless the row's id, or else its number, is an int64 in its plain spelling. */
bool kith_model_integer_id(const kith_model *model, size_t row, int64_t *id);

/* As kith_model_find. */
kith_status kith_model_find_integers(const kith_model *model, const int64_t *ids, size_t n_ids,
                                     int64_t *rows, kith_error *error);

/* Lists the model's rows whose ids the added rows have too, and fails on the first unless
 * `replaces`. `rows` has room for one for each. */
kith_status kith_model_find_taken(const kith_model *model, const kith_rows *added, bool replaces,
                                  int64_t *rows, size_t *n_rows, kith_error *error);

/* Takes note of the ids of the rows from `first_row` on, which were just added. */
void kith_model_note_ids(kith_model *model, size_t first_row);

/* At least 0, and above every integer id that it has, or is known to have had. */
int64_t kith_model_next_id(const kith_model *model);

/* Gives a model without ids or changes its rows' numbers, less 1, as their ids. */
kith_status kith_model_name_rows(kith_model *model, kith_error *error);

/* ---- rare_levels.c ---- */

/* Notes in a model of points which of the rows that they were made from have a rare level. */
kith_status kith_model_note_rare_levels(kith_model *model, const kith_rows *rows,
                                        kith_error *error);

/* `after` was just rebuilt from `before` and the changes, and forgets the rare levels whose rows
 * are all gone. */
kith_status kith_model_update_rare_levels(const kith_model *before, const kith_changes *changes,
                                          kith_model *after, kith_error *error);

#endif
