/* Reading a kith_matrix of any type. */
#ifndef KITH_BASE_MATRIX_H
#define KITH_BASE_MATRIX_H

#include <kith/core.h>

/* Rows without gaps, with the stride filled in. */
static inline kith_matrix kith_matrix_dense(const void *values, kith_type type, size_t n_rows,
                                            size_t n_columns)
{
    return (kith_matrix){values, type, n_rows, n_columns, n_columns * kith_type_size(type),
                         NULL,   NULL};
}

static inline bool kith_matrix_is_sparse(const kith_matrix *matrix)
{
    return matrix->row_starts != NULL;
}

static inline size_t kith_matrix_stride(const kith_matrix *matrix)
{
    return matrix->stride_bytes ? matrix->stride_bytes
                                : matrix->n_columns * kith_type_size(matrix->type);
}

static inline const void *kith_matrix_row(const kith_matrix *matrix, size_t row)
{
    return (const char *)matrix->values + row * kith_matrix_stride(matrix);
}

static inline kith_matrix kith_matrix_slice(const kith_matrix *matrix, size_t first, size_t n_rows)
{
    kith_matrix part = *matrix;
    if (kith_matrix_is_sparse(matrix))
        part.row_starts += first;
    else
        part.values = kith_matrix_row(matrix, first);
    part.n_rows = n_rows;
    return part;
}

typedef struct {
    const void *values;
    const int32_t *columns;
    size_t n;
} kith_sparse_row;

static inline kith_sparse_row kith_matrix_sparse_row(const kith_matrix *matrix, size_t row)
{
    size_t start = (size_t)matrix->row_starts[row];
    return (kith_sparse_row){(const char *)matrix->values + start * kith_type_size(matrix->type),
                             matrix->columns + start, (size_t)matrix->row_starts[row + 1] - start};
}

/* Of a sparse matrix. */
static inline size_t kith_matrix_count_stored(const kith_matrix *matrix)
{
    return (size_t)(matrix->row_starts[matrix->n_rows] - matrix->row_starts[0]);
}

static inline double kith_value_get(const void *values, kith_type type, size_t i)
{
    if (type == KITH_FLOAT64)
        return ((const double *)values)[i];
    if (type == KITH_FLOAT32)
        return ((const float *)values)[i];
    return ((const uint8_t *)values)[i];
}

/* `type` must hold the value exactly. */
static inline void kith_value_set(void *values, kith_type type, size_t i, double value)
{
    if (type == KITH_FLOAT64)
        ((double *)values)[i] = value;
    else if (type == KITH_FLOAT32)
        ((float *)values)[i] = (float)value;
    else
        ((uint8_t *)values)[i] = (uint8_t)value;
}

static inline kith_type kith_type_wider(kith_type a, kith_type b)
{
    return a < b ? a : b;
}

#endif
