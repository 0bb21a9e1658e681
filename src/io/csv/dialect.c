#include "io/csv/dialect.h"

#include "base/memory.h"
#include "io/csv/delimiter.h"
#include "io/csv/header.h"
#include "io/csv/preamble.h"
#include "table/place.h"

#include <strings.h>

/* The sample grows from this size until it has this many lines. */
enum { MIN_SAMPLE_BYTES = 64 << 10, MIN_SAMPLE_LINES = 16 };

/* Stray quotes are rare, so it takes more to find one. */
enum { QUOTE_SAMPLE_BYTES = 1 << 20 };

static const size_t max_row_bytes = (size_t)KITH_MAX_ROW_MIB << 20;

typedef struct {
    kith_table *table;
    kith_source *source;
    size_t line; /* at which the source stands */

    char *sample; /* whole lines from there, and a NUL */
    size_t n_sample_bytes;
    size_t n_file_bytes; /* the same, but for a last line end that the file lacks */
    bool is_whole_file;

    kith_field *top; /* the first row */
    size_t n_columns, top_capacity;
} sniffer;

static bool can_delimit(char c)
{
    return (signed char)c > 0 && !strchr("0123456789+-.eE\"\r\n", c);
}

/* Excel takes the delimiter from a first line such as sep=; and exports made for it have one. */
static kith_status obey_sep_line(sniffer *self, kith_table_options *options, kith_error *error)
{
    enum { AT = sizeof "sep=" - 1 };
    kith_span text;
    kith_status status = kith_source_peek(self->source, AT + 2, &text, error);
    if (status == KITH_OK && text.n_bytes == AT + 2 && strncasecmp(text.start, "sep=", AT) == 0 &&
        can_delimit(text.start[AT]) && kith_is_line_end(text.start[AT + 1])) {
        if (!options->delimiter)
            options->delimiter = text.start[AT];
        options->n_skipped_lines = kith_max(options->n_skipped_lines, 1);
    }
    return status;
}

/* Skips `n_lines`, whatever they hold, and then any blank ones. */
static kith_status skip_lines(sniffer *self, size_t n_lines, kith_error *error)
{
    for (char previous = '\0';;) {
        kith_span text;
        kith_status status = kith_source_peek(self->source, MIN_SAMPLE_BYTES, &text, error);
        if (status != KITH_OK || text.n_bytes == 0)
            return status;
        size_t i = 0;
        for (; i < text.n_bytes && (self->line <= n_lines || kith_is_line_end(text.start[i]));
             i++) {
            self->line += text.start[i] == '\r' || (text.start[i] == '\n' && previous != '\r');
            previous = text.start[i];
        }
        kith_source_skip(self->source, i);
        if (i < text.n_bytes)
            return KITH_OK;
    }
}

/* The length of the whole lines in a text that may be cut anywhere, and how many are not empty. */
static size_t measure_lines(kith_span text, size_t *n_lines)
{
    size_t n_bytes = *n_lines = 0;
    for (size_t i = 1; i < text.n_bytes; i++)
        if (kith_is_line_end(text.start[i - 1]) && !kith_is_line_end(text.start[i])) {
            n_bytes = i;
            ++*n_lines;
        }
    return n_bytes;
}

static kith_status fail_nul(const sniffer *self, const char *start, const char *nul,
                            kith_error *error)
{
    size_t line = self->line;
    for (const char *p = start; p < nul; p++)
        line += *p == '\n' || (*p == '\r' && p[1] != '\n');
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(.code = KITH_CODE_NUL_BYTES, .setting = KITH_SETTING_ENCODING),
        "%s has NUL bytes, so the file is not UTF-8 text, nor is it IDX or NPY",
        kith_place_on_line(self->table, line, KITH_WHOLE).text);
}

static kith_status take_sample(sniffer *self, size_t min_bytes, kith_error *error)
{
    kith_span text;
    for (size_t n_asked = min_bytes;; n_asked *= 4) {
        kith_status status = kith_source_peek(self->source, n_asked, &text, error);
        if (status != KITH_OK)
            return status;
        const char *nul = memchr(text.start, '\0', kith_min(text.n_bytes, MIN_SAMPLE_BYTES));
        if (nul)
            return fail_nul(self, text.start, nul, error);
        size_t n_lines, n_bytes = measure_lines(text, &n_lines);
        self->is_whole_file = text.n_bytes < n_asked;
        self->n_file_bytes = self->is_whole_file ? text.n_bytes : n_bytes;
        if (self->is_whole_file || n_lines >= MIN_SAMPLE_LINES || n_asked >= max_row_bytes)
            break;
    }
    if (self->n_file_bytes == 0 && !self->is_whole_file)
        return kith_fail(error, KITH_ERR_DATA, "%s is longer than %d MiB, the limit",
                         kith_place_on_line(self->table, self->line, KITH_WHOLE).text,
                         KITH_MAX_ROW_MIB);
    self->n_sample_bytes = self->n_file_bytes + 1;
    free(self->sample);
    self->sample = malloc(self->n_sample_bytes + 1);
    if (!self->sample)
        return kith_table_fail_memory(self->table, error);
    memcpy(self->sample, text.start, self->n_file_bytes);
    memcpy(self->sample + self->n_file_bytes, "\n", sizeof "\n");
    return KITH_OK;
}

static kith_status read_top(sniffer *self, kith_scanner *scanner, kith_error *error)
{
    do {
        size_t line = self->line + scanner->n_lines;
        if (self->n_columns == KITH_MAX_COLUMNS)
            return kith_fail(error, KITH_ERR_DATA, "%s has over %d columns, the limit",
                             kith_place_on_line(self->table, line, KITH_WHOLE).text,
                             KITH_MAX_COLUMNS);
        if (!kith_reserve(&self->top, &self->top_capacity, self->n_columns + 1, sizeof *self->top))
            return kith_table_fail_memory(self->table, error);
        kith_field *cell = &self->top[self->n_columns++];
        const kith_flaw *flaw = kith_scanner_read_field(scanner, cell);
        if (!flaw)
            flaw = kith_cell_check(cell->text);
        if (flaw)
            return kith_fail_because(
                error, KITH_ERR_DATA,
                KITH_CAUSE(.code = flaw->code, .column = self->n_columns, .setting = flaw->setting),
                "%s: %s", kith_place_on_line(self->table, line, self->n_columns - 1).text,
                flaw->text);
    } while (!scanner->is_row_ended);
    return KITH_OK;
}

static kith_span sample_of(const sniffer *self)
{
    return (kith_span){self->sample, self->n_sample_bytes};
}

static kith_scanner scan_sample(const sniffer *self)
{
    const kith_table_info *info = &self->table->info;
    return kith_scan(sample_of(self), info->delimiter, info->has_plain_quotes);
}

/* Whether nothing stands beyond the first `n_columns` of any row. */
static bool is_blank_beyond(kith_scanner scanner, size_t n_columns)
{
    kith_field cell;
    for (size_t column = 0; scanner.at < scanner.end && !kith_scanner_read_field(&scanner, &cell);
         column = scanner.is_row_ended ? 0 : column + 1)
        if (column >= n_columns && cell.text.n_bytes > 0)
            return false;
    return true;
}

/* Delimiters may end the header alone, or every line but the header. */
static bool fit_header(sniffer *self, const kith_scanner *below)
{
    size_t width = kith_shape_measure(*below).usual_width, n_names = self->n_columns;
    while (n_names > 0 && self->top[n_names - 1].text.n_bytes == 0)
        n_names--;
    if (width == self->n_columns || width < n_names || width == 0 || width > KITH_MAX_COLUMNS ||
        (width > self->n_columns && !is_blank_beyond(*below, self->n_columns)))
        return true;
    if (!kith_reserve(&self->top, &self->top_capacity, width, sizeof *self->top))
        return false;
    for (size_t column = self->n_columns; column < width; column++)
        self->top[column] = (kith_field){.text = {"", 0}};
    self->table->info.n_empty_columns = self->n_columns - kith_min(width, self->n_columns);
    self->n_columns = width;
    return true;
}

/* A first row unlike most others is probably a title, and the blame should not fall on them. */
static kith_status check_top_width(const sniffer *self, size_t line, kith_error *error)
{
    kith_shape shape = kith_shape_measure(scan_sample(self));
    if (shape.usual_width == self->n_columns || 2 * shape.n_usual <= shape.n_rows)
        return KITH_OK;
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(.code = KITH_CODE_ODD_FIRST_LINE, .setting = KITH_SETTING_SKIP),
        "%s has %zu cell%s, but most rows have %zu",
        kith_place_on_line(self->table, line, KITH_WHOLE).text, self->n_columns,
        kith_plural(self->n_columns), shape.usual_width);
}

static kith_status detect_header(sniffer *self, const kith_table_options *options,
                                 const kith_scanner *below, size_t line, kith_error *error)
{
    size_t column = 0;
    kith_header header = options->header;
    if (header == KITH_HEADER_AUTO &&
        !kith_header_detect(self->table, options->like, self->top, self->n_columns, *below, &header,
                            &column))
        return kith_table_fail_memory(self->table, error);
    self->table->info.has_header = header == KITH_HEADER_YES;
    if (header != KITH_HEADER_AUTO)
        return KITH_OK;
    if (column == KITH_WHOLE)
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.code = KITH_CODE_AMBIGUOUS_QUERY_HEADER, .setting = KITH_SETTING_HEADER),
            "%s could be a header or a row, and %s has no header",
            kith_place_on_line(self->table, line, KITH_WHOLE).text, options->like->info.source);
    kith_span odd = self->top[column].text;
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(.code = KITH_CODE_AMBIGUOUS_HEADER, .setting = KITH_SETTING_HEADER),
        "%s could be a header or a row: it holds numbers, but %s in column %zu looks like a name",
        kith_place_on_line(self->table, line, KITH_WHOLE).text,
        kith_quote_bytes(odd.start, odd.n_bytes).text, column + 1);
}

static kith_status take_names(sniffer *self, const kith_scanner *below, kith_error *error)
{
    for (size_t column = 0; column < self->n_columns; column++) {
        char *name = kith_arena_take(&self->table->memory, self->top[column].text.n_bytes + 1, 1);
        if (!name)
            return kith_table_fail_memory(self->table, error);
        kith_field_copy(&self->top[column], name);
        self->table->columns[column].name = name;
    }
    kith_source_skip(self->source,
                     kith_min((size_t)(below->at - self->sample), self->n_file_bytes));
    self->line += below->n_lines;
    return KITH_OK;
}

static kith_status detect_delimiter(sniffer *self, const kith_table_options *options,
                                    kith_error *error)
{
    kith_table_info *info = &self->table->info;
    info->has_plain_quotes = options->has_plain_quotes;
    info->delimiter = options->delimiter;
    if (!info->delimiter)
        info->delimiter =
            kith_delimiter_detect(kith_preamble_skip_comments(sample_of(self)), options);
    if (info->delimiter != '\t' || info->has_plain_quotes)
        return KITH_OK;
    kith_status status = take_sample(self, QUOTE_SAMPLE_BYTES, error);
    info->has_plain_quotes = status == KITH_OK && kith_quotes_are_plain(sample_of(self));
    return status;
}

static kith_status skip_preamble(sniffer *self, kith_header header, kith_error *error)
{
    kith_scanner scanner = scan_sample(self);
    if (!kith_preamble_skip(self->table, header, &scanner))
        return kith_table_fail_memory(self->table, error);
    if (scanner.n_lines == 0)
        return KITH_OK;
    kith_source_skip(self->source, (size_t)(scanner.at - self->sample));
    self->line += scanner.n_lines;
    self->table->info.n_title_lines = self->line - 1;
    return take_sample(self, MIN_SAMPLE_BYTES, error);
}

static kith_status interpret_sample(sniffer *self, const kith_table_options *options,
                                    kith_error *error)
{
    kith_table *table = self->table;
    kith_scanner scanner = scan_sample(self);
    size_t n_empty_rows = 0;
    if (!kith_scanner_find_row(&scanner, &n_empty_rows))
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.setting = options->n_skipped_lines ? KITH_SETTING_SKIP : KITH_SETTING_NONE),
            "%s: it %s%s", table->info.source,
            self->is_whole_file ? "is empty" : "starts with too many empty rows",
            options->n_skipped_lines ? " after the lines that are skipped" : "");
    size_t line = self->line + scanner.n_lines;
    kith_status status = read_top(self, &scanner, error);
    kith_status header_status =
        status == KITH_OK ? detect_header(self, options, &scanner, line, error) : status;
    if (table->info.has_header && !fit_header(self, &scanner))
        status = kith_table_fail_memory(table, error);
    /* A wrong width is the better explanation, so it comes last and has the last word. */
    if (status == KITH_OK)
        status = check_top_width(self, line, error);
    if (status == KITH_OK)
        status = header_status;
    if (status == KITH_OK)
        status = kith_table_add_columns(table, self->n_columns, error);
    if (status == KITH_OK && table->info.has_header)
        status = take_names(self, &scanner, error);
    return status;
}

kith_status kith_dialect_read(kith_table *table, kith_source *source,
                              const kith_table_options *given, size_t *first_line,
                              kith_error *error)
{
    if (given->delimiter && !can_delimit(given->delimiter))
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_DELIMITER),
            "the delimiter must be ASCII, and no quote, line end or part of a number");
    sniffer self = {.table = table, .source = source, .line = 1};
    kith_table_options options = *given;
    kith_status status = obey_sep_line(&self, &options, error);
    if (status == KITH_OK)
        status = skip_lines(&self, options.n_skipped_lines, error);
    if (status == KITH_OK)
        status = take_sample(&self, MIN_SAMPLE_BYTES, error);
    if (status == KITH_OK)
        status = detect_delimiter(&self, &options, error);
    if (status == KITH_OK && given->n_skipped_lines == 0)
        status = skip_preamble(&self, options.header, error);
    if (status == KITH_OK)
        status = interpret_sample(&self, &options, error);
    *first_line = self.line;
    free(self.sample);
    free(self.top);
    return status;
}
