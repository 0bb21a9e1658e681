/* Reading dense or sparse rows one column at a time. */
#ifndef KITH_TRANSFORM_COLUMNS_H
#define KITH_TRANSFORM_COLUMNS_H

#include "base/arena.h"

#include <kith/core.h>

typedef struct {
    const kith_matrix *rows;
    /* Sparse rows, transposed: column c has the entries from starts[c] up to starts[c + 1]. */
    size_t *starts, *entry_rows;
    double *entry_values;
} kith_columns;

/* Borrows `rows`. False if memory ran out; close it either way. */
bool kith_columns_open(const kith_matrix *rows, kith_columns *columns);
void kith_columns_close(kith_columns *columns);

/* The values that are not 0, in row order. */
typedef struct {
    const size_t *rows;
    const double *values;
    size_t n, n_zeros;
} kith_entries;

/* A dense column is copied to `scratch`, and is empty if that has failed. */
kith_entries kith_columns_read(const kith_columns *columns, size_t column, kith_arena *scratch);

#endif
