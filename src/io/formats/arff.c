/* The rows of an ARFF file. Its sparse rows may hold categories, so they are filled in. */
#include "io/formats/arff.h"

#include "base/memory.h"
#include "table/builder.h"
#include "table/infer/date_format.h"
#include "table/levels.h"
#include "table/limits.h"
#include "table/place.h"
#include "table/stats.h"

typedef struct {
    kith_arff arff;
    kith_table *table;
    kith_draft draft;
    kith_chunk *chunk; /* whose rows are in the draft, or NULL */
    size_t chunk_capacity, n_chunk_rows;
    size_t n_filled_in;
} collection;

static bool is_missing(const collection *self)
{
    const kith_arff *arff = &self->arff;
    return (!arff->is_quoted && strcmp(arff->word, "?") == 0) ||
           kith_table_is_missing_text(self->table, kith_span_of(arff->word));
}

/* Gives the last word's number. Returns what is wrong with it, or NULL. */
static const char *interpret(const collection *self, size_t column, kith_number *out)
{
    const kith_attribute *attribute = &self->arff.attributes[column];
    const char *word = self->arff.word;
    size_t n_bytes = self->arff.n_word_bytes;
    *out = (kith_number){.style = is_missing(self) ? KITH_STYLE_GAP : KITH_STYLE_WORD};
    if (out->style == KITH_STYLE_GAP || attribute->kind == KITH_ARFF_STRING)
        return NULL;
    if (attribute->kind == KITH_ARFF_NOMINAL)
        return kith_dictionary_find(&attribute->values, (kith_span){word, n_bytes}) < 0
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

static kith_status put(collection *self, size_t column, kith_entry entry, kith_error *error)
{
    return kith_draft_put(&self->draft, self->chunk->n_rows, column, entry)
               ? KITH_OK
               : kith_table_fail_memory(self->table, error);
}

/* Moves past the comma too. */
static kith_status read_cell(collection *self, char **at, size_t column, kith_error *error)
{
    kith_status status = kith_arff_read_word(&self->arff, at, column, error);
    if (status != KITH_OK)
        return status;
    *at = kith_skip_blanks(*at + (**at == ','));
    kith_entry entry = {.text = self->arff.word};
    const char *problem = interpret(self, column, &entry.number);
    if (problem)
        return kith_lines_fail(&self->arff.text, column, error,
                               "%s %s: correct it, or name it in --missing",
                               kith_quote(entry.text).text, problem);
    return put(self, column, entry, error);
}

/* A cell that a sparse row omits is 0, which among listed values means the first. */
static kith_status fill_in(collection *self, size_t column, kith_error *error)
{
    const kith_attribute *attribute = &self->arff.attributes[column];
    if (++self->n_filled_in > KITH_MAX_OMITTED_CELLS)
        return kith_lines_fail(&self->arff.text, KITH_WHOLE, error,
                               "the sparse rows omit over %d cells, the limit: save them as LIBSVM",
                               KITH_MAX_OMITTED_CELLS);
    kith_entry entry = {{0}, NULL};
    if (attribute->values.n_keys > 0)
        entry = (kith_entry){{.style = KITH_STYLE_WORD}, attribute->values.keys};
    else if (attribute->kind == KITH_ARFF_NUMERIC && kith_table_is_missing_number(self->table, 0))
        entry = (kith_entry){{.style = KITH_STYLE_GAP}, "0"};
    else if (attribute->kind == KITH_ARFF_STRING || attribute->kind == KITH_ARFF_NOMINAL)
        entry.number.style = KITH_STYLE_MISSING;
    return put(self, column, entry, error);
}

static kith_status read_sparse_cells(collection *self, char **at, kith_error *error)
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

static kith_status read_row(collection *self, char *p, kith_error *error)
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

static bool begin_chunk(collection *self)
{
    kith_table *table = self->table;
    if (!kith_reserve((void *)&table->chunks, &self->chunk_capacity, table->n_chunks + 1,
                      sizeof(kith_chunk *)))
        return false;
    self->chunk = malloc(sizeof *self->chunk);
    if (!self->chunk)
        return false;
    *self->chunk = (kith_chunk){.first_row = table->info.n_rows,
                                .first_line = self->arff.text.reading->n_lines};
    table->chunks[table->n_chunks++] = self->chunk;
    return kith_draft_begin(&self->draft, self->n_chunk_rows, table->info.n_columns);
}

static bool end_chunk(collection *self)
{
    kith_chunk *chunk = self->chunk;
    self->chunk = NULL;
    return !chunk || kith_draft_pack(&self->draft, chunk);
}

static kith_status read_rows(collection *self, kith_error *error)
{
    kith_table *table = self->table;
    kith_lines *text = &self->arff.text;
    self->n_chunk_rows = kith_divide_up(text->reading->block_bytes, table->info.n_columns);
    for (;;) {
        char *line;
        kith_status status = kith_lines_next(text, '%', &line, error);
        if (status != KITH_OK)
            return status;
        bool is_full =
            self->chunk && (self->chunk->n_rows == self->n_chunk_rows ||
                            text->reading->n_lines - self->chunk->first_line > UINT32_MAX);
        if (((is_full || !line) && !end_chunk(self)) ||
            (line && !self->chunk && !begin_chunk(self)))
            return kith_table_fail_memory(table, error);
        if (!line)
            return KITH_OK;
        if (table->info.n_rows++ == KITH_MAX_ROWS)
            return kith_table_fail_rows(table, error);
        kith_chunk *chunk = self->chunk;
        chunk->n_lines = text->reading->n_lines - chunk->first_line + 1;
        kith_draft_begin_row(&self->draft, chunk->n_rows, chunk->n_lines - 1);
        status = read_row(self, line, error);
        if (status != KITH_OK)
            return status;
        chunk->n_rows++;
    }
}

static kith_status read_table(kith_reading *reading, kith_error *error)
{
    kith_table *table = reading->table;
    collection self = {.arff = {.text = {.reading = reading}, .attributes = reading->attributes},
                       .table = table};
    kith_status status = read_rows(&self, error);
    if (status == KITH_OK && kith_table_is_empty(table))
        status = kith_fail(error, KITH_ERR_DATA, "%s: it has no rows after @data", table->source);
    free(self.arff.word);
    free(self.arff.text.block);
    kith_draft_release(&self.draft);
    if (status == KITH_OK)
        status = kith_survey(table, error);
    return status == KITH_OK ? kith_levels_find(table, &reading->job, error) : status;
}

kith_status kith_arff_start(kith_reading *reading, kith_error *error)
{
    reading->table->info.format = KITH_FORMAT_ARFF;
    reading->table->info.has_header = true;
    kith_arff arff = {.text = {.reading = reading}};
    kith_status status = kith_arff_read_header(&arff, error);
    if (status == KITH_OK)
        kith_source_unskip(reading->source, (size_t)(arff.text.end - arff.text.at));
    reading->attributes = arff.attributes;
    reading->n_attributes = reading->table->info.n_columns;
    reading->read_rows = read_table;
    free(arff.word);
    free(arff.text.block);
    return status;
}

void kith_arff_forget(kith_reading *reading)
{
    for (size_t column = 0; column < reading->n_attributes; column++)
        kith_dictionary_release(&reading->attributes[column].values);
    free(reading->attributes);
    reading->attributes = NULL;
    reading->n_attributes = 0;
}
