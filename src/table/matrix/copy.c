/* From a table to a matrix. Both keep their cells row by row, so this is a copy of the stretches of
 * neighbouring columns in each row. */
#include "table/part.h"
#include "table/place.h"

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
    size_t n_stretches;
    kith_type type;
    char *values;
    kith_job job;
} dense_gather;

/* Whether the list counts up by 1 from its first item. */
static bool is_run(const size_t *list, size_t n)
{
    for (size_t i = 1; list && i < n; i++)
        if (list[i] != list[0] + i)
            return false;
    return true;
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

/* `chunk` is NULL in an array; otherwise `row` counts from its first. */
static void gather_row(const dense_gather *self, const kith_chunk *chunk, size_t row, char *out)
{
    const kith_matrix *array = &self->table->array;
    const char *dense =
        chunk ? (const char *)chunk->bytes + row * chunk->n_columns : kith_matrix_row(array, row);
    kith_type dense_type = chunk ? KITH_UINT8 : array->type, type = self->type;
    for (size_t i = 0; i < self->n_stretches; i++) {
        stretch part = self->stretches[i];
        if (part.is_dense && dense_type == type)
            memcpy(out, dense + part.first * kith_type_size(type),
                   part.n_columns * kith_type_size(type));
        else if (part.is_dense || !chunk)
            for (size_t j = 0; j < part.n_columns; j++)
                kith_value_set(out, type, j, kith_value_get(dense, dense_type, part.first + j));
        else
            for (size_t j = 0; j < part.n_columns; j++)
                kith_value_set(out, type, j, kith_chunk_number(chunk, row, part.first + j));
        out += part.n_columns * kith_type_size(type);
    }
}

static bool gather_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    dense_gather *self = context;
    size_t row_bytes = self->selection.n_columns * kith_type_size(self->type);
    const kith_chunk *chunk = NULL;
    for (size_t i = first; i < end; i++) {
        size_t row = kith_pick(self->selection.rows, i);
        chunk = kith_follow_row(self->table, chunk, row);
        gather_row(self, chunk, chunk ? row - chunk->first_row : row, self->values + i * row_bytes);
    }
    kith_job_advance(&self->job, end - first);
    return true;
}

/* Of borrowed rows, any neighbouring columns serve where they are, such as all but a label. */
static bool borrow(const dense_gather *self, kith_matrix *out)
{
    const kith_table *table = self->table;
    const kith_selection *chosen = &self->selection;
    const kith_matrix *array = &table->array;
    if (array->n_columns == 0 || chosen->n_columns == 0 || chosen->n_rows != array->n_rows ||
        !is_run(chosen->rows, chosen->n_rows) || !is_run(chosen->columns, chosen->n_columns))
        return false;
    size_t first = kith_pick(chosen->columns, 0);
    bool is_all = chosen->n_columns == array->n_columns;
    size_t n_copy_bytes = chosen->n_rows * chosen->n_columns * kith_type_size(self->type);
    if (array->type == self->type ? !is_all && (!table->is_borrowed || array->type == KITH_BIT)
                                  : !table->is_borrowed || n_copy_bytes <= MAX_NARROWED_BYTES)
        return false;
    *out = *array;
    if (first > 0)
        out->values = (const char *)array->values + first * kith_type_size(array->type);
    out->n_columns = chosen->n_columns;
    bool has_gaps = kith_matrix_stride(array) != kith_row_bytes(array->type, out->n_columns);
    out->stride_bytes = has_gaps ? kith_matrix_stride(array) : 0;
    return true;
}

kith_status kith_table_matrix(const kith_table *table, const kith_selection *selection,
                              const kith_run *run, kith_matrix *out, void **storage,
                              kith_error *error)
{
    *storage = NULL;
    kith_table_part part = {table, selection ? *selection : (kith_selection){0}};
    KITH_TRY(kith_part_complete(&part, error));
    if (table->info.is_sparse)
        return kith_sparse_gather(&part, 1, out, storage, error);
    dense_gather self = {table, part.selection, .type = KITH_BIT};
    size_t n_rows = part.selection.n_rows, n_columns = part.selection.n_columns;
    for (size_t i = 0; i < n_columns; i++) {
        KITH_TRY(check_column(&self, kith_pick(part.selection.columns, i), error));
        self.type = kith_type_wider(self.type, kith_part_column(&part, i)->type);
    }
    if (borrow(&self, out))
        return kith_table_check_file(table, error);

    self.type = self.type == KITH_BIT ? KITH_UINT8 : self.type;
    KITH_SCOPED_BLOCK stretch *stretches = self.stretches =
        kith_allocate(n_columns, sizeof *stretches);
    KITH_SCOPED_BLOCK char *values = self.values =
        kith_allocate(kith_product(n_rows, n_columns), kith_type_size(self.type));
    if (!stretches || !values)
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory for %zu rows of %zu columns",
                         table->info.source, n_rows, n_columns);
    find_stretches(&self);
    kith_job_start(&self.job, run, n_rows);
    size_t grain = kith_divide_up(TASK_CELLS, kith_max(n_columns, 1));
    KITH_TRY(kith_table_explain(
        table,
        kith_parallel_ranges(&self.job, n_rows, grain, (double)n_columns, gather_rows, &self),
        error));
    KITH_TRY(kith_table_check_file(table, error));
    *out = (kith_matrix){values, self.type, n_rows, n_columns, .stride_bytes = 0};
    *storage = kith_steal(&values);
    return KITH_OK;
}
