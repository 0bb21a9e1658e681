/* Rows of a matrix, whether it is dense or sparse. */
#ifndef KITH_SCHEMA_ROWS_H
#define KITH_SCHEMA_ROWS_H

#include "base/matrix.h"

/* The values that one row stores: all of a dense row's. */
typedef struct {
    const void *values;
    kith_type type;
    const int32_t *columns; /* NULL in a dense row */
    size_t n;
} kith_cells;

static inline kith_cells kith_rows_cells(const kith_matrix *rows, size_t row)
{
    if (!kith_matrix_is_sparse(rows))
        return (kith_cells){kith_matrix_row(rows, row), rows->type, NULL, rows->n_columns};
    kith_sparse_row stored = kith_matrix_sparse_row(rows, row);
    return (kith_cells){stored.values, rows->type, stored.columns, stored.n};
}

static inline size_t kith_cells_column(kith_cells cells, size_t i)
{
    return cells.columns ? (size_t)cells.columns[i] : i;
}

static inline double kith_cells_value(kith_cells cells, size_t i)
{
    return kith_value_get(cells.values, cells.type, i);
}

/* Copies the listed rows. False if there is no memory; `copy` needs kith_rows_free either way. */
bool kith_rows_gather(const kith_matrix *rows, const size_t *list, size_t n_listed,
                      kith_matrix *copy);
void kith_rows_free(kith_matrix *copy);

#endif
