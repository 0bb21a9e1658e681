/* Reading a kith_matrix of any type. */
#ifndef KITH_BASE_MATRIX_H
#define KITH_BASE_MATRIX_H

#include "base/arena.h"
#include "base/memory.h"
#include "base/system/pages.h"

#include <math.h>
#include <string.h>

#include <kith/core.h>

typedef struct {
    const char *name; /* as NumPy has it, and "bool" for bits */
    bool is_float;
    unsigned holds; /* a bit for each other type whose every value it holds */
} kith_type_traits;

/* NULL for what is no kith_type. */
const kith_type_traits *kith_type_describe(kith_type type);

/* False if no type has that name. */
bool kith_type_find(const char *name, kith_type *type);

/* The narrowest that holds every value of both. */
kith_type kith_type_wider(kith_type a, kith_type b);

static inline float kith_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float kith_float16_to_float(uint16_t bits)
{
    const uint32_t size = bits & 0x7fffU;
    const uint32_t rebias = (size >= 0x7c00 ? 255U - 31 : 127U - 15) << 23;
    const float value =
        size < 0x400 ? (float)size * 0x1p-24F : kith_float_from_bits((size << 13) + rebias);
    return bits >> 15 ? -value : value;
}

/* The bits of the nearest 16-bit float that has so many after the point; ties go to the even. */
uint16_t kith_round_to_16_bits(double value, int n_fraction_bits);

static inline double kith_value_get(const void *values, kith_type type, size_t i)
{
    if (type == KITH_FLOAT64)
        return ((const double *)values)[i];
    if (type == KITH_FLOAT32)
        return ((const float *)values)[i];
    if (type == KITH_UINT8)
        return ((const uint8_t *)values)[i];
    if (type == KITH_FLOAT16)
        return kith_float16_to_float(((const uint16_t *)values)[i]);
    if (type == KITH_BFLOAT16)
        return kith_float_from_bits((uint32_t)((const uint16_t *)values)[i] << 16);
    if (type == KITH_INT8)
        return ((const int8_t *)values)[i];
    return ((const uint8_t *)values)[i / 8] >> (7 - i % 8) & 1;
}

/* A float type takes its nearest value, which may be infinity. The others must hold the value
 * exactly. Setting a bit keeps the rest of its byte. */
static inline void kith_value_set(void *values, kith_type type, size_t i, double value)
{
    uint8_t *bytes = values;
    if (type == KITH_FLOAT64)
        ((double *)values)[i] = value;
    else if (type == KITH_FLOAT32)
        ((float *)values)[i] = (float)value;
    else if (type == KITH_UINT8)
        bytes[i] = (uint8_t)value;
    else if (type == KITH_INT8)
        ((int8_t *)values)[i] = (int8_t)value;
    else if (type == KITH_BIT)
        bytes[i / 8] = (uint8_t)((bytes[i / 8] & ~(0x80 >> i % 8)) | (value != 0) << (7 - i % 8));
    else
        ((uint16_t *)values)[i] = kith_round_to_16_bits(value, type == KITH_FLOAT16 ? 10 : 7);
}

/* Rows without gaps, with the stride filled in. */
static inline kith_matrix kith_matrix_dense(const void *values, kith_type type, size_t n_rows,
                                            size_t n_columns)
{
    return (kith_matrix){values, type, n_rows, n_columns, kith_row_bytes(type, n_columns),
                         NULL,   NULL};
}

static inline bool kith_matrix_is_sparse(const kith_matrix *matrix)
{
    return matrix->row_starts != NULL;
}

static inline size_t kith_matrix_stride(const kith_matrix *matrix)
{
    return matrix->stride_bytes ? matrix->stride_bytes
                                : kith_row_bytes(matrix->type, matrix->n_columns);
}

static inline const void *kith_matrix_row(const kith_matrix *matrix, size_t row)
{
    return (const char *)matrix->values + row * kith_matrix_stride(matrix);
}

/* Asks for the start of a dense row early. The CPU fetches the rest as it is read. */
static inline void kith_matrix_prefetch(const kith_matrix *matrix, size_t row, size_t most_bytes)
{
    const char *start = kith_matrix_row(matrix, row);
    const size_t n_bytes = kith_min(kith_matrix_stride(matrix), most_bytes);
    for (size_t offset = 0; offset < n_bytes; offset += KITH_CACHE_LINE_BYTES)
        __builtin_prefetch(start + offset);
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

/* The values that one row stores: all of a dense row's. */
typedef struct {
    const void *values;
    kith_type type;
    const int32_t *columns; /* NULL in a dense row */
    size_t n;
} kith_stored_row;

static inline kith_stored_row kith_matrix_stored(const kith_matrix *matrix, size_t row)
{
    const kith_type type = matrix->type;
    if (!kith_matrix_is_sparse(matrix))
        return (kith_stored_row){kith_matrix_row(matrix, row), type, NULL, matrix->n_columns};
    size_t start = (size_t)matrix->row_starts[row];
    return (kith_stored_row){(const char *)matrix->values + start * kith_type_size(type), type,
                             matrix->columns + start, (size_t)matrix->row_starts[row + 1] - start};
}

static inline size_t kith_stored_column(kith_stored_row row, size_t i)
{
    return row.columns ? (size_t)row.columns[i] : i;
}

static inline double kith_stored_value(kith_stored_row row, size_t i)
{
    return kith_value_get(row.values, row.type, i);
}

/* The row's NaNs and infinities. */
static inline size_t kith_matrix_count_not_finite(const kith_matrix *matrix, size_t row)
{
    kith_stored_row stored = kith_matrix_stored(matrix, row);
    size_t n = 0;
    for (size_t i = 0; stored.type != KITH_UINT8 && i < stored.n; i++)
        n += isfinite(kith_stored_value(stored, i)) == 0;
    return n;
}

/* Of a sparse matrix. */
static inline size_t kith_matrix_count_stored(const kith_matrix *matrix)
{
    return (size_t)(matrix->row_starts[matrix->n_rows] - matrix->row_starts[0]);
}

/* 0 where nothing is stored, as also beyond the last column. */
double kith_matrix_value(const kith_matrix *matrix, size_t row, size_t column);

/* The values that the row has in a sparse matrix. */
size_t kith_matrix_count_sparse(const kith_matrix *matrix, size_t row);

/* Room for n_rows of the type and width of `shape`; if they are sparse, with n_values in all. Check
 * `arena->failed` afterwards. */
kith_matrix kith_matrix_allocate(const kith_matrix *shape, size_t n_rows, bool is_sparse,
                                 size_t n_values, kith_arena *arena);

/* Copies a row to a writable matrix whose type holds it. A sparse one is filled in order. */
void kith_matrix_put_row(const kith_matrix *source, size_t source_row, const kith_matrix *target,
                         size_t row);

/* Copies the n listed rows, in that order, into the arena. False if there is no memory. */
bool kith_matrix_gather(const kith_matrix *matrix, const size_t *list, size_t n, kith_matrix *copy,
                        kith_arena *arena);

/* That the matrix can be read. Its values may be anything. Errors call a row a `noun`, and count
 * from `first_row`. */
kith_status kith_matrix_check_form(const kith_matrix *matrix, const char *noun, size_t first_row,
                                   kith_error *error);

static inline kith_status kith_matrix_check_shape(const kith_matrix *matrix, kith_error *error)
{
    return kith_matrix_check_form(matrix, "row", 0, error);
}

/* Writes the row's first n_columns values, with 0 where nothing is stored. */
static inline void kith_matrix_read_row(const kith_matrix *matrix, size_t row, size_t n_columns,
                                        double *values)
{
    kith_stored_row stored = kith_matrix_stored(matrix, row);
    memset(values, 0, n_columns * sizeof *values);
    for (size_t i = 0; i < stored.n && kith_stored_column(stored, i) < n_columns; i++)
        values[kith_stored_column(stored, i)] = kith_stored_value(stored, i);
}

#endif
