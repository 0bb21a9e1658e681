/* Tables from memory. Columns become the cells that a CSV file of them would give, and then take
 * the same steps as those. */
#include "table/builder.h"
#include "table/infer/infer.h"
#include "table/lookup.h"
#include "table/place.h"

/* A chunk is filled column by column, so its builder should stay in a core's own cache. */
enum { CHUNK_CELLS = 1 << 16, MIN_CHUNK_ROWS = 16 };

/* Up to this, a double and its spelling tell all integers apart. */
static const uint64_t max_plain_integer = 999999999999999;

/* A cell whose text need not end with a NUL. */
typedef struct {
    kith_number number;
    kith_span text;
} imported_cell;

typedef struct {
    kith_table *table;
    const kith_column_data *columns;
    imported_cell **levels; /* of each column of text */
} column_import;

static bool has_levels(const kith_column_data *data)
{
    return data->kind == KITH_DATA_TEXT || data->kind == KITH_DATA_CATEGORY;
}

static kith_span trim(const char *text)
{
    text += strspn(text, " \t");
    size_t n_bytes = strlen(text);
    while (n_bytes > 0 && (text[n_bytes - 1] == ' ' || text[n_bytes - 1] == '\t'))
        n_bytes--;
    return (kith_span){text, n_bytes};
}

static bool is_given(const kith_column_data *data, size_t row)
{
    return !data->is_missing || !data->is_missing[row];
}

static kith_status fail_column(const kith_table *table, size_t row, size_t column,
                               kith_status status, const char *problem, kith_error *error)
{
    (void)kith_fail_at(error, table, row, column, KITH_CAUSE(0), "%s", problem);
    return status;
}

static kith_status take_name(kith_table *table, size_t column, const char *name, kith_error *error)
{
    if (table->info.has_header != (name != NULL))
        return fail_column(table, KITH_WHOLE, column, KITH_ERR_ARGUMENT,
                           "give names to all columns, or to none", error);
    if (!name)
        return KITH_OK;
    kith_span text = trim(name);
    if (kith_cell_check(text))
        return fail_column(table, KITH_WHOLE, column, KITH_ERR_DATA,
                           "its name is not UTF-8, or is too long", error);
    table->columns[column].name = kith_table_keep(table, text);
    return table->memory.failed ? kith_table_fail_memory(table, error) : KITH_OK;
}

static kith_status check_values(const column_import *self, size_t column, kith_error *error)
{
    const kith_table *table = self->table;
    const kith_column_data *data = &self->columns[column];
    if ((size_t)data->kind > KITH_DATA_CATEGORY || !data->values ||
        (has_levels(data) && data->n_levels > 0 && !data->levels))
        return fail_column(table, KITH_WHOLE, column, KITH_ERR_ARGUMENT,
                           "it lacks its kind, its values or its levels", error);
    const int32_t *codes = data->values;
    const double *times = data->values;
    for (size_t row = 0; has_levels(data) && row < table->info.n_rows; row++)
        if (is_given(data, row) && codes[row] != -1 && (size_t)codes[row] >= data->n_levels)
            return fail_column(table, row, column, KITH_ERR_ARGUMENT,
                               "the code is none of the column's levels", error);
    for (size_t row = 0; data->kind == KITH_DATA_TIME && row < table->info.n_rows; row++)
        if (is_given(data, row) && !isnan(times[row]) && !kith_date_can_spell(times[row]))
            return fail_column(table, row, column, KITH_ERR_DATA,
                               "the date is not within the years 0 to 9999", error);
    return KITH_OK;
}

static kith_status interpret_levels(column_import *self, size_t column, kith_arena *scratch,
                                    kith_error *error)
{
    const kith_column_data *data = &self->columns[column];
    bool is_declared = self->table->columns[column].is_declared;
    imported_cell *cells = self->levels[column] =
        kith_arena_take(scratch, data->n_levels, sizeof *cells);
    if (!cells)
        return kith_table_fail_memory(self->table, error);
    for (size_t i = 0; i < data->n_levels; i++) {
        if (!data->levels[i] || kith_cell_check(kith_span_of(data->levels[i])))
            return fail_column(self->table, KITH_WHOLE, column, KITH_ERR_DATA,
                               "one of its texts is not UTF-8, or is over 1 MiB long", error);
        cells[i].text = is_declared ? kith_span_of(data->levels[i]) : trim(data->levels[i]);
        cells[i].number = is_declared ? (kith_number){.style = KITH_STYLE_WORD}
                                      : kith_cell_interpret(cells[i].text);
    }
    return KITH_OK;
}

/* The training table has the last word on whether a column is text. */
static kith_status take_types(column_import *self, const kith_table *like, kith_arena *scratch,
                              kith_error *error)
{
    kith_table *table = self->table;
    KITH_SCOPED_BLOCK size_t *partners = NULL;
    if (like)
        KITH_TRY(kith_columns_pair(table, like, &partners, error));
    for (size_t c = 0; c < table->info.n_columns; c++) {
        const kith_column_data *data = &self->columns[c];
        const kith_column *partner =
            partners && partners[c] < like->info.n_columns ? &like->columns[partners[c]] : NULL;
        table->columns[c].is_declared =
            data->kind == KITH_DATA_CATEGORY && (!partner || partner->is_text);
        if (data->kind == KITH_DATA_TIME && !(partner && partner->is_text))
            table->columns[c].date_format = KITH_ISO_DATE_FORMAT;
        KITH_TRY(check_values(self, c, error));
        if (has_levels(data))
            KITH_TRY(interpret_levels(self, c, scratch, error));
    }
    return KITH_OK;
}

static imported_cell from_double(double value)
{
    if (isnan(value))
        return (imported_cell){.number.style = KITH_STYLE_MISSING};
    if (isinf(value))
        return (imported_cell){{.style = KITH_STYLE_WORD},
                               kith_span_of(value < 0 ? "-inf" : "inf")};
    bool is_integer = fabs(value) <= (double)max_plain_integer && value == (double)(int64_t)value;
    return (imported_cell){.number = {value, is_integer ? 0 : KITH_STYLE_MEASUREMENT}};
}

static imported_cell from_integer(bool is_negative, uint64_t bits, char buffer[KITH_CELL_BYTES])
{
    uint64_t magnitude = is_negative ? -bits : bits;
    double value = is_negative ? -(double)magnitude : (double)magnitude;
    if (magnitude <= max_plain_integer)
        return (imported_cell){.number.value = value};
    buffer[0] = '-';
    size_t n_bytes = is_negative + kith_number_integer(magnitude, buffer + is_negative);
    return (imported_cell){{value, KITH_STYLE_VERBATIM}, {buffer, n_bytes}};
}

static imported_cell find_cell(const column_import *self, size_t row, size_t column,
                               char buffer[KITH_CELL_BYTES])
{
    const imported_cell missing = {.number.style = KITH_STYLE_MISSING};
    const kith_column_data *data = &self->columns[column];
    if (!is_given(data, row))
        return missing;
    switch (data->kind) {
    case KITH_DATA_FLOAT64:
        return from_double(((const double *)data->values)[row]);
    case KITH_DATA_FLOAT32:
        return from_double(((const float *)data->values)[row]);
    case KITH_DATA_INT64:
    case KITH_DATA_UINT64: {
        uint64_t bits = ((const uint64_t *)data->values)[row];
        return from_integer(data->kind == KITH_DATA_INT64 && bits > INT64_MAX, bits, buffer);
    }
    case KITH_DATA_TIME: {
        double seconds = ((const double *)data->values)[row];
        if (isnan(seconds))
            return missing;
        return (imported_cell){{.style = KITH_STYLE_WORD}, kith_date_spell(seconds, buffer)};
    }
    case KITH_DATA_TEXT:
    case KITH_DATA_CATEGORY:
        break;
    }
    int32_t code = ((const int32_t *)data->values)[row];
    return code < 0 ? missing : self->levels[column][code];
}

static bool fill_chunk(const void *context, const kith_chunk *chunk, kith_builder *builder)
{
    const column_import *self = context;
    char buffer[KITH_CELL_BYTES];
    for (size_t column = 0; column < builder->n_columns; column++)
        for (size_t row = 0; row < chunk->n_rows; row++) {
            imported_cell cell = find_cell(self, chunk->first_row + row, column, buffer);
            if (!kith_builder_put(builder, row, column, cell.number, cell.text))
                return false;
        }
    return true;
}

static kith_status set_shape(kith_table *table, size_t n_rows, size_t n_columns, kith_error *error)
{
    table->info.format = KITH_FORMAT_MEMORY;
    table->info.n_rows = n_rows;
    if (n_rows == 0 || n_columns == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s: it has no %s", table->info.source,
                         n_rows == 0 ? "rows" : "columns");
    return n_rows > KITH_MAX_ROWS ? kith_table_fail_rows(table, error)
                                  : kith_table_add_columns(table, n_columns, error);
}

static kith_status take_columns(kith_table *table, const kith_column_data *columns,
                                size_t n_columns, size_t n_rows, const kith_table_options *options,
                                kith_error *error)
{
    KITH_TRY(set_shape(table, n_rows, n_columns, error));
    size_t n_chunk_rows = kith_max(CHUNK_CELLS / n_columns, MIN_CHUNK_ROWS);
    for (size_t first = 0; first < n_rows; first += n_chunk_rows)
        if (!kith_table_add_chunk(table, first, kith_min(n_chunk_rows, n_rows - first)))
            return kith_table_fail_memory(table, error);

    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    column_import self = {table, columns, kith_arena_take(&scratch, n_columns, sizeof(void *))};
    if (!self.levels)
        return kith_table_fail_memory(table, error);
    table->info.has_header = columns[0].name != NULL;
    table->has_exact_text = true;
    KITH_TRY(kith_infer_take_options(table, options, error));
    for (size_t column = 0; column < n_columns; column++)
        KITH_TRY(take_name(table, column, columns[column].name, error));
    KITH_TRY(take_types(&self, options->like, &scratch, error));

    kith_job job;
    kith_job_start(&job, &options->run, 0);
    KITH_TRY(kith_table_build_chunks(table, &job, fill_chunk, &self, error));
    KITH_SCOPED_BLOCK kith_cell_stats *stats = kith_cell_stats_gather(table);
    if (!stats)
        return kith_table_fail_memory(table, error);
    KITH_TRY(kith_infer_types(table, options, stats, NULL, &job, error));
    return kith_table_find_levels(table, &job, error);
}

kith_status kith_table_create(const char *source, const kith_column_data *columns, size_t n_columns,
                              size_t n_rows, const kith_table_options *options, kith_table **out,
                              kith_error *error)
{
    const kith_table_options given = options ? *options : (kith_table_options){0};
    KITH_TRY(kith_table_start(source ? source : "the table", out, error));
    return kith_table_finish(take_columns(*out, columns, n_columns, n_rows, &given, error), out);
}

static kith_status take_matrix(kith_table *table, const kith_matrix *matrix, bool borrow,
                               kith_error *error)
{
    KITH_TRY(set_shape(table, matrix->n_rows, matrix->n_columns, error));
    KITH_TRY(kith_error_locate(kith_matrix_check_shape(matrix, error), table->info.source, error));
    table->info.is_sparse = kith_matrix_is_sparse(matrix);
    table->array = *matrix;
    table->is_borrowed = borrow;
    for (size_t column = 0; column < matrix->n_columns; column++)
        table->columns[column].is_measurement = true;
    if (!borrow) {
        KITH_SCOPED_BLOCK size_t *rows = kith_allocate(matrix->n_rows, sizeof *rows);
        for (size_t row = 0; rows && row < matrix->n_rows; row++)
            rows[row] = row;
        if (!rows ||
            !kith_matrix_gather(matrix, rows, matrix->n_rows, &table->array, &table->memory))
            return kith_table_fail_memory(table, error);
    }
    return kith_table_describe_columns(table, error);
}

kith_status kith_table_from_matrix(const char *source, const kith_matrix *matrix, bool borrow,
                                   kith_table **out, kith_error *error)
{
    KITH_TRY(kith_table_start(source ? source : "the table", out, error));
    return kith_table_finish(take_matrix(*out, matrix, borrow, error), out);
}

kith_status kith_table_from_finite(const char *source, const kith_matrix *matrix, kith_table **out,
                                   kith_error *error)
{
    KITH_TRY(kith_table_start(source, out, error));
    kith_table *table = *out;
    table->info.format = KITH_FORMAT_MEMORY;
    table->info.n_rows = matrix->n_rows;
    table->array = *matrix;
    const kith_status status = kith_table_add_columns(table, matrix->n_columns, error);
    for (size_t column = 0; !status && column < matrix->n_columns; column++)
        table->columns[column] = (kith_column){.is_measurement = true, .type = matrix->type};
    return kith_table_finish(status, out);
}
