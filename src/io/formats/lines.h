/* A source, line by line. The reader's `n_lines` is the number of the last line given. */
#ifndef KITH_IO_FORMATS_LINES_H
#define KITH_IO_FORMATS_LINES_H

#include "io/reader.h"

/* Set `reader`, zero the rest, and free `block` at the end. */
typedef struct {
    kith_file_reader *reader;
    char *block, *at, *end;
    size_t capacity;
} kith_lines;

/* Gives the next line that is not blank and does not start with `comment`, without its indent and
 * its end; NULL after the last. The caller may change it, and has it until the next call. */
kith_status kith_lines_next(kith_lines *lines, char comment, char **out, kith_error *error);

/* Writes a problem, after the place of the last line. `column` may be KITH_WHOLE. */
KITH_PRINTF(5)
void kith_lines_explain(const kith_lines *lines, size_t column, kith_error *error, kith_cause cause,
                        const char *format, ...);

#define kith_lines_fail_because(...) (kith_lines_explain(__VA_ARGS__), KITH_ERR_DATA)
#define kith_lines_fail(lines, column, error, ...)                                                 \
    kith_lines_fail_because(lines, column, error, KITH_CAUSE(0), __VA_ARGS__)

static inline char *kith_skip_blanks(char *p)
{
    while (*p == ' ' || *p == '\t')
        p++;
    return p;
}

#endif
