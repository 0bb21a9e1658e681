/* ARFF, the format of Weka: a header that declares each column, and then rows. Its sparse rows may
 * hold categories, so they are filled in. KEEL's format adds lines that name the label. */
#include "base/dictionary.h"
#include "base/fold.h"
#include "io/formats/formats.h"
#include "table/builder.h"
#include "table/gaps.h"

typedef struct kith_attribute {
    enum { NUMERIC, NOMINAL, STRING, DATE } kind;
    kith_dictionary values; /* that a nominal one may have */
} kith_attribute;

bool kith_is_arff(const char *sample)
{
    while (*(sample += strspn(sample, " \t\r\n")) == '%')
        sample += strcspn(sample, "\r\n");
    return kith_starts_any_case(sample, "@relation") &&
           strchr(" \t\r\n'\"", sample[strlen("@relation")]);
}

const char *kith_arff_skip_word(const char *word)
{
    const char quote = *word;
    if (quote != '\'' && quote != '"')
        return word + strcspn(word, KITH_ARFF_SEPARATORS);
    for (word++; *word != quote; word++)
        word += *word == '\\';
    return word + 1;
}

static char unescape(char c)
{
    return c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
}

/* Reads a name or a value at `*at`, and moves past it and any blanks. A quoted one is unescaped in
 * place. `column` is for messages. */
static kith_status read_word(const kith_file_reader *reader, char **at, size_t column,
                             kith_field *word, kith_error *error)
{
    char quote = **at;
    bool is_quoted = quote == '\'' || quote == '"';
    char *start = *at + is_quoted,
         *p = is_quoted ? start : start + strcspn(start, KITH_ARFF_SEPARATORS), *end = p;
    for (; is_quoted && *p && *p != quote; p++)
        *end++ = *p == '\\' && p[1] ? unescape(*++p) : *p;
    if (is_quoted && *p != quote)
        return kith_line_fail(error, reader, column,
                              "a quote opens here and is never closed: close it or remove it");
    if (p == *at)
        return kith_line_fail(error, reader, column,
                              "a name or a value is lacking: write ? for a missing one");
    if (is_quoted)
        *end = '\0';
    *word = (kith_field){{start, (size_t)(end - start)}, is_quoted};
    const kith_flaw *flaw = kith_cell_check(word->text);
    if (flaw)
        return kith_line_fail_because(error, reader, column,
                                      KITH_CAUSE(flaw->code, .setting = flaw->setting), "%s",
                                      flaw->text);
    *at = kith_skip_blanks(p + is_quoted);
    return KITH_OK;
}

static bool take_keyword(char **at, const char *keyword)
{
    size_t length = strlen(keyword);
    if (!kith_starts_any_case(*at, keyword) || !strchr(" \t%'\"[(", (*at)[length]))
        return false;
    *at = kith_skip_blanks(*at + length);
    return true;
}

static kith_status read_nominal(kith_file_reader *reader, char *p, size_t column, kith_error *error)
{
    for (p = kith_skip_blanks(p); *p != '}'; p = kith_skip_blanks(p + (*p == ','))) {
        if (!*p)
            return kith_line_fail(error, reader, column, "the list of values lacks its }");
        kith_field value;
        KITH_TRY(read_word(reader, &p, column, &value, error));
        if (kith_dictionary_add(&reader->attributes[column].values, value.text) < 0)
            return kith_table_fail_memory(reader->table, error);
    }
    return KITH_OK;
}

/* From the letters of Java's SimpleDateFormat, each run of which is one field. The result is at
 * most twice as long. A field that we lack makes it invalid. */
static void translate_date_format(const char *java, char *out)
{
    static const char letters[] = "yMdHhmsSaEXZz", directives[] = "YmdHIMSfpazzz";
    for (bool is_literal = false; *java;) {
        size_t n_alike = 1;
        if (*java == '\'') {
            is_literal = !is_literal;
        } else if (is_literal || (unsigned)(*java | ' ') - 'a' >= 26) {
            out = kith_append(out, *java == '%' ? "%%" : java, 1U + (*java == '%'));
        } else {
            n_alike = strspn(java, (char[]){*java, '\0'});
            const char *letter = strchr(letters, *java);
            *out++ = '%';
            *out++ = *java == 'y' && n_alike == 2  ? 'y'
                     : *java == 'M' && n_alike > 2 ? 'b'
                     : letter                      ? directives[letter - letters]
                                                   : '?';
        }
        java += n_alike;
    }
    *out = '\0';
}

static kith_status read_date_format(kith_file_reader *reader, char *p, size_t column,
                                    kith_error *error)
{
    kith_table *table = reader->table;
    kith_field word = {.text = kith_span_of("yyyy-MM-dd")}; /* which a time may follow */
    if (*p && *p != '%')
        KITH_TRY(read_word(reader, &p, column, &word, error));
    const char *java = kith_table_keep(table, word.text);
    char *format = kith_arena_take(&table->memory, 2 * word.text.n_bytes + 1, 1);
    if (!java || !format)
        return kith_table_fail_memory(table, error);
    translate_date_format(java, format);
    table->columns[column].date_format = format;
    if (kith_date_format_is_valid(format) && !kith_cell_check(kith_span_of(format)))
        return KITH_OK;
    return kith_line_fail(error, reader, column,
                          "Kith cannot read the date format %s: declare the attribute a string",
                          kith_quote(java).text);
}

/* Adds a column, for which there is room. */
static kith_status read_attribute(kith_file_reader *reader, char *p, kith_error *error)
{
    kith_table *table = reader->table;
    size_t column = table->info.n_columns;
    if (column == KITH_MAX_COLUMNS)
        return kith_line_fail(error, reader, KITH_WHOLE, "the limit is %d columns",
                              KITH_MAX_COLUMNS);
    kith_field name;
    KITH_TRY(read_word(reader, &p, column, &name, error));
    table->columns[column] =
        (kith_column){kith_table_keep(table, name.text), .is_declared = true, .type = KITH_UINT8};
    table->info.columns = table->columns;
    table->info.label_column = table->info.n_columns++;
    if (table->memory.failed)
        return kith_table_fail_memory(table, error);

    kith_attribute *attribute = &reader->attributes[reader->n_attributes++];
    *attribute = (kith_attribute){.kind = *p == '{'                    ? NOMINAL
                                          : take_keyword(&p, "date")   ? DATE
                                          : take_keyword(&p, "string") ? STRING
                                                                       : NUMERIC};
    if (attribute->kind == NOMINAL)
        return read_nominal(reader, p + 1, column, error);
    if (attribute->kind == DATE)
        return read_date_format(reader, p, column, error);
    if (attribute->kind == STRING || take_keyword(&p, "numeric") || take_keyword(&p, "real") ||
        take_keyword(&p, "integer"))
        return KITH_OK;
    return kith_line_fail(error, reader, column,
                          "Kith reads the types numeric, string, date and {a,b}, but not %s",
                          kith_quote(p).text);
}

/* Of several outputs, none is the label unasked. */
static kith_status read_outputs(kith_file_reader *reader, char *p, kith_error *error)
{
    kith_table_info *info = &reader->table->info;
    kith_field name;
    KITH_TRY(read_word(reader, &p, KITH_WHOLE, &name, error));
    for (size_t column = 0; column < info->n_columns; column++)
        if (kith_span_equals(name.text, kith_span_of(info->columns[column].name))) {
            info->label_column = *p == ',' ? KITH_NO_COLUMN : column;
            return KITH_OK;
        }
    return kith_line_fail(error, reader, KITH_WHOLE, "the output %s has no @attribute line",
                          kith_quote_bytes(name.text.start, name.text.n_bytes).text);
}

typedef struct {
    kith_file_reader *reader;
    kith_builder *builder;
    size_t row; /* in the builder */
    size_t n_filled_in;
} arff_rows;

/* ARFF writes ? and KEEL <null>. Among numbers, NaN and the like can mean nothing else. */
static bool is_gap(const kith_attribute *attribute, kith_field word)
{
    if (attribute->kind == NUMERIC && kith_cell_interpret(word.text).style >= KITH_STYLE_MISSING)
        return true;
    return !word.is_quoted && (kith_span_equals(word.text, kith_span_of("?")) ||
                               kith_span_equals(word.text, kith_span_of("<null>")));
}

/* Gives the word's number. Returns what is wrong with it, or NULL. */
static const char *interpret(const kith_file_reader *reader, size_t column, kith_field word,
                             kith_number *out)
{
    const kith_table *table = reader->table;
    const kith_attribute *attribute = &reader->attributes[column];
    bool is_missing =
        is_gap(attribute, word) || kith_table_is_missing_text(table, column, word.text);
    *out = (kith_number){.style = is_missing ? KITH_STYLE_GAP : KITH_STYLE_WORD};
    if (is_missing || attribute->kind == STRING)
        return NULL;
    if (attribute->kind == NOMINAL)
        return kith_dictionary_find(&attribute->values, word.text) < 0
                   ? "is not among the values that its @attribute line lists"
                   : NULL;
    if (attribute->kind == DATE) {
        out->style = KITH_STYLE_VERBATIM;
        return kith_date_parse(word.text, table->columns[column].date_format, &out->value)
                   ? NULL
                   : "is no date in the format of its @attribute line";
    }
    if (kith_number_parse(word.text.start, out) != word.text.start + word.text.n_bytes)
        return "is not a finite number, as its @attribute line says it is";
    if (kith_table_is_missing_number(table, column, out->value))
        *out = (kith_number){.style = KITH_STYLE_GAP};
    return NULL;
}

static kith_status put(arff_rows *self, size_t column, kith_number number, kith_span text,
                       kith_error *error)
{
    bool has_memory = kith_builder_put(self->builder, self->row, column, number, text);
    return has_memory ? KITH_OK : kith_table_fail_memory(self->reader->table, error);
}

/* Moves past the comma too. */
static kith_status read_cell(arff_rows *self, char **at, size_t column, kith_error *error)
{
    kith_field word;
    KITH_TRY(read_word(self->reader, at, column, &word, error));
    *at = kith_skip_blanks(*at + (**at == ','));
    kith_number number;
    const char *problem = interpret(self->reader, column, word, &number);
    if (!problem)
        return put(self, column, number, word.text, error);
    const kith_table_info *info = &self->reader->table->info;
    const kith_cause cause = {KITH_CODE_BAD_CELL, info->first_row + info->n_rows,
                              .setting = KITH_SETTING_MISSING};
    return kith_line_fail_because(error, self->reader, column, cause, "%s %s: correct it",
                                  kith_quote_bytes(word.text.start, word.text.n_bytes).text,
                                  problem);
}

/* A cell that a sparse row omits is 0, which among listed values means the first. */
static kith_status fill_in(arff_rows *self, size_t column, kith_error *error)
{
    const kith_attribute *attribute = &self->reader->attributes[column];
    if (++self->n_filled_in > KITH_MAX_OMITTED_CELLS)
        return kith_line_fail(error, self->reader, KITH_WHOLE,
                              "the sparse rows omit over %d cells, the limit: save them as LIBSVM",
                              KITH_MAX_OMITTED_CELLS);
    if (attribute->values.n_keys > 0)
        return put(self, column, (kith_number){0, KITH_STYLE_WORD},
                   kith_dictionary_span(&attribute->values, 0), error);
    kith_number zero = {0};
    if (attribute->kind == NUMERIC && kith_table_is_missing_number(self->reader->table, column, 0))
        zero.style = KITH_STYLE_GAP;
    else if (attribute->kind == STRING || attribute->kind == NOMINAL)
        zero.style = KITH_STYLE_MISSING;
    return put(self, column, zero, kith_span_of("0"), error);
}

static kith_status read_sparse_cells(arff_rows *self, char **at, kith_error *error)
{
    size_t n_columns = self->builder->n_columns, column = 0;
    char *p = kith_skip_blanks(*at + 1);
    while (*p != '}') {
        char *end = p;
        size_t index = kith_digit(*p) < 10 ? strtoull(p, &end, 10) : n_columns;
        if (end == kith_skip_blanks(end) || index < column || index >= n_columns)
            return kith_line_fail(error, self->reader, KITH_WHOLE,
                                  "at %s, a sparse row needs its }, or an index that is above the "
                                  "last and below %zu, and a value",
                                  kith_quote(p).text, n_columns);
        while (column < index)
            KITH_TRY(fill_in(self, column++, error));
        p = kith_skip_blanks(end);
        KITH_TRY(read_cell(self, &p, column++, error));
    }
    while (column < n_columns)
        KITH_TRY(fill_in(self, column++, error));
    *at = kith_skip_blanks(p + 1);
    return KITH_OK;
}

static kith_status read_row(arff_rows *self, char *p, kith_error *error)
{
    size_t n_columns = self->builder->n_columns;
    if (*p == '{')
        KITH_TRY(read_sparse_cells(self, &p, error));
    else
        for (size_t column = 0; column < n_columns; column++)
            KITH_TRY(read_cell(self, &p, column, error));
    if (!*p || *p == '%')
        return KITH_OK;
    return kith_line_fail(error, self->reader, KITH_WHOLE,
                          "%s follows the %zu value%s that the header declares: %s",
                          kith_quote(p).text, n_columns, kith_plural(n_columns),
                          strchr(p, '{') ? "Kith has no use for a row's weight, so remove it"
                                         : "quote any value that holds a space or a comma");
}

/* Starts with `*line`, and leaves there the first that it does not take. */
static kith_status read_chunk(arff_rows *self, kith_lines *text, char **line, kith_error *error)
{
    const kith_file_reader *reader = self->reader;
    kith_table *table = reader->table;
    size_t max_rows = kith_divide_up(reader->block_bytes, table->info.n_columns);
    kith_chunk *chunk = kith_table_add_chunk(table, table->info.n_rows, 0);
    if (!chunk || !kith_builder_begin(self->builder, max_rows, table->info.n_columns))
        return kith_table_fail_memory(table, error);
    chunk->first_line = reader->n_lines;
    while (*line && chunk->n_rows < max_rows && reader->n_lines - chunk->first_line <= UINT32_MAX) {
        if (table->info.n_rows++ == KITH_MAX_ROWS)
            return kith_table_fail_rows(table, error);
        self->row = chunk->n_rows++;
        chunk->n_lines = reader->n_lines - chunk->first_line + 1;
        kith_builder_begin_row(self->builder, self->row, chunk->n_lines - 1);
        KITH_TRY(read_row(self, *line, error));
        KITH_TRY(kith_lines_next(text, '%', line, error));
    }
    return kith_builder_pack(self->builder, chunk) ? KITH_OK : kith_table_fail_memory(table, error);
}

static kith_status read_rows(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    KITH_SCOPED(kith_lines_release) kith_lines text = {.reader = reader};
    KITH_SCOPED(kith_builder_release) kith_builder builder = {0};
    arff_rows self = {reader, .builder = &builder};
    char *line;
    KITH_TRY(kith_table_scope_missing(table, reader->options.like, error));
    KITH_TRY(kith_lines_next(&text, '%', &line, error));
    while (line)
        KITH_TRY(read_chunk(&self, &text, &line, error));
    if (kith_table_is_empty(table))
        return kith_fail(error, KITH_ERR_DATA, "%s: it has no rows after @data",
                         table->info.source);
    KITH_TRY(kith_table_describe_columns(table, error));
    return kith_table_find_levels(table, &reader->job, error);
}

kith_status kith_arff_start(kith_file_reader *reader, kith_error *error)
{
    KITH_TRY(kith_file_reader_keep_text(reader, error));
    kith_table *table = reader->table;
    table->info.format = KITH_FORMAT_ARFF;
    table->info.has_header = true;
    reader->read_rows = read_rows;
    KITH_SCOPED(kith_lines_release) kith_lines text = {.reader = reader};
    char *line;
    for (size_t attribute_capacity = 0, column_capacity = 0;;) {
        KITH_TRY(kith_lines_next(&text, '%', &line, error));
        if (!line)
            return kith_fail(error, KITH_ERR_DATA, "%s: it is ARFF, but ends before its @data line",
                             table->info.source);
        size_t n = table->info.n_columns;
        if (n > 0 && take_keyword(&line, "@data"))
            break;
        if (take_keyword(&line, "@relation") || take_keyword(&line, "@inputs") ||
            take_keyword(&line, "@input"))
            continue;
        if (take_keyword(&line, "@outputs") || take_keyword(&line, "@output")) {
            KITH_TRY(read_outputs(reader, line, error));
            continue;
        }
        if (!take_keyword(&line, "@attribute"))
            return kith_line_fail(error, reader, KITH_WHOLE,
                                  "%s stands where ARFF has @attribute lines and then @data",
                                  kith_quote(line).text);
        if (!kith_reserve(&reader->attributes, &attribute_capacity, n + 1,
                          sizeof(kith_attribute)) ||
            !kith_reserve(&table->columns, &column_capacity, n + 1, sizeof(kith_column)))
            return kith_table_fail_memory(table, error);
        KITH_TRY(read_attribute(reader, line, error));
    }
    if (*line && *line != '%')
        return kith_line_fail(error, reader, KITH_WHOLE,
                              "the rows must start on the line after @data");
    kith_source_unskip(reader->source, (size_t)(text.end - text.at));
    return KITH_OK;
}

void kith_arff_release(kith_file_reader *reader)
{
    for (size_t column = 0; column < reader->n_attributes; column++)
        kith_dictionary_release(&reader->attributes[column].values);
    free(reader->attributes);
    reader->attributes = NULL;
    reader->n_attributes = 0;
}
