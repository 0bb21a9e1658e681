#include "table/sparse.h"

#include "base/memory.h"
#include "table/place.h"

typedef struct {
    int32_t column;
    double value;
} sparse_value;

/* The rows are walked twice: to count their values, and then to copy them. */
typedef struct {
    int32_t *places; /* of each column of a sparse table in the selection, or -1 */
    bool is_in_order;
    sparse_value *row;

    kith_type type;
    size_t n_rows, n_values;
    int64_t *row_starts; /* NULL while counting */
    void *values;
    int32_t *columns;
} sparse_gather;

static kith_status place_columns(sparse_gather *self, const kith_table_part *part,
                                 kith_error *error)
{
    const kith_table_info *info = &part->table->info;
    free(self->places);
    self->places = kith_allocate(info->n_columns, sizeof *self->places);
    if (!self->places)
        return kith_table_fail_memory(part->table, error);
    memset(self->places, -1, info->n_columns * sizeof *self->places);
    self->is_in_order = true;
    for (size_t i = 0, previous = 0; i < part->selection.n_columns; i++) {
        size_t column = kith_pick(part->selection.columns, i);
        if (column >= info->n_columns)
            continue;
        if (self->places[column] >= 0)
            return kith_fail(error, KITH_ERR_ARGUMENT, "%s: column %zu is selected twice",
                             info->source, column + 1);
        self->places[column] = (int32_t)i;
        self->is_in_order &= column >= previous;
        self->type = kith_type_wider(self->type, info->columns[column].type);
        previous = column;
    }
    return KITH_OK;
}

static int compare_columns(const void *a, const void *b)
{
    return ((const sparse_value *)a)->column - ((const sparse_value *)b)->column;
}

static size_t take_sparse_row(sparse_gather *self, const kith_matrix *matrix, size_t row)
{
    kith_stored_row cells = kith_matrix_stored(matrix, row);
    size_t n = 0;
    for (size_t i = 0; i < cells.n; i++) {
        int32_t place = self->places[cells.columns[i]];
        if (place >= 0)
            self->row[n++] = (sparse_value){place, kith_value_get(cells.values, matrix->type, i)};
    }
    if (!self->is_in_order && self->row_starts)
        qsort(self->row, n, sizeof *self->row, compare_columns);
    return n;
}

static kith_status take_dense_row(sparse_gather *self, const kith_table_part *part, size_t row,
                                  size_t *n, kith_error *error)
{
    for (size_t i = *n = 0; i < part->selection.n_columns; i++) {
        size_t column = kith_pick(part->selection.columns, i);
        double value = kith_part_column(part, i) ? kith_table_number(part->table, row, column) : 0;
        if (isnan(value))
            return kith_table_fail_cell(part->table, row, column, error);
        if (value != 0)
            self->row[(*n)++] = (sparse_value){(int32_t)i, value};
    }
    return KITH_OK;
}

static kith_status walk_part(sparse_gather *self, const kith_table_part *part, kith_error *error)
{
    kith_status status = place_columns(self, part, error);
    for (size_t i = 0; i < part->selection.n_rows && status == KITH_OK; i++) {
        size_t row = kith_pick(part->selection.rows, i), n;
        if (part->table->info.is_sparse)
            n = take_sparse_row(self, &part->table->array, row);
        else
            status = take_dense_row(self, part, row, &n, error);
        for (size_t j = 0; self->row_starts && j < n; j++) {
            self->columns[self->n_values + j] = self->row[j].column;
            kith_value_set(self->values, self->type, self->n_values + j, self->row[j].value);
        }
        self->n_values += n;
        self->n_rows++;
        if (self->row_starts)
            self->row_starts[self->n_rows] = (int64_t)self->n_values;
    }
    return status;
}

static kith_status walk(sparse_gather *self, const kith_table_part *parts, size_t n_parts,
                        kith_error *error)
{
    kith_status status = KITH_OK;
    self->n_rows = self->n_values = 0;
    for (size_t i = 0; i < n_parts && status == KITH_OK; i++)
        status = walk_part(self, &parts[i], error);
    return status;
}

static bool allocate(sparse_gather *self)
{
    size_t start_bytes = (self->n_rows + 1) * sizeof *self->row_starts;
    size_t value_bytes = kith_round_up(self->n_values * kith_type_size(self->type), sizeof(double));
    void *storage = kith_allocate(start_bytes + value_bytes + self->n_values * sizeof(int32_t), 1);
    if (!storage)
        return false;
    self->row_starts = storage;
    self->row_starts[0] = 0;
    self->values = (char *)storage + start_bytes;
    self->columns = (void *)((char *)self->values + value_bytes);
    return true;
}

kith_status kith_sparse_gather(const kith_table_part *parts, size_t n_parts, kith_matrix *out,
                               void **storage, kith_error *error)
{
    const kith_table *first = parts[0].table;
    size_t n_columns = parts[0].selection.n_columns;
    if (n_columns > KITH_MAX_COLUMNS)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: %zu columns are over the limit of %d",
                         first->info.source, n_columns, KITH_MAX_COLUMNS);
    sparse_gather self = {.type = KITH_UINT8, .row = kith_allocate(n_columns, sizeof *self.row)};
    kith_status status =
        self.row ? walk(&self, parts, n_parts, error) : kith_table_fail_memory(first, error);
    if (status == KITH_OK)
        status = allocate(&self) ? walk(&self, parts, n_parts, error)
                                 : kith_table_fail_memory(first, error);
    free(self.places);
    free(self.row);
    if (status != KITH_OK) {
        free(self.row_starts);
        return status;
    }
    *storage = self.row_starts;
    *out = (kith_matrix){self.values,
                         self.type,
                         self.n_rows,
                         n_columns,
                         .row_starts = self.row_starts,
                         .columns = self.columns};
    return KITH_OK;
}
