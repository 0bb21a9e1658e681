#include "report/glyph.h"

#include "base/number.h"
#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

static bool is_control(uint32_t code)
{
    bool sets_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return sets_direction || code < 0x20 || (code >= 0x7f && code < 0xa0);
}

kith_glyph kith_glyph_next(const char **text)
{
    const char *start = *text;
    uint32_t code;
    size_t n_bytes = kith_utf8_decode(start, strnlen(start, 4), &code);
    *text += n_bytes > 0 ? n_bytes : 1;

    kith_glyph shown = {0};
    if (n_bytes > 0 && !is_control(code)) {
        shown.n_bytes = n_bytes;
        shown.code_point = code;
        memcpy(shown.bytes, start, n_bytes);
        return shown;
    }
    int length = n_bytes > 1
                     ? snprintf(shown.bytes, sizeof shown.bytes, "\\u%04x", (uint16_t)code)
                     : snprintf(shown.bytes, sizeof shown.bytes, "\\x%02x", (uint8_t)*start);
    shown.n_bytes = (size_t)length;
    return shown;
}

/* A signed number, such as the class -1, is no formula. */
bool kith_is_formula(const char *text, size_t n_bytes)
{
    const char *end = text + n_bytes;
    while (text < end && strchr(" \t\r\n", *text))
        text++;
    kith_number number;
    return text < end && strchr("=@+-", *text) && kith_number_parse(text, &number) != end;
}
