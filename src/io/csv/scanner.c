#include "io/csv/scanner.h"

#include "base/error.h"
#include "base/memory.h"
#include "table/limits.h"

bool kith_scanner_find_row(kith_scanner *scanner)
{
    while (scanner->at < scanner->end) {
        const char *p = scanner->at;
        bool has_delimiter = false;
        for (; *p == ' ' || *p == '\t' || *p == scanner->delimiter; p++)
            has_delimiter |= !kith_is_padding(*p, scanner->delimiter);
        if (!kith_is_line_end(*p))
            return true;
        scanner->n_empty_rows += has_delimiter;
        kith_scanner_end_field(scanner, p);
    }
    return false;
}

/* NULL if there is none before `end`. */
static const char *find_closing_quote(const char *opening, const char *end)
{
    const char *p = opening + 1;
    while ((p = memchr(p, '"', (size_t)(end - p))) && p + 1 < end && p[1] == '"')
        p += 2;
    return p;
}

static const kith_flaw *read_quoted(kith_scanner *scanner, const char *opening, kith_field *out)
{
    static const kith_flaw unclosed = {
        "a quote opens here and is never closed: close it or remove it", KITH_CODE_STRAY_QUOTE,
        KITH_SETTING_PLAIN_QUOTES};
    static const kith_flaw goes_on = {
        "the cell goes on after its closing quote: write a quote inside quotes as \"\"",
        KITH_CODE_STRAY_QUOTE, KITH_SETTING_PLAIN_QUOTES};
    const char *closing = find_closing_quote(opening, scanner->end);
    if (!closing)
        return &unclosed;
    if (!kith_scanner_end_field(scanner, closing + 1))
        return &goes_on;
    scanner->n_lines += kith_count_lines(opening + 1, closing);
    *out = (kith_field){{opening + 1, (size_t)(closing - opening - 1)}, .is_quoted = true};
    return NULL;
}

static bool ends_cell(char c, char delimiter)
{
    return c == delimiter || kith_is_line_end(c) || (c == '\t' && delimiter == ' ');
}

const kith_flaw *kith_scanner_read_field(kith_scanner *scanner, kith_field *out)
{
    const char *start = kith_skip_padding(scanner->at, scanner->delimiter);
    if (*start == '"' && !scanner->has_plain_quotes)
        return read_quoted(scanner, start, out);
    const char *end = start;
    while (!ends_cell(*end, scanner->delimiter))
        end++;
    kith_scanner_end_field(scanner, end);
    while (end > start && kith_is_padding(end[-1], scanner->delimiter))
        end--;
    *out = (kith_field){.text = {start, (size_t)(end - start)}};
    return NULL;
}

static bool starts_cell(const char *text, const char *p, char delimiter)
{
    while (p > text && !ends_cell(p[-1], delimiter) && kith_is_padding(p[-1], delimiter))
        p--;
    return p == text || ends_cell(p[-1], delimiter);
}

/* Hops from quote to quote, and looks for line ends only between quoted cells. */
size_t kith_whole_rows_bytes(kith_span text, char delimiter, bool has_plain_quotes)
{
    const char *end = text.start + text.n_bytes, *rows_end = text.start;
    if (text.n_bytes > 0 && end[-1] == '\r')
        end--; /* it may be half of a line end */
    for (const char *p = text.start; p < end;) {
        const char *quote = has_plain_quotes ? NULL : memchr(p, '"', (size_t)(end - p));
        const char *line = quote ? quote : end;
        while (line > p && !kith_is_line_end(line[-1]))
            line--;
        if (line > p)
            rows_end = line;
        if (quote && starts_cell(text.start, quote, delimiter))
            quote = find_closing_quote(quote, end);
        p = quote ? quote + 1 : end;
    }
    return (size_t)(rows_end - text.start);
}

kith_status kith_peek_whole_rows(kith_source *source, size_t block_bytes, char delimiter,
                                 bool has_plain_quotes, kith_span *rows, bool *is_too_long,
                                 kith_error *error)
{
    const size_t max_bytes = (size_t)KITH_MAX_ROW_MIB << 20;
    *is_too_long = false;
    for (size_t n_asked = block_bytes;; n_asked = kith_min(2 * n_asked, max_bytes)) {
        KITH_TRY(kith_source_peek(source, n_asked, rows, error));
        if (rows->n_bytes < n_asked)
            return KITH_OK;
        rows->n_bytes = kith_whole_rows_bytes(*rows, delimiter, has_plain_quotes);
        *is_too_long = rows->n_bytes == 0 && n_asked == max_bytes;
        if (rows->n_bytes > 0 || *is_too_long)
            return KITH_OK;
    }
}

void kith_field_copy(const kith_field *field, char *out)
{
    for (size_t i = 0; i < field->text.n_bytes; i++) {
        *out++ = field->text.start[i];
        i += field->is_quoted && field->text.start[i] == '"';
    }
    *out = '\0';
}

void kith_field_write(const char *prefix, const char *text, kith_writer *out)
{
    const bool is_quoted =
        strpbrk(text, ",;\t\"\r\n"); /* some spreadsheets split at all of these */
    kith_write_bytes(out, "\"", is_quoted);
    kith_write_bytes(out, prefix, strlen(prefix));
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        kith_write_bytes(out, text, (size_t)(quote - text));
        kith_write_bytes(out, "\"\"", 2);
    }
    kith_write_bytes(out, text, strlen(text));
    kith_write_bytes(out, "\"", is_quoted);
}
