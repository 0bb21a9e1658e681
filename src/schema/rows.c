#include "schema/rows.h"

#include "base/memory.h"

#include <string.h>

bool kith_rows_gather(const kith_matrix *rows, const size_t *list, size_t n_listed,
                      kith_matrix *copy)
{
    bool is_sparse = kith_matrix_is_sparse(rows);
    size_t n_values = 0, value_bytes = kith_type_size(rows->type);
    for (size_t i = 0; i < n_listed; i++)
        n_values += kith_rows_cells(rows, list[i]).n;
    char *values = kith_allocate(n_values, value_bytes);
    int64_t *starts = is_sparse ? kith_allocate_zeroed(n_listed + 1, sizeof *starts) : NULL;
    int32_t *columns = is_sparse ? kith_allocate(n_values, sizeof *columns) : NULL;
    *copy = (kith_matrix){values, rows->type, n_listed, rows->n_columns, 0, starts, columns};
    if (!values || (is_sparse && (!starts || !columns)))
        return false;

    for (size_t i = 0, n_copied = 0; i < n_listed; i++) {
        kith_cells cells = kith_rows_cells(rows, list[i]);
        memcpy(values + n_copied * value_bytes, cells.values, cells.n * value_bytes);
        if (is_sparse && cells.columns) {
            memcpy(columns + n_copied, cells.columns, cells.n * sizeof *columns);
            starts[i + 1] = (int64_t)(n_copied + cells.n);
        }
        n_copied += cells.n;
    }
    return true;
}

void kith_rows_free(kith_matrix *copy)
{
    free((void *)copy->values);
    free((void *)copy->row_starts);
    free((void *)copy->columns);
}
