/* Reading a kith_matrix of any type. */
#ifndef KITH_BASE_MATRIX_H
#define KITH_BASE_MATRIX_H

#include <kith/core.h>

static inline size_t kith_matrix_stride(const kith_matrix *matrix)
{
    return matrix->stride_bytes ? matrix->stride_bytes
                                : matrix->n_columns * kith_type_size(matrix->type);
}

static inline const void *kith_matrix_row(const kith_matrix *matrix, size_t row)
{
    return (const char *)matrix->values + row * kith_matrix_stride(matrix);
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
