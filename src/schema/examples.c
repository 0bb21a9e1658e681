#include "schema/examples.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "index/rows.h"

#include <inttypes.h>
#include <math.h>

static bool is_well_formed(const kith_matrix *rows, size_t row)
{
    int64_t start = rows->row_starts[row], end = rows->row_starts[row + 1];
    if (start < 0 || end < start || (end > start && (!rows->values || !rows->columns)))
        return false;
    for (int64_t i = start; i < end; i++)
        if ((size_t)rows->columns[i] >= rows->n_columns ||
            (i > start && rows->columns[i] <= rows->columns[i - 1]))
            return false;
    return true;
}

kith_status kith_examples_check_rows(const kith_matrix *rows, kith_error *error)
{
    if ((unsigned)rows->type > KITH_UINT8)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kith_type", (int)rows->type);
    if (rows->n_columns == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the rows have no columns");
    if (!kith_matrix_is_sparse(rows) && !rows->values && rows->n_rows > 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the rows' values are NULL");
    for (size_t row = 0; kith_matrix_is_sparse(rows) && row < rows->n_rows; row++)
        if (!is_well_formed(rows, row))
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "sparse row %zu must list ascending columns from 0 to %zu", row,
                             rows->n_columns - 1);
    return KITH_OK;
}

kith_status kith_targets_check(const kith_targets *targets, size_t n_rows, kith_error *error)
{
    if (!targets->classes == !targets->values)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the rows need targets: classes or values");
    for (size_t row = 0; row < n_rows; row++) {
        if (targets->classes && (size_t)targets->classes[row] >= targets->n_classes)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "row %zu has the class %" PRId32 ", but there are %zu classes", row,
                             targets->classes[row], targets->n_classes);
        if (targets->values && !isfinite(targets->values[row]))
            return kith_fail(error, KITH_ERR_DATA, "the target of row %zu is not finite", row);
    }
    return KITH_OK;
}

kith_status kith_sample_take(const kith_examples *examples, const size_t *rows, size_t n_rows,
                             kith_sample *sample, kith_error *error)
{
    const kith_matrix *all = &examples->rows;
    bool is_sparse = kith_matrix_is_sparse(all);
    size_t n_values = 0;
    for (size_t i = 0; is_sparse && i < n_rows; i++)
        n_values += kith_row_count_values(all, rows[i]);
    kith_matrix shape = kith_matrix_dense(NULL, all->type, n_rows, all->n_columns);
    *sample =
        (kith_sample){*examples, kith_allocate(kith_rows_bytes(&shape, is_sparse, n_values), 1),
                      kith_allocate(n_rows, sizeof(double))};
    if (!sample->row_memory || !sample->target_memory)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to copy %zu rows", n_rows);

    sample->examples.rows = kith_rows_lay_out(&shape, is_sparse, n_values, sample->row_memory);
    for (size_t i = 0; i < n_rows; i++)
        kith_rows_put(all, rows[i], &sample->examples.rows, i);
    if (examples->targets.classes) {
        int32_t *classes = sample->target_memory;
        for (size_t i = 0; i < n_rows; i++)
            classes[i] = examples->targets.classes[rows[i]];
        sample->examples.targets.classes = classes;
    } else {
        double *values = sample->target_memory;
        for (size_t i = 0; i < n_rows; i++)
            values[i] = examples->targets.values[rows[i]];
        sample->examples.targets.values = values;
    }
    return KITH_OK;
}

void kith_sample_free(kith_sample *sample)
{
    free(sample->row_memory);
    free(sample->target_memory);
    *sample = (kith_sample){0};
}
