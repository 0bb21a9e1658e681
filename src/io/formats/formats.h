/* What the formats share: lines for ARFF and LIBSVM, and binary arrays for IDX and NPY. */
#ifndef KITH_IO_FORMATS_FORMATS_H
#define KITH_IO_FORMATS_FORMATS_H

#include "io/csv/scanner.h"
#include "io/reader.h"

/* Set `reader`, whose `n_lines` is the number of the last line given, and zero the rest. */
typedef struct {
    kith_file_reader *reader;
    char *block, *at, *end;
    size_t capacity;
} kith_lines;

/* Gives the next line that is not blank and does not start with `comment`, without its indent and
 * its end; NULL after the last. The caller may change it, and has it until the next call. */
kith_status kith_lines_next(kith_lines *lines, char comment, char **out, kith_error *error);
void kith_lines_release(kith_lines *lines);

/* Each fails on the reader's last line. `column` may be KITH_WHOLE. */
#define kith_line_fail_because(error, reader, column, cause, ...)                                  \
    kith_fail_on_line(error, (reader)->table, (reader)->n_lines, column, cause, ": " __VA_ARGS__)
#define kith_line_fail(error, reader, column, ...)                                                 \
    kith_line_fail_because(error, reader, column, KITH_CAUSE(0), __VA_ARGS__)

static inline char *kith_skip_blanks(char *p)
{
    return p + (kith_skip_padding(p, ' ') - p);
}

/* Reads a part of a header, which the file must hold in full. */
kith_status kith_array_read_header(kith_file_reader *reader, size_t n_bytes, void *out,
                                   kith_error *error);

/* Ends the first step, once the reader's array is described. The second reads the table's n_rows,
 * and after the last the file must end. */
kith_status kith_array_start(kith_file_reader *reader, kith_error *error);

static inline uint64_t kith_load_unsigned(const uint8_t *bytes, size_t n_bytes, bool is_big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < n_bytes; i++)
        bits = bits << 8 | bytes[is_big_endian ? i : n_bytes - 1 - i];
    return bits;
}

#endif
