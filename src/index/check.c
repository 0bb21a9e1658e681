#include "index/check.h"

#include "base/error.h"
#include "base/matrix.h"

#include <float.h>
#include <math.h>

kith_status kith_error_from_status(kith_status status, const char *verb, size_t n, const char *noun,
                                   kith_error *error)
{
    if (status == KITH_ERR_MEMORY)
        return kith_fail(error, status, "no memory to %s %zu %s", verb, n, noun);
    if (status == KITH_ERR_CANCELLED)
        return kith_fail(error, status, "cancelled by the progress callback");
    return status;
}

typedef struct {
    const kith_kernels *kernels;
    const kith_matrix *matrix;
    atomic_bool has_bad_value;
} value_check;

static bool inspect(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    value_check *self = context;
    const kith_matrix *matrix = self->matrix;
    bool is_packed = matrix->stride_bytes == matrix->n_columns * kith_type_size(matrix->type);
    size_t n_together = is_packed ? end - first : 1;
    for (size_t row = first; row < end; row += n_together)
        if (!self->kernels->in_range(kith_matrix_row(matrix, row), matrix->type,
                                     n_together * matrix->n_columns))
            atomic_store(&self->has_bad_value, true);
    return true;
}

static const char *noun_of(const kith_matrix_role *role)
{
    return role->are_queries ? "query" : "row";
}

static kith_status check_value(const kith_matrix_role *role, double value, size_t row,
                               size_t column, kith_error *error)
{
    if (fabs(value) <= DBL_MAX / 2)
        return KITH_OK;
    row += role->first_row;
    kith_cause cause = {.row = row + 1, .column = column + 1};
    if (!isnan(value))
        cause.code = role->are_queries ? KITH_CODE_QUERY_OVERFLOWS : KITH_CODE_ROW_OVERFLOWS;
    if (!isfinite(value))
        return kith_fail_because(error, KITH_ERR_DATA, cause,
                                 "%s %zu, column %zu is %s: every value must be finite",
                                 noun_of(role), row, column, isnan(value) ? "NaN" : "infinity");
    return kith_fail_because(error, KITH_ERR_DATA, cause,
                             "%s %zu, column %zu is %g: distances would overflow float64",
                             noun_of(role), row, column, value);
}

static kith_status name_bad_value(const kith_matrix_role *role, const kith_matrix *matrix,
                                  kith_error *error)
{
    for (size_t row = 0; row < matrix->n_rows; row++)
        for (size_t j = 0; j < matrix->n_columns; j++)
            if (check_value(role, kith_matrix_value(matrix, row, j), row, j, error) != KITH_OK)
                return KITH_ERR_DATA;
    return kith_fail(error, KITH_ERR_DATA, "a %s changed during the call", noun_of(role));
}

static kith_status check_sparse(const kith_matrix_role *role, const kith_matrix *matrix,
                                kith_error *error)
{
    const char *noun = noun_of(role);
    for (size_t row = 0; row < matrix->n_rows; row++)
        if (matrix->row_starts[row] < 0 || matrix->row_starts[row + 1] < matrix->row_starts[row])
            return kith_fail(error, KITH_ERR_ARGUMENT, "sparse %s %zu ends before it starts", noun,
                             role->first_row + row);
    if (kith_matrix_count_stored(matrix) > 0 && (!matrix->values || !matrix->columns))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the sparse %s matrix's values or columns are NULL", noun);
    for (size_t row = 0; row < matrix->n_rows; row++) {
        kith_stored_row entries = kith_matrix_stored(matrix, row);
        for (size_t i = 0; i < entries.n; i++) {
            int32_t column = entries.columns[i];
            if (column <= (i > 0 ? entries.columns[i - 1] : -1) ||
                (size_t)column >= matrix->n_columns)
                return kith_fail(
                    error, KITH_ERR_ARGUMENT,
                    "sparse %s %zu lists column %d: its columns must ascend from 0 to %zu", noun,
                    role->first_row + row, (int)column, matrix->n_columns - 1);
            if (check_value(role, kith_stored_value(entries, i), row, (size_t)column, error) !=
                KITH_OK)
                return KITH_ERR_DATA;
        }
    }
    return KITH_OK;
}

static kith_status check_shape(const kith_matrix_role *role, const kith_matrix *matrix,
                               kith_error *error)
{
    const char *noun = noun_of(role);
    const size_t n_columns = role->n_columns;
    if (!matrix || (!matrix->values && !kith_matrix_is_sparse(matrix) && matrix->n_rows > 0 &&
                    matrix->n_columns > 0))
        return kith_fail(error, KITH_ERR_ARGUMENT, "the %s matrix or its values are NULL", noun);
    if (!kith_type_describe(matrix->type))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kith_type", (int)matrix->type);
    if (n_columns && matrix->n_columns != n_columns)
        return kith_fail(error, KITH_ERR_ARGUMENT, "each %s has %zu columns, but the index has %zu",
                         noun, matrix->n_columns, n_columns);
    if (matrix->n_columns == 0 || matrix->n_columns > INT32_MAX)
        return kith_fail(error, KITH_ERR_ARGUMENT, "each %s has %zu columns: it needs 1 to %d",
                         noun, matrix->n_columns, INT32_MAX);
    size_t size = kith_type_size(matrix->type);
    if (kith_matrix_stride(matrix) < matrix->n_columns * size)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the stride is %zu bytes, but a %s takes %zu",
                         matrix->stride_bytes, noun, matrix->n_columns * size);
    if (((uintptr_t)matrix->values | matrix->stride_bytes) % size != 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "each %s must be aligned to %zu bytes", noun,
                         size);
    return KITH_OK;
}

kith_status kith_matrix_check(const kith_matrix_role *role, const kith_matrix *given, kith_job *job,
                              kith_matrix *matrix, kith_error *error)
{
    kith_status status = check_shape(role, given, error);
    if (status != KITH_OK)
        return status;
    *matrix = *given;
    matrix->stride_bytes = kith_matrix_stride(given);
    if (kith_matrix_is_sparse(matrix))
        return check_sparse(role, matrix, error);
    if (!kith_type_describe(matrix->type)->is_float)
        return KITH_OK;

    value_check self = {role->kernels, matrix, false};
    status = kith_parallel_ranges(job, matrix->n_rows, (1 << 18) / matrix->n_columns + 1,
                                  0.1 * (double)matrix->n_columns, inspect, &self);
    if (status == KITH_OK && self.has_bad_value)
        return name_bad_value(role, matrix, error);
    return kith_error_from_status(status, "check", matrix->n_rows, "rows", error);
}
