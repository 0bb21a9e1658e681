#include "base/matrix.h"

#include "base/error.h"

#include <float.h>
#include <string.h>

static const kith_type_traits types[] = {
    [KITH_FLOAT64] = {"float64", DBL_MANT_DIG, true},
    [KITH_FLOAT32] = {"float32", FLT_MANT_DIG, true},
    [KITH_UINT8] = {"uint8", 8, false},
};

const kith_type_traits *kith_type_describe(kith_type type)
{
    return (size_t)type < sizeof types / sizeof *types ? &types[type] : NULL;
}

kith_type kith_type_wider(kith_type a, kith_type b)
{
    return types[a].n_digits > types[b].n_digits ? a : b;
}

double kith_matrix_value(const kith_matrix *matrix, size_t row, size_t column)
{
    kith_stored_row stored = kith_matrix_stored(matrix, row);
    size_t low = stored.columns ? 0 : column;
    for (size_t end = stored.n; stored.columns && low < end;) {
        size_t middle = low + (end - low) / 2;
        if (kith_stored_column(stored, middle) < column)
            low = middle + 1;
        else
            end = middle;
    }
    bool is_stored = low < stored.n && kith_stored_column(stored, low) == column;
    return is_stored ? kith_stored_value(stored, low) : 0;
}

bool kith_matrix_gather(const kith_matrix *matrix, const size_t *list, size_t n, kith_matrix *copy,
                        kith_arena *arena)
{
    const bool is_sparse = kith_matrix_is_sparse(matrix);
    size_t n_values = 0, value_bytes = kith_type_size(matrix->type);
    for (size_t i = 0; i < n; i++)
        n_values += kith_matrix_stored(matrix, list[i]).n;
    char *values = kith_arena_take(arena, n_values, value_bytes);
    int64_t *starts = is_sparse ? kith_arena_zeroed(arena, n + 1, sizeof *starts) : NULL;
    int32_t *columns = is_sparse ? kith_arena_take(arena, n_values, sizeof *columns) : NULL;
    if (!values || (is_sparse && (!starts || !columns)))
        return false;

    for (size_t i = 0, n_copied = 0; i < n; i++) {
        kith_stored_row stored = kith_matrix_stored(matrix, list[i]);
        if (stored.n > 0)
            memcpy(values + n_copied * value_bytes, stored.values, stored.n * value_bytes);
        if (columns && stored.columns)
            memcpy(columns + n_copied, stored.columns, stored.n * sizeof *columns);
        n_copied += stored.n;
        if (starts)
            starts[i + 1] = (int64_t)n_copied;
    }
    kith_matrix gathered = kith_matrix_dense(values, matrix->type, n, matrix->n_columns);
    gathered.row_starts = starts;
    gathered.columns = columns;
    *copy = gathered;
    return true;
}

static bool is_well_formed(const kith_matrix *matrix, size_t row)
{
    int64_t start = matrix->row_starts[row], end = matrix->row_starts[row + 1];
    if (start < 0 || end < start || (end > start && (!matrix->values || !matrix->columns)))
        return false;
    for (int64_t i = start; i < end; i++)
        if ((size_t)matrix->columns[i] >= matrix->n_columns ||
            (i > start && matrix->columns[i] <= matrix->columns[i - 1]))
            return false;
    return true;
}

kith_status kith_matrix_check_shape(const kith_matrix *matrix, kith_error *error)
{
    if (!kith_type_describe(matrix->type))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kith_type", (int)matrix->type);
    if (matrix->n_columns == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the rows have no columns");
    if (!kith_matrix_is_sparse(matrix) && !matrix->values && matrix->n_rows > 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the rows' values are NULL");
    for (size_t row = 0; kith_matrix_is_sparse(matrix) && row < matrix->n_rows; row++)
        if (!is_well_formed(matrix, row))
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "sparse row %zu must list ascending columns from 0 to %zu", row,
                             matrix->n_columns - 1);
    return KITH_OK;
}
