/* The rows of an ARFF file. Its sparse rows may hold categories, so they are filled in. */
#include "io/formats/arff.h"

#include "base/memory.h"
#include "table/builder.h"
#include "table/infer/date_format.h"
#include "table/levels.h"
#include "table/place.h"
#include "table/stats.h"

typedef struct {
    kith_arff arff;
    kith_table *table;
    kith_builder builder;
    kith_chunk *chunk; /* whose rows are in the builder, or NULL */
    size_t n_chunk_rows;
    size_t n_filled_in;
} arff_rows;

static bool is_missing(const arff_rows *self)
{
    const kith_arff *arff = &self->arff;
    return (!arff->is_quoted && strcmp(arff->word, "?") == 0) ||
           kith_table_is_missing_text(self->table, kith_span_of(arff->word));
}

/* Gives the last word's number. Returns what is wrong with it, or NULL. */
static const char *interpret(const arff_rows *self, size_t column, kith_number *out)
{
    const kith_attribute *attribute = &self->arff.attributes[column];
    const char *word = self->arff.word;
    size_t n_bytes = self->arff.n_word_bytes;
    *out = (kith_number){.style = is_missing(self) ? KITH_STYLE_GAP : KITH_STYLE_WORD};
    if (out->style == KITH_STYLE_GAP || attribute->kind == KITH_ARFF_STRING)
        return NULL;
    if (attribute->kind == KITH_ARFF_NOMINAL)
        return kith_dictionary_find(&attribute->values, (kith_span){word, n_bytes - 1}) < 0
                   ? "is not among the values that its @attribute line lists"
                   : NULL;
    if (attribute->kind == KITH_ARFF_DATE) {
        out->style = KITH_STYLE_VERBATIM;
        return kith_date_parse(kith_span_of(word), self->table->columns[column].date_format,
                               &out->value)
                   ? NULL
                   : "is no date in the format of its @attribute line";
    }
    if (kith_number_parse(word, out) != word + n_bytes - 1)
        return "is not a finite number, as its @attribute line says it is";
    if (kith_table_is_missing_number(self->table, out->value))
        *out = (kith_number){.style = KITH_STYLE_GAP};
    return NULL;
}

static kith_status put(arff_rows *self, size_t column, kith_cell cell, kith_error *error)
{
    return kith_builder_put_cell(&self->builder, self->chunk->n_rows, column, cell)
               ? KITH_OK
               : kith_table_fail_memory(self->table, error);
}

/* Moves past the comma too. */
static kith_status read_cell(arff_rows *self, char **at, size_t column, kith_error *error)
{
    kith_status status = kith_arff_read_word(&self->arff, at, column, error);
    if (status != KITH_OK)
        return status;
    *at = kith_skip_blanks(*at + (**at == ','));
    kith_cell cell = {.text = self->arff.word};
    const char *problem = interpret(self, column, &cell.number);
    if (problem)
        return kith_lines_fail_because(&self->arff.text, column, error,
                                       kith_cause_in(self->table, self->table->info.n_rows - 1,
                                                     column, KITH_CODE_BAD_CELL,
                                                     KITH_SETTING_MISSING),
                                       "%s %s: correct it", kith_quote(cell.text).text, problem);
    return put(self, column, cell, error);
}

/* A cell that a sparse row omits is 0, which among listed values means the first. */
static kith_status fill_in(arff_rows *self, size_t column, kith_error *error)
{
    const kith_attribute *attribute = &self->arff.attributes[column];
    if (++self->n_filled_in > KITH_MAX_OMITTED_CELLS)
        return kith_lines_fail(&self->arff.text, KITH_WHOLE, error,
                               "the sparse rows omit over %d cells, the limit: save them as LIBSVM",
                               KITH_MAX_OMITTED_CELLS);
    kith_cell cell = {{0}, NULL};
    if (attribute->values.n_keys > 0)
        cell = (kith_cell){{.style = KITH_STYLE_WORD}, attribute->values.keys};
    else if (attribute->kind == KITH_ARFF_NUMERIC && kith_table_is_missing_number(self->table, 0))
        cell = (kith_cell){{.style = KITH_STYLE_GAP}, "0"};
    else if (attribute->kind == KITH_ARFF_STRING || attribute->kind == KITH_ARFF_NOMINAL)
        cell.number.style = KITH_STYLE_MISSING;
    return put(self, column, cell, error);
}

static kith_status read_sparse_cells(arff_rows *self, char **at, kith_error *error)
{
    size_t n_columns = self->table->info.n_columns, column = 0;
    char *p = kith_skip_blanks(*at + 1);
    for (kith_status status = KITH_OK;;) {
        char *end = p;
        size_t index = *p == '}' ? n_columns : kith_digit(*p) < 10 ? strtoull(p, &end, 10) : 0;
        if (*p != '}' &&
            (end == kith_skip_blanks(end) || end == p || index < column || index >= n_columns))
            return kith_lines_fail(&self->arff.text, KITH_WHOLE, error,
                                   "at %s, a sparse row needs its }, or an index that is above the "
                                   "last and below %zu, and a value",
                                   kith_quote(p).text, n_columns);
        while (column < index && status == KITH_OK)
            status = fill_in(self, column++, error);
        if (status != KITH_OK || *p == '}') {
            *at = kith_skip_blanks(p + 1);
            return status;
        }
        p = kith_skip_blanks(end);
        status = read_cell(self, &p, column++, error);
        if (status != KITH_OK)
            return status;
    }
}

static kith_status read_row(arff_rows *self, char *p, kith_error *error)
{
    size_t n_columns = self->table->info.n_columns;
    bool is_sparse = *p == '{';
    kith_status status = is_sparse ? read_sparse_cells(self, &p, error) : KITH_OK;
    for (size_t column = 0; !is_sparse && column < n_columns && status == KITH_OK; column++)
        status = read_cell(self, &p, column, error);
    if (status != KITH_OK || !*p || *p == '%')
        return status;
    return kith_lines_fail(&self->arff.text, KITH_WHOLE, error,
                           "%s follows the %zu value%s that the header declares: %s",
                           kith_quote(p).text, n_columns, kith_plural(n_columns),
                           strchr(p, '{') ? "Kith has no use for a row's weight, so remove it"
                                          : "quote any value that holds a space or a comma");
}

static bool begin_chunk(arff_rows *self)
{
    kith_table *table = self->table;
    self->chunk = kith_table_add_chunk(table);
    if (!self->chunk)
        return false;
    *self->chunk = (kith_chunk){.first_row = table->info.n_rows,
                                .first_line = self->arff.text.reader->n_lines};
    return kith_builder_begin(&self->builder, self->n_chunk_rows, table->info.n_columns);
}

static bool end_chunk(arff_rows *self)
{
    kith_chunk *chunk = self->chunk;
    self->chunk = NULL;
    return !chunk || kith_builder_pack(&self->builder, chunk);
}

static kith_status read_rows(arff_rows *self, kith_error *error)
{
    kith_table *table = self->table;
    kith_lines *text = &self->arff.text;
    self->n_chunk_rows = kith_divide_up(text->reader->block_bytes, table->info.n_columns);
    for (;;) {
        char *line;
        kith_status status = kith_lines_next(text, '%', &line, error);
        if (status != KITH_OK)
            return status;
        bool is_full =
            self->chunk && (self->chunk->n_rows == self->n_chunk_rows ||
                            text->reader->n_lines - self->chunk->first_line > UINT32_MAX);
        if (((is_full || !line) && !end_chunk(self)) ||
            (line && !self->chunk && !begin_chunk(self)))
            return kith_table_fail_memory(table, error);
        if (!line)
            return KITH_OK;
        if (table->info.n_rows++ == KITH_MAX_ROWS)
            return kith_table_fail_rows(table, error);
        kith_chunk *chunk = self->chunk;
        chunk->n_lines = text->reader->n_lines - chunk->first_line + 1;
        kith_builder_begin_row(&self->builder, chunk->n_rows, chunk->n_lines - 1);
        status = read_row(self, line, error);
        if (status != KITH_OK)
            return status;
        chunk->n_rows++;
    }
}

static kith_status read_table(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    arff_rows self = {.arff = {.text = {.reader = reader}, .attributes = reader->attributes},
                      .table = table};
    kith_status status = read_rows(&self, error);
    if (status == KITH_OK && kith_table_is_empty(table))
        status =
            kith_fail(error, KITH_ERR_DATA, "%s: it has no rows after @data", table->info.source);
    free(self.arff.word);
    free(self.arff.text.block);
    kith_builder_release(&self.builder);
    if (status == KITH_OK)
        status = kith_table_describe_columns(table, error);
    return status == KITH_OK ? kith_levels_find(table, &reader->job, error) : status;
}

kith_status kith_arff_start(kith_file_reader *reader, kith_error *error)
{
    reader->table->info.format = KITH_FORMAT_ARFF;
    reader->table->info.has_header = true;
    kith_arff arff = {.text = {.reader = reader}};
    kith_status status = kith_arff_read_header(&arff, error);
    if (status == KITH_OK)
        kith_source_unskip(reader->source, (size_t)(arff.text.end - arff.text.at));
    reader->attributes = arff.attributes;
    reader->n_attributes = reader->table->info.n_columns;
    reader->read_rows = read_table;
    free(arff.word);
    free(arff.text.block);
    return status;
}

void kith_arff_release(kith_file_reader *reader)
{
    for (size_t column = 0; column < reader->n_attributes; column++)
        kith_dictionary_release(&reader->attributes[column].values);
    free(reader->attributes);
    reader->attributes = NULL;
    reader->n_attributes = 0;
}
