/* From a table to a matrix. Both keep their cells row by row, so this is a copy of the stretches of
 * neighbouring columns in each row. */
#include "base/memory.h"
#include "table/part.h"
#include "table/place.h"
#include "table/sparse.h"

enum { TASK_CELLS = 1 << 16 };

/* Narrower values are searched faster, which is worth a copy of borrowed ones up to this size. */
enum { MAX_NARROWED_BYTES = 64 << 20 };

typedef struct {
    size_t first, n_columns;
    bool is_dense; /* its values lie side by side in every row: in an array, or as bytes */
} stretch;

typedef struct {
    const kith_table *table;
    kith_selection selection; /* with its counts filled in */
    stretch *stretches;
    size_t n_stretches, n_task_rows;
    kith_type type;
    char *values;
    kith_job job;
} dense_gather;

static bool is_all_in_order(const size_t *list, size_t n_listed, size_t n)
{
    for (size_t i = 0; list && i < n_listed; i++)
        if (list[i] != i)
            return false;
    return n_listed == n;
}

static kith_status check_column(const dense_gather *self, size_t column, kith_error *error)
{
    const kith_table *table = self->table;
    const kith_selection *selection = &self->selection;
    if (column >= table->info.n_columns)
        return kith_table_fail_column(table, column, error);
    const kith_column *about = &table->columns[column];
    for (size_t row = 0; about->is_text && row < table->info.n_rows; row++)
        if (about->codes[row] >= 0 && isnan(kith_table_number(table, row, column)))
            return kith_table_fail_cell(table, row, column, error);
    for (size_t i = 0; i < selection->n_rows && about->n_missing > 0; i++)
        if (isnan(kith_table_number(table, kith_pick(selection->rows, i), column)))
            return kith_table_fail_cell(table, kith_pick(selection->rows, i), column, error);
    return KITH_OK;
}

static kith_status check_and_choose_type(dense_gather *self, kith_error *error)
{
    const kith_table *table = self->table;
    const kith_selection *selection = &self->selection;
    self->type = KITH_UINT8;
    for (size_t i = 0; i < selection->n_columns; i++) {
        size_t column = kith_pick(selection->columns, i);
        kith_status status = check_column(self, column, error);
        if (status != KITH_OK)
            return status;
        self->type = kith_type_wider(self->type, table->columns[column].type);
    }
    return KITH_OK;
}

static void find_stretches(dense_gather *self)
{
    stretch *last = NULL;
    for (size_t i = 0; i < self->selection.n_columns; i++) {
        size_t column = kith_pick(self->selection.columns, i);
        stretch next = {column, 1, !kith_table_is_wide(self->table, column)};
        if (last && last->first + last->n_columns == column && last->is_dense == next.is_dense) {
            last->n_columns++;
        } else {
            last = &self->stretches[self->n_stretches++];
            *last = next;
        }
    }
}

static void convert(const void *from, kith_type from_type, size_t n, void *to, kith_type to_type)
{
    if (from_type == to_type)
        memcpy(to, from, n * kith_type_size(to_type));
    else
        for (size_t i = 0; i < n; i++)
            kith_value_set(to, to_type, i, kith_value_get(from, from_type, i));
}

/* `chunk` is NULL in an array; otherwise `row` counts from its first. */
static void gather_row(const dense_gather *self, const kith_chunk *chunk, size_t row, char *out)
{
    const kith_matrix *array = &self->table->array;
    const char *dense =
        chunk ? (const char *)chunk->bytes + row * chunk->n_columns : kith_matrix_row(array, row);
    kith_type dense_type = chunk ? KITH_UINT8 : array->type, type = self->type;
    for (size_t i = 0; i < self->n_stretches; i++) {
        stretch part = self->stretches[i];
        if (!chunk || part.is_dense)
            convert(dense + part.first * kith_type_size(dense_type), dense_type, part.n_columns,
                    out, type);
        else
            for (size_t j = 0; j < part.n_columns; j++)
                kith_value_set(out, type, j, kith_chunk_number(chunk, row, part.first + j));
        out += part.n_columns * kith_type_size(type);
    }
}

static void gather_rows(void *context, size_t task, size_t worker)
{
    (void)worker;
    dense_gather *self = context;
    size_t first = task * self->n_task_rows;
    size_t end = kith_min(first + self->n_task_rows, self->selection.n_rows);
    size_t row_bytes = self->selection.n_columns * kith_type_size(self->type);
    const kith_chunk *chunk = NULL;
    for (size_t i = first; i < end; i++) {
        size_t row = kith_pick(self->selection.rows, i);
        chunk = kith_follow_row(self->table, chunk, row);
        gather_row(self, chunk, chunk ? row - chunk->first_row : row, self->values + i * row_bytes);
    }
    kith_job_advance(&self->job, end - first);
}

static kith_status gather(dense_gather *self, const kith_run *run, kith_error *error)
{
    size_t n_rows = self->selection.n_rows, n_columns = self->selection.n_columns;
    size_t n_cells = kith_product(n_rows, n_columns);
    self->stretches = kith_allocate(n_columns, sizeof *self->stretches);
    self->values = kith_allocate(n_cells, kith_type_size(self->type));
    if (!self->stretches || !self->values)
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory for %zu rows of %zu columns",
                         self->table->info.source, n_rows, n_columns);
    find_stretches(self);
    self->n_task_rows = kith_divide_up(TASK_CELLS, kith_max(n_columns, 1));
    kith_job_start(&self->job, run, n_rows);
    if (!kith_parallel_for(&self->job, kith_job_threads(&self->job, (double)n_cells),
                           kith_divide_up(n_rows, self->n_task_rows), gather_rows, self))
        return kith_table_fail_cancelled(self->table, error);
    return KITH_OK;
}

/* Of borrowed rows, any neighbouring columns serve where they are, such as all but a label. */
static bool borrow(const dense_gather *self, kith_matrix *out)
{
    const kith_table *table = self->table;
    const kith_selection *chosen = &self->selection;
    const kith_matrix *array = &table->array;
    if (!array->values || chosen->n_columns == 0 ||
        !is_all_in_order(chosen->rows, chosen->n_rows, array->n_rows))
        return false;
    size_t first = kith_pick(chosen->columns, 0);
    for (size_t i = 0; i < chosen->n_columns; i++)
        if (kith_pick(chosen->columns, i) != first + i)
            return false;
    bool is_all = chosen->n_columns == array->n_columns;
    size_t n_copy_bytes = chosen->n_rows * chosen->n_columns * kith_type_size(self->type);
    if (array->type == self->type ? !is_all && !table->is_borrowed
                                  : !table->is_borrowed || n_copy_bytes <= MAX_NARROWED_BYTES)
        return false;
    *out = *array;
    out->values = (const char *)array->values + first * kith_type_size(array->type);
    out->n_columns = chosen->n_columns;
    bool has_gaps = kith_matrix_stride(array) != out->n_columns * kith_type_size(array->type);
    out->stride_bytes = has_gaps ? kith_matrix_stride(array) : 0;
    return true;
}

kith_status kith_table_matrix(const kith_table *table, const kith_selection *selection,
                              const kith_run *run, kith_matrix *out, void **storage,
                              kith_error *error)
{
    *storage = NULL;
    kith_table_part part = {table, selection ? *selection : (kith_selection){0}};
    kith_status status = kith_part_complete(&part, error);
    if (status != KITH_OK)
        return status;
    if (table->info.is_sparse)
        return kith_sparse_gather(&part, 1, out, storage, error);
    dense_gather self = {.table = table, .selection = part.selection};
    const kith_selection *chosen = &self.selection;
    status = check_and_choose_type(&self, error);
    if (status != KITH_OK || borrow(&self, out))
        return status;

    status = gather(&self, run, error);
    free(self.stretches);
    if (status != KITH_OK) {
        free(self.values);
        return status;
    }
    *storage = self.values;
    *out =
        (kith_matrix){self.values, self.type, chosen->n_rows, chosen->n_columns, .stride_bytes = 0};
    return KITH_OK;
}
