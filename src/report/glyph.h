/* Users' text, made safe to show. */
#ifndef KITH_REPORT_GLYPH_H
#define KITH_REPORT_GLYPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One character as it is shown. */
typedef struct {
    char bytes[8]; /* and a NUL */
    size_t n_bytes;
    uint32_t code_point; /* 0 for an escape */
} kith_glyph;

/* Takes the first character from `*text`, which is not empty. A control character, one that
 * reorders the line, or a byte that is not UTF-8 becomes an escape such as \x1b or \u009b. */
kith_glyph kith_glyph_next(const char **text);

/* Whether a spreadsheet would run this cell of a CSV file. Some later byte must end any number. */
bool kith_is_formula(const char *text, size_t n_bytes);

#endif
