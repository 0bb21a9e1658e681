/* Each addition to a model of vectors is a segment of its index. A new one is joined with the last
 * ones unless those are much larger, as index/index.c does with rows that it owns. */

#include "index/index.h"
#include "model/model.h"

/* One addition with a copy of the rows of several. */
static kith_status join_additions(const kith_addition *additions, size_t n, const kith_run *run,
                                  kith_addition *joined, kith_error *error)
{
    KITH_SCOPED_BLOCK kith_rows *each = kith_allocate(n, sizeof *each);
    if (!each)
        return kith_fail_memory(error, "to add rows");
    for (size_t i = 0; i < n; i++)
        each[i] = additions[i].rows;
    const size_t n_features = each->matrix.n_columns;
    KITH_TRY(kith_rows_store(each, n, n_features, true, run, joined->tables, error));
    kith_rows *rows = &joined->rows;
    size_t *features = kith_rows_start(joined->tables[KITH_STORED_FEATURES], n_features, rows);
    if (!features)
        return kith_fail_memory(error, "to add rows");
    for (size_t i = 0; i < n_features; i++)
        features[i] = i;
    joined->first_row = additions->first_row;
    joined->are_vectors = true;
    joined->encoded = rows->matrix = rows->columns.table->array;
    rows->columns.id.table = joined->tables[KITH_STORED_IDS];
    rows->columns.first_number = each->columns.first_number;
    return KITH_OK;
}

kith_status kith_model_index_added(kith_model *model, const kith_run *run, kith_error *error)
{
    kith_changes *changes = &model->changes;
    kith_addition *end = changes->additions + changes->n_additions, *first = end - 1;
    while (first > changes->additions &&
           first[-1].rows.matrix.n_rows <= 2 * (kith_model_row_bound(model) - first->first_row))
        first--;
    KITH_SCOPED(kith_addition_release) kith_addition joined = {0};
    KITH_TRY(join_additions(first, (size_t)(end - first), run, &joined, error));
    KITH_TRY(kith_index_extend(model->index, joined.first_row, &joined.rows.matrix, run, error));
    while (end > first)
        kith_addition_release(--end);
    *first = joined;
    joined = (kith_addition){0};
    changes->n_additions = (size_t)(first - changes->additions) + 1;
    return KITH_OK;
}
