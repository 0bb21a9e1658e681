#include "text.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

static bool is_control(utf8proc_int32_t code)
{
    bool sets_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return sets_direction || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

glyph text_next_glyph(const char **text, const char *end)
{
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)*text;
    utf8proc_int32_t code;
    utf8proc_ssize_t n_bytes = utf8proc_iterate(bytes, end - *text, &code);
    *text += n_bytes > 0 ? n_bytes : 1;

    glyph shown = {0};
    if (n_bytes > 0 && !is_control(code)) {
        shown.n_bytes = (size_t)n_bytes;
        shown.width = (size_t)utf8proc_charwidth(code);
        memcpy(shown.bytes, bytes, shown.n_bytes);
        return shown;
    }
    int length = n_bytes > 1 ? snprintf(shown.bytes, sizeof shown.bytes, "\\u%04x", (uint16_t)code)
                             : snprintf(shown.bytes, sizeof shown.bytes, "\\x%02x", *bytes);
    shown.n_bytes = shown.width = (size_t)length;
    return shown;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (const char *end = text + strlen(text); text < end;)
        width += text_next_glyph(&text, end).width;
    return width;
}
