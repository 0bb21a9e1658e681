/* What callers hand to an index is checked here, once. */
#include "index/index.h"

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
    bool is_packed = matrix->stride_bytes == kith_row_bytes(matrix->type, matrix->n_columns);
    size_t n_together = is_packed ? end - first : 1;
    for (size_t row = first; row < end; row += n_together)
        if (!self->kernels->in_range(kith_matrix_row(matrix, row), matrix->type,
                                     n_together * matrix->n_columns))
            atomic_store(&self->has_bad_value, true);
    return true;
}

static kith_status check_values(const kith_matrix *matrix, const char *noun, kith_code overflow,
                                size_t first_row, bool takes_gaps, kith_error *error)
{
    for (size_t row = first_row; row < first_row + matrix->n_rows; row++) {
        const kith_stored_row stored = kith_matrix_stored(matrix, row - first_row);
        for (size_t i = 0; i < stored.n; i++) {
            const double value = kith_stored_value(stored, i);
            if (fabs(value) <= DBL_MAX / 2 || (takes_gaps && isnan(value)))
                continue;
            const size_t column = kith_stored_column(stored, i);
            kith_cause cause = {isnan(value) ? KITH_CODE_OTHER : overflow, row + 1,
                                .column = column + 1};
            if (!isfinite(value))
                return kith_fail_because(error, KITH_ERR_DATA, cause,
                                         "%s %zu, column %zu is %s: every value must be finite",
                                         noun, row, column, isnan(value) ? "NaN" : "infinity");
            return kith_fail_because(error, KITH_ERR_DATA, cause,
                                     "%s %zu, column %zu is %g: distances would overflow float64",
                                     noun, row, column, value);
        }
    }
    return KITH_OK;
}

kith_status kith_index_check(const kith_index *index, const kith_matrix *given, bool are_queries,
                             size_t first_row, kith_job *job, kith_matrix *matrix,
                             kith_error *error)
{
    const char *noun = are_queries ? "query" : "row";
    if (!given)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the %s matrix is NULL", noun);
    if (given->n_columns != index->dist.n_columns)
        return kith_fail(error, KITH_ERR_ARGUMENT, "each %s has %zu columns, but the index has %zu",
                         noun, given->n_columns, index->dist.n_columns);
    KITH_TRY(kith_matrix_check_form(given, noun, first_row, error));
    *matrix = *given;
    matrix->stride_bytes = kith_matrix_stride(given);
    if (!kith_type_describe(matrix->type)->is_float)
        return KITH_OK;

    const kith_code overflow = are_queries ? KITH_CODE_QUERY_OVERFLOWS : KITH_CODE_ROW_OVERFLOWS;
    const bool takes_gaps = index->dist.metric->traits.takes_gaps;
    if (kith_matrix_is_sparse(matrix) || takes_gaps)
        return check_values(matrix, noun, overflow, first_row, takes_gaps, error);
    value_check self = {index->isa->kernels, matrix, false};
    kith_status status =
        kith_parallel_ranges(job, matrix->n_rows, (1 << 18) / matrix->n_columns + 1,
                             0.1 * (double)matrix->n_columns, inspect, &self);
    if (status || !self.has_bad_value)
        return kith_error_from_status(status, "check", matrix->n_rows, "rows", error);
    KITH_TRY(check_values(matrix, noun, overflow, first_row, false, error));
    return kith_fail(error, KITH_ERR_DATA, "a %s changed during the call", noun);
}
