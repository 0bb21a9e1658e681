#include "io/csv/scanner.h"

#include "base/memory.h"
#include "table/limits.h"

#include <string.h>
#include <utf8proc.h>

/* Matched exactly: "Na" is sodium and "Nan" a name. */
static const char *const missing_spellings[] = {"",    "?",    "NA",   "N/A",  "n/a",  "NaN",
                                                "nan", "#N/A", "NULL", "null", "<NA>", "NaT"};

bool kith_scanner_find_row(kith_scanner *scanner, size_t *n_empty_rows)
{
    while (scanner->at < scanner->end) {
        const char *p = scanner->at;
        bool has_delimiter = false;
        for (; *p == ' ' || *p == '\t' || *p == scanner->delimiter; p++)
            has_delimiter |= !kith_is_padding(*p, scanner->delimiter);
        if (!kith_is_line_end(*p))
            return true;
        *n_empty_rows += has_delimiter;
        kith_scanner_end_cell(scanner, p);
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

static const char *read_quoted(kith_scanner *scanner, const char *opening, kith_cell *out)
{
    const char *closing = find_closing_quote(opening, scanner->end);
    if (!closing)
        return "a quote opens here and is never closed: close it or remove it, or use "
               "--plain-quotes if the file quotes nothing";
    if (!kith_scanner_end_cell(scanner, closing + 1))
        return "the cell goes on after its closing quote: write a quote inside quotes as \"\", "
               "or use --plain-quotes if the file quotes nothing";
    for (const char *p = opening + 1; p < closing; p++)
        scanner->n_lines += *p == '\n' || (*p == '\r' && p[1] != '\n');
    *out = (kith_cell){{opening + 1, (size_t)(closing - opening - 1)}, .is_quoted = true};
    return NULL;
}

static bool ends_cell(char c, char delimiter)
{
    return c == delimiter || kith_is_line_end(c) || (c == '\t' && delimiter == ' ');
}

const char *kith_scanner_read_cell(kith_scanner *scanner, kith_cell *out)
{
    const char *start = kith_skip_padding(scanner->at, scanner->delimiter);
    if (*start == '"' && !scanner->has_plain_quotes)
        return read_quoted(scanner, start, out);
    const char *end = start;
    while (!ends_cell(*end, scanner->delimiter))
        end++;
    kith_scanner_end_cell(scanner, end);
    while (end > start && kith_is_padding(end[-1], scanner->delimiter))
        end--;
    *out = (kith_cell){.text = {start, (size_t)(end - start)}};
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

kith_number kith_cell_interpret(const kith_cell *cell)
{
    kith_span text = kith_span_trim(cell->text);
    kith_number number;
    if (text.n_bytes > 0 && kith_number_parse(text.start, &number) == text.start + text.n_bytes)
        return number;
    for (size_t i = 0; i < sizeof missing_spellings / sizeof *missing_spellings; i++)
        if (kith_span_equals(text, kith_span_of(missing_spellings[i])))
            return (kith_number){.style = (uint8_t)(KITH_STYLE_MISSING + i)};
    return (kith_number){.style = KITH_STYLE_WORD};
}

const char *kith_missing_spelling(uint8_t style)
{
    return missing_spellings[style - KITH_STYLE_MISSING];
}

const char *kith_cell_check(kith_span text)
{
    _Static_assert(KITH_MAX_CELL_MIB == 1, "the message states the limit");
    if (text.n_bytes > (size_t)KITH_MAX_CELL_MIB << 20)
        return "the cell is longer than 1 MiB, the limit: look for a stray quote";
    const utf8proc_uint8_t *at = (const utf8proc_uint8_t *)text.start;
    for (utf8proc_ssize_t n, n_left = (utf8proc_ssize_t)text.n_bytes; n_left > 0;
         at += n, n_left -= n) {
        utf8proc_int32_t character = *at;
        n = *at < 0x80 ? 1 : utf8proc_iterate(at, n_left, &character);
        if (n <= 0 || character == 0)
            return "the text is not UTF-8: save the file as CSV UTF-8, or name its encoding, as in "
                   "--encoding windows-1252";
    }
    return NULL;
}

size_t kith_cell_copy(const kith_cell *cell, char *out)
{
    size_t length = 0;
    for (size_t i = 0; i < cell->text.n_bytes; i++) {
        out[length++] = cell->text.start[i];
        i += cell->is_quoted && cell->text.start[i] == '"';
    }
    out[length] = '\0';
    return length;
}
