/* The training mean of each column stands in for its missing numbers. */
#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"
#include "transform/transform.h"

static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    double *means;
    KITH_TRY(kith_per_column_start(&kith_impute, fitting, 1, out, &means, error));
    for (size_t c = 0; c < fitting->rows->matrix.n_columns; c++)
        means[c] = fitting->stats[c].mean;
    return KITH_OK;
}

static bool has_missing(const kith_matrix *rows)
{
    for (size_t row = 0; row < rows->n_rows; row++)
        if (kith_matrix_count_not_finite(rows, row))
            return true;
    return false;
}

/* Rows without a missing number are not copied. Sparse ones go on borrowing their structure. */
static kith_status apply(const kith_transform *means, const kith_rows *source, const kith_run *run,
                         kith_matrix *rows, kith_arena *memory, kith_error *error)
{
    (void)source;
    (void)run;
    if (!has_missing(rows))
        return KITH_OK;
    bool is_sparse = kith_matrix_is_sparse(rows);
    size_t n_values = is_sparse ? (size_t)rows->row_starts[rows->n_rows]
                                : kith_product(rows->n_rows, rows->n_columns);
    double *values = kith_arena_take(memory, n_values, sizeof *values);
    if (!values)
        return kith_fail_memory(error, "to impute %zu rows", rows->n_rows);

    size_t next = is_sparse ? (size_t)rows->row_starts[0] : 0;
    for (size_t row = 0; row < rows->n_rows; row++) {
        kith_stored_row stored = kith_matrix_stored(rows, row);
        for (size_t i = 0; i < stored.n; i++) {
            double value = kith_stored_value(stored, i);
            values[next++] =
                isnan(value) ? kith_per_column_get(means, kith_stored_column(stored, i)) : value;
        }
    }
    rows->values = values;
    rows->type = KITH_FLOAT64;
    rows->stride_bytes = 0;
    return KITH_OK;
}

static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    return kith_per_column_load(&kith_impute, reader, features->n_columns, -INFINITY);
}

const kith_transform_class kith_impute = {"impute", fit, apply, NULL, kith_per_column_save, load};
