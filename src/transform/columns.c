#include "transform/columns.h"

#include "base/matrix.h"
#include "base/memory.h"

bool kith_columns_open(const kith_matrix *rows, kith_columns *columns)
{
    *columns = (kith_columns){.rows = rows};
    if (!kith_matrix_is_sparse(rows))
        return true;
    size_t n_stored = kith_matrix_count_stored(rows);
    size_t *starts = columns->starts = kith_allocate_zeroed(rows->n_columns + 1, sizeof *starts);
    columns->entry_rows = kith_allocate(n_stored, sizeof(size_t));
    columns->entry_values = kith_allocate(n_stored, sizeof(double));
    if (!starts || !columns->entry_rows || !columns->entry_values)
        return false;

    for (size_t i = (size_t)rows->row_starts[0]; i < (size_t)rows->row_starts[rows->n_rows]; i++)
        starts[rows->columns[i]] += kith_value_get(rows->values, rows->type, i) != 0;
    for (size_t c = 0; c < rows->n_columns; c++)
        starts[c + 1] += starts[c];
    for (size_t row = rows->n_rows; row-- > 0;) {
        kith_stored_row stored = kith_matrix_stored(rows, row);
        for (size_t i = 0; i < stored.n; i++) {
            double value = kith_value_get(stored.values, rows->type, i);
            if (value == 0)
                continue;
            size_t entry = --starts[stored.columns[i]];
            columns->entry_rows[entry] = row;
            columns->entry_values[entry] = value;
        }
    }
    return true;
}

void kith_columns_close(kith_columns *columns)
{
    free(columns->starts);
    free(columns->entry_rows);
    free(columns->entry_values);
}

kith_entries kith_columns_read(const kith_columns *columns, size_t column, kith_arena *scratch)
{
    const kith_matrix *matrix = columns->rows;
    if (columns->starts) {
        size_t start = columns->starts[column], n = columns->starts[column + 1] - start;
        return (kith_entries){columns->entry_rows + start, columns->entry_values + start, n,
                              matrix->n_rows - n};
    }
    size_t *rows = kith_arena_take(scratch, matrix->n_rows, sizeof *rows), n = 0;
    double *values = kith_arena_take(scratch, matrix->n_rows, sizeof *values);
    for (size_t row = 0; !scratch->failed && row < matrix->n_rows; row++) {
        rows[n] = row;
        values[n] = kith_value_get(kith_matrix_row(matrix, row), matrix->type, column);
        n += values[n] != 0;
    }
    return (kith_entries){rows, values, n, matrix->n_rows - n};
}
