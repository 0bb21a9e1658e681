#include "index/rows.h"

#include "base/matrix.h"
#include "base/memory.h"

#include <string.h>

size_t kith_row_count_values(const kith_matrix *matrix, size_t row)
{
    if (kith_matrix_is_sparse(matrix))
        return kith_matrix_stored(matrix, row).n;
    size_t n = 0;
    for (size_t j = 0; j < matrix->n_columns; j++)
        n += kith_value_get(kith_matrix_row(matrix, row), matrix->type, j) != 0;
    return n;
}

size_t kith_rows_bytes(const kith_matrix *shape, bool is_sparse, size_t n_values)
{
    size_t size = kith_type_size(shape->type);
    if (!is_sparse)
        return kith_product(shape->n_rows, shape->n_columns * size);
    return (shape->n_rows + 1) * sizeof(int64_t) + kith_round_up(n_values, 2) * sizeof(int32_t) +
           n_values * size;
}

kith_matrix kith_rows_lay_out(const kith_matrix *shape, bool is_sparse, size_t n_values,
                              void *block)
{
    kith_matrix matrix = kith_matrix_dense(block, shape->type, shape->n_rows, shape->n_columns);
    if (is_sparse) {
        matrix.row_starts = block;
        matrix.columns = (const int32_t *)(matrix.row_starts + shape->n_rows + 1);
        matrix.values = matrix.columns + kith_round_up(n_values, 2);
    }
    return matrix;
}

static void put_dense(const kith_matrix *source, size_t source_row, kith_type type, void *values)
{
    size_t n_bytes = source->n_columns * kith_type_size(type);
    if (kith_matrix_is_sparse(source)) {
        kith_stored_row from = kith_matrix_stored(source, source_row);
        memset(values, 0, n_bytes);
        for (size_t i = 0; i < from.n; i++)
            kith_value_set(values, type, (size_t)from.columns[i], kith_stored_value(from, i));
    } else if (source->type == type) {
        memcpy(values, kith_matrix_row(source, source_row), n_bytes);
    } else {
        for (size_t j = 0; j < source->n_columns; j++)
            kith_value_set(values, type, j,
                           kith_value_get(kith_matrix_row(source, source_row), source->type, j));
    }
}

void kith_rows_put(const kith_matrix *source, size_t source_row, const kith_matrix *target,
                   size_t row)
{
    if (!kith_matrix_is_sparse(target)) {
        put_dense(source, source_row, target->type, (void *)kith_matrix_row(target, row));
        return;
    }
    int64_t *starts = (int64_t *)target->row_starts;
    if (row == 0)
        starts[0] = 0;
    size_t next = (size_t)starts[row];
    kith_stored_row from = kith_matrix_stored(source, source_row);
    for (size_t i = 0; i < from.n; i++) {
        double value = kith_stored_value(from, i);
        if (!from.columns && value == 0)
            continue;
        ((int32_t *)target->columns)[next] = (int32_t)kith_stored_column(from, i);
        kith_value_set((void *)target->values, target->type, next++, value);
    }
    starts[row + 1] = (int64_t)next;
}
