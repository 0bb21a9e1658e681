#include <kith/prepare.h>

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "schema/examples.h"

#include <math.h>

static bool has_missing(const kith_matrix *rows)
{
    bool found = false;
    for (size_t row = 0; rows->type != KITH_UINT8 && !found && row < rows->n_rows; row++) {
        kith_sparse_row stored = kith_stored_values(rows, row);
        for (size_t i = 0; i < stored.n; i++)
            found |= isnan(kith_value_get(stored.values, rows->type, i));
    }
    return found;
}

kith_status kith_fill_in(const kith_matrix *rows, const double *means, kith_matrix *filled,
                         void **memory, kith_error *error)
{
    const kith_matrix given = *rows; /* `filled` may be `rows` */
    *filled = given;
    *memory = NULL;
    kith_status status = kith_examples_check_rows(&given, error);
    if (status || !has_missing(&given))
        return status;

    size_t n_values = given.row_starts ? (size_t)given.row_starts[given.n_rows]
                                       : kith_product(given.n_rows, given.n_columns);
    double *values = kith_allocate(n_values, sizeof *values);
    if (!values)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to fill in %zu rows", given.n_rows);
    size_t next = given.row_starts ? (size_t)given.row_starts[0] : 0;
    for (size_t row = 0; row < given.n_rows; row++) {
        kith_sparse_row stored = kith_stored_values(&given, row);
        for (size_t i = 0; i < stored.n; i++) {
            double value = kith_value_get(stored.values, given.type, i);
            size_t column = stored.columns ? (size_t)stored.columns[i] : i;
            values[next++] = isnan(value) ? means[column] : value;
        }
    }
    filled->values = *memory = values;
    filled->type = KITH_FLOAT64;
    filled->stride_bytes = 0;
    return KITH_OK;
}
