#include "output/text.h"

#include <string.h>
#include <utf8proc.h>

size_t glyph_width(const kith_glyph *shown)
{
    return shown->code_point ? (size_t)utf8proc_charwidth((utf8proc_int32_t)shown->code_point)
                             : shown->n_bytes;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (const char *end = text + strlen(text); text < end;) {
        kith_glyph shown = kith_glyph_next(&text, end);
        width += glyph_width(&shown);
    }
    return width;
}
