#include "table/part.h"
#include "table/place.h"

typedef struct {
    int32_t column;
    double value;
} sparse_value;

typedef struct {
    kith_type type;
    size_t n_rows, n_values;
    int64_t *row_starts;
    void *values;
    int32_t *columns;
} sparse_rows;

static int compare_columns(const void *a, const void *b)
{
    return ((const sparse_value *)a)->column - ((const sparse_value *)b)->column;
}

static void add_row(sparse_rows *self, const sparse_value *row, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        self->columns[self->n_values] = row[i].column;
        kith_value_set(self->values, self->type, self->n_values++, row[i].value);
    }
    self->row_starts[++self->n_rows] = (int64_t)self->n_values;
}

/* Here and below, `row` has room for the selected columns. */
static kith_status add_sparse_part(sparse_rows *self, const kith_table_part *part,
                                   sparse_value *row, kith_error *error)
{
    const kith_table *table = part->table;
    /* Of each of the table's columns in the selection, from 1; or 0. */
    KITH_SCOPED_BLOCK int32_t *places = kith_allocate_zeroed(table->info.n_columns, sizeof *places);
    if (!places)
        return kith_table_fail_memory(table, error);
    bool is_in_order = true;
    for (size_t i = 0, previous = 0; i < part->selection.n_columns; i++) {
        size_t column = kith_pick(part->selection.columns, i);
        if (column >= table->info.n_columns)
            continue;
        if (places[column])
            return kith_fail(error, KITH_ERR_ARGUMENT, "%s: column %zu is selected twice",
                             table->info.source, column + 1);
        places[column] = (int32_t)i + 1;
        is_in_order &= column >= previous;
        previous = column;
    }
    for (size_t i = 0; i < part->selection.n_rows; i++) {
        kith_stored_row cells =
            kith_matrix_stored(&table->array, kith_pick(part->selection.rows, i));
        size_t n = 0;
        for (size_t j = 0; j < cells.n; j++) {
            const int32_t place = places[kith_stored_column(cells, j)];
            if (place)
                row[n++] = (sparse_value){place - 1, kith_stored_value(cells, j)};
        }
        if (!is_in_order)
            qsort(row, n, sizeof *row, compare_columns);
        add_row(self, row, n);
    }
    return KITH_OK;
}

static kith_status add_dense_part(sparse_rows *self, const kith_table_part *part, sparse_value *row,
                                  kith_error *error)
{
    for (size_t i = 0; i < part->selection.n_rows; i++) {
        size_t n = 0, from = kith_pick(part->selection.rows, i);
        for (size_t j = 0; j < part->selection.n_columns; j++) {
            size_t column = kith_pick(part->selection.columns, j);
            double value =
                kith_part_column(part, j) ? kith_table_number(part->table, from, column) : 0;
            if (isnan(value))
                return kith_table_fail_cell(part->table, from, column, error);
            if (value != 0)
                row[n++] = (sparse_value){(int32_t)j, value};
        }
        add_row(self, row, n);
    }
    return KITH_OK;
}

/* Adds the part's rows to the count, and a bound on its values, and widens the type for them. */
static void measure(const kith_table_part *part, sparse_rows *size)
{
    const kith_selection *chosen = &part->selection;
    size_t n_present = 0;
    for (size_t i = 0; i < chosen->n_columns; i++)
        if (kith_part_column(part, i)) {
            size->type = kith_type_wider(size->type, kith_part_column(part, i)->type);
            n_present++;
        }
    for (size_t i = 0; i < chosen->n_rows; i++)
        size->n_values +=
            part->table->info.is_sparse
                ? kith_min(n_present,
                           kith_matrix_stored(&part->table->array, kith_pick(chosen->rows, i)).n)
                : n_present;
    size->n_rows += chosen->n_rows;
}

kith_status kith_sparse_gather(const kith_table_part *parts, size_t n_parts, kith_matrix *out,
                               void **storage, kith_error *error)
{
    const kith_table *first = parts[0].table;
    size_t n_columns = parts[0].selection.n_columns;
    if (n_columns > KITH_MAX_COLUMNS)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: %zu columns are over the limit of %d",
                         first->info.source, n_columns, KITH_MAX_COLUMNS);
    sparse_rows size = {.type = KITH_BIT};
    for (size_t i = 0; i < n_parts; i++)
        measure(&parts[i], &size);
    size.type = size.type == KITH_BIT ? KITH_UINT8 : size.type;
    size_t values_at = (size.n_rows + 1) * sizeof(int64_t);
    size_t columns_at =
        values_at + kith_round_up(size.n_values * kith_type_size(size.type), sizeof(double));
    KITH_SCOPED_BLOCK char *block = kith_allocate(columns_at + size.n_values * sizeof(int32_t), 1);
    KITH_SCOPED_BLOCK sparse_value *row = kith_allocate(n_columns, sizeof *row);
    if (!block || !row)
        return kith_table_fail_memory(first, error);

    sparse_rows self = {size.type, .row_starts = (void *)block, block + values_at,
                        (void *)(block + columns_at)};
    self.row_starts[0] = 0;
    for (const kith_table_part *part = parts; part < parts + n_parts; part++)
        KITH_TRY((part->table->info.is_sparse ? add_sparse_part : add_dense_part)(&self, part, row,
                                                                                  error));
    *out = (kith_matrix){self.values, self.type,       self.n_rows, n_columns,
                         0,           self.row_starts, self.columns};
    *storage = kith_steal(&block);
    return KITH_OK;
}
