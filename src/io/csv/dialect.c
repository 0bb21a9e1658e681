#include "base/fold.h"
#include "io/csv/csv.h"

/* The sample grows from this size until it has this many lines. */
enum { MIN_SAMPLE_BYTES = 64 << 10, MIN_SAMPLE_LINES = 16 };

/* Stray quotes are rare, so it takes more to find one. */
enum { QUOTE_SAMPLE_BYTES = 1 << 20 };

static const size_t max_row_bytes = (size_t)KITH_MAX_ROW_MIB << 20;

typedef struct {
    kith_table *table;
    kith_source *source;
    kith_table_options options;
    size_t line; /* at which the source stands */

    kith_span sample;    /* whole lines from there, followed by a NUL */
    size_t n_file_bytes; /* its length, but for a last line end that the file lacks */
    bool is_whole_file;
    kith_arena *scratch;

    size_t n_columns, n_names; /* the first row's cells, and those up to the last that is filled */
} sniffer;

static bool can_delimit(char c)
{
    return (signed char)c > 0 && !strchr("0123456789+-.eE\"\r\n", c);
}

/* Excel takes the delimiter from a first line such as sep=; and exports made for it have one. */
static kith_status obey_sep_line(sniffer *self, kith_error *error)
{
    enum { AT = sizeof "sep=" - 1 };
    kith_span text;
    KITH_TRY(kith_source_peek(self->source, AT + 2, &text, error));
    if (text.n_bytes == AT + 2 && kith_starts_any_case(text.start, "sep=") &&
        can_delimit(text.start[AT]) && kith_is_line_end(text.start[AT + 1])) {
        if (!self->options.delimiter)
            self->options.delimiter = text.start[AT];
        self->options.n_skipped_lines = kith_max(self->options.n_skipped_lines, 1);
    }
    return KITH_OK;
}

/* Skips `n_lines`, whatever they hold, and then any blank ones. */
static kith_status skip_lines(sniffer *self, size_t n_lines, kith_error *error)
{
    for (char previous = '\0';;) {
        kith_span text;
        KITH_TRY(kith_source_peek(self->source, MIN_SAMPLE_BYTES, &text, error));
        const char *p = text.start, *end = p + text.n_bytes;
        for (; p < end && (self->line <= n_lines || kith_is_line_end(*p)); previous = *p++)
            self->line += *p == '\r' || (*p == '\n' && previous != '\r');
        kith_source_skip(self->source, (size_t)(p - text.start));
        if (p < end || text.n_bytes == 0)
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

static kith_status take_sample(sniffer *self, size_t min_bytes, kith_error *error)
{
    kith_span text;
    for (size_t n_asked = min_bytes;; n_asked *= 4) {
        KITH_TRY(kith_source_peek(self->source, n_asked, &text, error));
        const char *nul = memchr(text.start, '\0', kith_min(text.n_bytes, MIN_SAMPLE_BYTES));
        if (nul)
            return kith_fail_on_line(
                error, self->table, self->line + kith_count_lines(text.start, nul), KITH_WHOLE,
                KITH_CAUSE(KITH_CODE_NUL_BYTES, .setting = KITH_SETTING_ENCODING),
                " has NUL bytes, so the file is not UTF-8 text, nor is it IDX or NPY");
        size_t n_lines, n_bytes = measure_lines(text, &n_lines);
        self->is_whole_file = text.n_bytes < n_asked;
        self->n_file_bytes = self->is_whole_file ? text.n_bytes : n_bytes;
        if (self->is_whole_file || n_lines >= MIN_SAMPLE_LINES || n_asked >= max_row_bytes)
            break;
    }
    if (self->n_file_bytes == 0 && !self->is_whole_file)
        return kith_fail_on_line(error, self->table, self->line, KITH_WHOLE, KITH_CAUSE(0),
                                 " is longer than %d MiB, the limit", KITH_MAX_ROW_MIB);
    self->scratch->n_taken = 0;
    char *sample = kith_arena_take(self->scratch, self->n_file_bytes + sizeof "\n", 1);
    if (!sample)
        return kith_table_fail_memory(self->table, error);
    memcpy(kith_append(sample, text.start, self->n_file_bytes), "\n", sizeof "\n");
    self->sample = (kith_span){sample, self->n_file_bytes + 1};
    return KITH_OK;
}

static kith_status measure_top(sniffer *self, kith_scanner *scanner, kith_error *error)
{
    do {
        size_t line = self->line + scanner->n_lines;
        if (self->n_columns == KITH_MAX_COLUMNS)
            return kith_fail_on_line(error, self->table, line, KITH_WHOLE, KITH_CAUSE(0),
                                     " has over %d columns, the limit", KITH_MAX_COLUMNS);
        kith_field cell;
        const kith_flaw *flaw = kith_scanner_read_field(scanner, &cell);
        flaw = flaw ? flaw : kith_cell_check(cell.text);
        if (flaw)
            return kith_fail_on_line(error, self->table, line, self->n_columns,
                                     KITH_CAUSE(flaw->code, .setting = flaw->setting), ": %s",
                                     flaw->text);
        self->n_columns++;
        self->n_names = cell.text.n_bytes > 0 ? self->n_columns : self->n_names;
    } while (!scanner->is_row_ended);
    return KITH_OK;
}

static kith_scanner scan_sample(const sniffer *self)
{
    return kith_scan(self->sample, self->table->info.delimiter, self->table->info.has_plain_quotes);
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
static void fit_header(sniffer *self, kith_scanner below)
{
    size_t width = kith_shape_measure(below).usual_width;
    if (width < self->n_names || width == 0 || width > KITH_MAX_COLUMNS ||
        (width > self->n_columns && !is_blank_beyond(below, self->n_columns)))
        return;
    self->table->info.n_empty_columns = self->n_columns - kith_min(width, self->n_columns);
    self->n_columns = width;
}

static kith_status take_names(sniffer *self, kith_scanner top, kith_error *error)
{
    for (size_t column = 0; column < self->n_columns; column++) {
        kith_field cell = {0};
        if (column < self->n_names)
            kith_scanner_read_field(&top, &cell);
        char *name = kith_arena_take(&self->table->memory, cell.text.n_bytes + 1, 1);
        if (!name)
            return kith_table_fail_memory(self->table, error);
        kith_field_copy(&cell, name);
        self->table->columns[column].name = name;
    }
    return KITH_OK;
}

/* Moves the source to where a scanner stands in the sample. */
static void follow(sniffer *self, const kith_scanner *scanner)
{
    kith_source_skip(self->source,
                     kith_min((size_t)(scanner->at - self->sample.start), self->n_file_bytes));
    self->line += scanner->n_lines;
}

static kith_status detect_delimiter(sniffer *self, kith_error *error)
{
    kith_table_info *info = &self->table->info;
    info->has_plain_quotes = self->options.has_plain_quotes;
    info->delimiter = self->options.delimiter;
    if (!info->delimiter)
        info->delimiter =
            kith_delimiter_detect(kith_preamble_skip_comments(self->sample), &self->options);
    if (info->delimiter == '\t' && !info->has_plain_quotes) {
        KITH_TRY(take_sample(self, QUOTE_SAMPLE_BYTES, error));
        info->has_plain_quotes = kith_quotes_are_plain(self->sample);
    }
    return KITH_OK;
}

static kith_status skip_preamble(sniffer *self, kith_error *error)
{
    kith_scanner scanner = scan_sample(self);
    if (!kith_preamble_skip(self->table, self->options.header, &scanner))
        return kith_table_fail_memory(self->table, error);
    if (scanner.n_lines == 0)
        return KITH_OK;
    follow(self, &scanner);
    self->table->info.n_title_lines = self->line - 1;
    return take_sample(self, MIN_SAMPLE_BYTES, error);
}

static kith_status read_top(sniffer *self, kith_error *error)
{
    kith_table *table = self->table;
    kith_scanner top = scan_sample(self);
    bool has_skipped = self->options.n_skipped_lines > 0;
    if (!kith_scanner_find_row(&top))
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.setting = has_skipped ? KITH_SETTING_SKIP : KITH_SETTING_NONE),
            "%s: it %s%s", table->info.source,
            self->is_whole_file ? "is empty" : "starts with too many empty rows",
            has_skipped ? " after the lines that are skipped" : "");
    size_t line = self->line + top.n_lines;
    kith_scanner below = top;
    KITH_TRY(measure_top(self, &below, error));

    kith_status status = KITH_OK;
    table->info.has_header = self->options.header == KITH_HEADER_YES;
    if (self->options.header == KITH_HEADER_AUTO)
        status = kith_header_detect(table, self->options.like, top, self->n_columns,
                                    &table->info.has_header, error);
    if (status == KITH_ERR_DATA)
        kith_error_add_line(error, table, line, KITH_WHOLE);
    if (table->info.has_header)
        fit_header(self, below);

    /* A first row unlike most others is probably a title. That explains more than a doubt about the
     * header does, and the blame should not fall on the other rows. */
    kith_shape shape = kith_shape_measure(top);
    if (shape.usual_width != self->n_columns && 2 * shape.n_usual > shape.n_rows)
        return kith_fail_on_line(error, table, line, KITH_WHOLE,
                                 KITH_CAUSE(KITH_CODE_ODD_FIRST_LINE, .setting = KITH_SETTING_SKIP),
                                 " has %zu cell%s, but most rows have %zu", self->n_columns,
                                 kith_plural(self->n_columns), shape.usual_width);
    KITH_TRY(status);
    KITH_TRY(kith_table_add_columns(table, self->n_columns, error));
    if (!table->info.has_header)
        return KITH_OK;
    kith_scanner header = top;
    size_t n_header_lines = below.n_lines;
    KITH_TRY(kith_subheader_skip(table, kith_row_measure(&header).n_filled, &below, error));
    table->info.subheader_line = self->line + n_header_lines;
    table->info.n_subheader_lines = below.n_lines - n_header_lines;
    follow(self, &below);
    return take_names(self, top, error);
}

kith_status kith_dialect_read(kith_file_reader *reader, kith_error *error)
{
    if (reader->options.delimiter && !can_delimit(reader->options.delimiter))
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_DELIMITER),
            "the delimiter must be ASCII, and no quote, line end or part of a number");
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    sniffer self = {reader->table, reader->source, reader->options, .line = 1, .scratch = &scratch};
    KITH_TRY(obey_sep_line(&self, error));
    KITH_TRY(skip_lines(&self, self.options.n_skipped_lines, error));
    KITH_TRY(take_sample(&self, MIN_SAMPLE_BYTES, error));
    KITH_TRY(detect_delimiter(&self, error));
    if (reader->options.n_skipped_lines == 0)
        KITH_TRY(skip_preamble(&self, error));
    KITH_TRY(read_top(&self, error));
    reader->n_lines = self.line - 1;
    return KITH_OK;
}
