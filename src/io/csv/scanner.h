/* The grammar of delimited text: where its fields, which become cells, and its rows end.
 *
 * It is RFC 4180, but that any line end will do, blanks around a cell are padding, and a quote
 * anywhere but at the start of a cell is an ordinary character. Unless a function says otherwise,
 * the text that it is given must end with a line end. */
#ifndef KITH_IO_CSV_SCANNER_H
#define KITH_IO_CSV_SCANNER_H

#include "base/bytes.h"
#include "io/source.h"
#include "table/cell.h"

typedef struct {
    const char *at, *end;
    char delimiter;
    bool has_plain_quotes;
    size_t n_lines;      /* line ends passed */
    size_t n_empty_rows; /* passed, of nothing but delimiters */
    bool is_row_ended;   /* by the last cell read */
} kith_scanner;

typedef struct {
    kith_span text; /* less quotes and padding */
    bool is_quoted; /* so that each quote in it is doubled */
} kith_field;

static inline kith_scanner kith_scan(kith_span text, char delimiter, bool has_plain_quotes)
{
    return (kith_scanner){text.start, text.start + text.n_bytes, delimiter,
                          .has_plain_quotes = has_plain_quotes};
}

static inline bool kith_is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* The line ends before `end`, which is itself a byte of the text. */
static inline size_t kith_count_lines(const char *p, const char *end)
{
    size_t n_lines = 0;
    for (; p < end; p++)
        n_lines += *p == '\n' || (*p == '\r' && p[1] != '\n');
    return n_lines;
}

static inline bool kith_is_padding(char c, char delimiter)
{
    return c == ' ' || (c == '\t' && delimiter != '\t');
}

static inline const char *kith_skip_padding(const char *p, char delimiter)
{
    while (kith_is_padding(*p, delimiter))
        p++;
    return p;
}

/* Given the end of a cell's content, moves to the next cell or row. False, without moving, if the
 * cell does not end there. */
static inline bool kith_scanner_end_field(kith_scanner *scanner, const char *content_end)
{
    const char *p = kith_skip_padding(content_end, scanner->delimiter);
    scanner->is_row_ended = kith_is_line_end(*p);
    if (scanner->is_row_ended) {
        scanner->n_lines++;
        p += 1 + (*p == '\r' && p + 1 < scanner->end && p[1] == '\n');
    } else if (*p == scanner->delimiter) {
        p++;
    } else if (scanner->delimiter != ' ' || p == content_end) {
        return false;
    }
    scanner->at = p;
    return true;
}

/* Moves past blank lines and empty rows. False if no row remains. */
bool kith_scanner_find_row(kith_scanner *scanner);

/* Reads a cell and returns NULL; or, without moving, returns what is wrong with its quotes. */
const kith_flaw *kith_scanner_read_field(kith_scanner *scanner, kith_field *out);

/* The length of the whole rows at the start of `text`, which may be cut anywhere. */
size_t kith_whole_rows_bytes(kith_span text, char delimiter, bool has_plain_quotes);

/* Shows about `block_bytes` of whole rows; nothing at the end, or if the first is over the limit.
 */
kith_status kith_peek_whole_rows(kith_source *source, size_t block_bytes, char delimiter,
                                 bool has_plain_quotes, kith_span *rows, bool *is_too_long,
                                 kith_error *error);

/* Writes the cell as a string, in at most n_bytes + 1 bytes. */
void kith_field_copy(const kith_field *field, char *out);

/* The way back: writes `prefix` and `text` as one field, in quotes if it needs them. */
void kith_field_write(const char *prefix, const char *text, kith_writer *out);

#endif
