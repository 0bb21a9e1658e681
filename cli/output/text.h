/* Users' text, made safe to show. */
#ifndef KITH_CLI_TEXT_H
#define KITH_CLI_TEXT_H

#include <stddef.h>

/* One character as it is shown. */
typedef struct {
    char bytes[8];
    size_t n_bytes;
    size_t width; /* in terminal columns */
} glyph;

/* Takes the first character from `*text`, which ends at `end`. A control character, one that
 * reorders the line, or a byte that is not UTF-8 becomes an escape such as \x1b or \u009b. */
glyph text_next_glyph(const char **text, const char *end);

/* The terminal columns that all the glyphs of `text` take. */
size_t text_width(const char *text);

#endif
