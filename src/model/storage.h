/* The original values that a model keeps: what its file holds, and what adding and removing change.
 * Columns that were left out, and rows without a label, stay behind, as they may be private. */
#ifndef KITH_MODEL_STORAGE_H
#define KITH_MODEL_STORAGE_H

#include "base/dictionary.h"
#include "model/model.h"
#include "table/join.h"

/* Where those values are, for some rows. A part that the rows lack has no table. */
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

/* Makes the rows of a model that has its tables, its frozen transforms, an unfitted schema and, in
 * its rows' column map, their numbers. KITH_ERR_DATA if those do not fit together. */
kith_status kith_model_assemble(kith_model *model, kith_error *error);

/* A model like `pattern`, without an index, that owns a copy of these rows and then of `added`,
 * which may be NULL. */
kith_status kith_model_rebuild(const kith_model *pattern, const kith_rows *rows,
                               const kith_rows *added, kith_model **model, kith_error *error);

/* What a row is called if it has no id. */
uint64_t kith_rows_number(const kith_rows *rows, size_t row);

/* Adds the rows' ids, or else their numbers, to `ids`. Fails on one that is missing, or is there
 * already. */
kith_status kith_rows_collect_ids(const kith_rows *rows, kith_dictionary *ids, kith_error *error);

#endif
