#include "base/matrix.h"

#include "base/error.h"

#include <string.h>

enum {
    BITS = 1 << KITH_BIT,
    INTEGERS = BITS | 1 << KITH_UINT8 | 1 << KITH_INT8,
    SMALL_TYPES = INTEGERS | 1 << KITH_FLOAT16 | 1 << KITH_BFLOAT16,
};

static const kith_type_traits types[] = {
    [KITH_FLOAT64] = {"float64", true, SMALL_TYPES | 1 << KITH_FLOAT32},
    [KITH_FLOAT32] = {"float32", true, SMALL_TYPES},
    [KITH_UINT8] = {"uint8", false, BITS},
    [KITH_FLOAT16] = {"float16", true, INTEGERS},
    [KITH_BFLOAT16] = {"bfloat16", true, INTEGERS},
    [KITH_INT8] = {"int8", false, BITS},
    [KITH_BIT] = {"bool", false, 0},
};

const kith_type_traits *kith_type_describe(kith_type type)
{
    return (size_t)type < sizeof types / sizeof *types ? &types[type] : NULL;
}

bool kith_type_find(const char *name, kith_type *type)
{
    for (*type = 0; kith_type_describe(*type); ++*type)
        if (strcmp(name, types[*type].name) == 0)
            return true;
    return false;
}

kith_type kith_type_wider(kith_type a, kith_type b)
{
    if (a == b || types[a].holds >> b & 1)
        return a;
    if (types[b].holds >> a & 1)
        return b;
    return types[a].is_float ? KITH_FLOAT32 : KITH_FLOAT16;
}

uint16_t kith_round_to_16_bits(double value, int n_fraction_bits)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const int bias = (1 << (14 - n_fraction_bits)) - 1;
    const uint64_t sign = bits >> 63 << 15, infinity = (uint64_t)(2 * bias + 1) << n_fraction_bits;
    if (isnan(value))
        return (uint16_t)(sign | infinity | 1U << (n_fraction_bits - 1));
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
    const int n_dropped = 52 - n_fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (n_dropped > 53)
        return (uint16_t)sign;
    const uint64_t digits = (bits & (UINT64_MAX >> 12)) | (uint64_t)1 << 52;
    const uint64_t rounded =
        (digits + ((uint64_t)1 << (n_dropped - 1)) - 1 + (digits >> n_dropped & 1)) >> n_dropped;
    /* The leading digit, and any carry, add to the exponent. */
    const uint64_t size =
        ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << n_fraction_bits) + rounded;
    return (uint16_t)(sign | (size < infinity ? size : infinity));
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

size_t kith_matrix_count_sparse(const kith_matrix *matrix, size_t row)
{
    kith_stored_row stored = kith_matrix_stored(matrix, row);
    size_t n = stored.n;
    for (size_t j = 0; !stored.columns && j < stored.n; j++)
        n -= kith_stored_value(stored, j) == 0;
    return n;
}

kith_matrix kith_matrix_allocate(const kith_matrix *shape, size_t n_rows, bool is_sparse,
                                 size_t n_values, kith_arena *arena)
{
    const kith_type type = is_sparse && shape->type == KITH_BIT ? KITH_UINT8 : shape->type;
    kith_matrix matrix = kith_matrix_dense(NULL, type, n_rows, shape->n_columns);
    if (!is_sparse) {
        matrix.values = kith_arena_take(arena, n_rows, matrix.stride_bytes);
        return matrix;
    }
    matrix.values = kith_arena_take(arena, n_values, kith_type_size(type));
    matrix.row_starts = kith_arena_zeroed(arena, n_rows + 1, sizeof(int64_t));
    matrix.columns = kith_arena_take(arena, n_values, sizeof(int32_t));
    return matrix;
}

static void put_dense(kith_stored_row from, const kith_matrix *target, void *values)
{
    size_t n_bytes = kith_row_bytes(target->type, target->n_columns);
    if (from.n == target->n_columns && from.type == target->type) {
        memcpy(values, from.values, n_bytes);
        return;
    }
    memset(values, 0, n_bytes);
    for (size_t i = 0; i < from.n; i++)
        kith_value_set(values, target->type, kith_stored_column(from, i),
                       kith_stored_value(from, i));
}

void kith_matrix_put_row(const kith_matrix *source, size_t source_row, const kith_matrix *target,
                         size_t row)
{
    const kith_stored_row from = kith_matrix_stored(source, source_row);
    if (!kith_matrix_is_sparse(target)) {
        put_dense(from, target, (void *)kith_matrix_row(target, row));
        return;
    }
    size_t next = row > 0 ? (size_t)target->row_starts[row] : 0;
    for (size_t i = 0; i < from.n; i++) {
        double value = kith_stored_value(from, i);
        if (!from.columns && value == 0)
            continue;
        ((int32_t *)target->columns)[next] = (int32_t)kith_stored_column(from, i);
        kith_value_set((void *)target->values, target->type, next++, value);
    }
    ((int64_t *)target->row_starts)[row + 1] = (int64_t)next;
}

bool kith_matrix_gather(const kith_matrix *matrix, const size_t *list, size_t n, kith_matrix *copy,
                        kith_arena *arena)
{
    const bool is_sparse = kith_matrix_is_sparse(matrix);
    size_t n_values = 0;
    for (size_t i = 0; is_sparse && i < n; i++)
        n_values += kith_matrix_stored(matrix, list[i]).n;
    const kith_matrix gathered = kith_matrix_allocate(matrix, n, is_sparse, n_values, arena);
    if (arena->failed)
        return false;
    for (size_t i = 0; i < n; i++)
        kith_matrix_put_row(matrix, list[i], &gathered, i);
    *copy = gathered;
    return true;
}

kith_status kith_matrix_check_form(const kith_matrix *matrix, const char *noun, size_t first_row,
                                   kith_error *error)
{
    if (!kith_type_describe(matrix->type))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kith_type", (int)matrix->type);
    if (matrix->n_columns == 0 || matrix->n_columns > INT32_MAX)
        return kith_fail(error, KITH_ERR_ARGUMENT, "each %s has %zu columns: it needs 1 to %d",
                         noun, matrix->n_columns, INT32_MAX);
    const int64_t *starts = matrix->row_starts;
    if (starts && matrix->type == KITH_BIT)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the %s matrix has bits, which cannot be sparse",
                         noun);
    for (size_t row = 0; starts && row < matrix->n_rows; row++)
        if (starts[row] < 0 || starts[row + 1] < starts[row])
            return kith_fail(error, KITH_ERR_ARGUMENT, "sparse %s %zu ends before it starts", noun,
                             first_row + row);
    if (starts && kith_matrix_count_stored(matrix) > 0 && (!matrix->values || !matrix->columns))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the sparse %s matrix's values or columns are NULL", noun);
    if (!starts && matrix->n_rows > 0 && !matrix->values)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the %s matrix's values are NULL", noun);
    for (size_t row = 0; starts && row < matrix->n_rows; row++)
        for (int64_t i = starts[row]; i < starts[row + 1]; i++)
            if ((size_t)matrix->columns[i] >= matrix->n_columns ||
                (i > starts[row] && matrix->columns[i] <= matrix->columns[i - 1]))
                return kith_fail(
                    error, KITH_ERR_ARGUMENT,
                    "sparse %s %zu lists column %d: its columns must ascend from 0 to %zu", noun,
                    first_row + row, (int)matrix->columns[i], matrix->n_columns - 1);

    const size_t size = kith_type_size(matrix->type), stride = kith_matrix_stride(matrix);
    const size_t row_bytes = kith_row_bytes(matrix->type, matrix->n_columns);
    if (stride < row_bytes)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the stride is %zu bytes, but a %s takes %zu",
                         stride, noun, row_bytes);
    if (((uintptr_t)matrix->values | stride) % size != 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "each %s must be aligned to %zu bytes", noun,
                         size);
    return KITH_OK;
}
