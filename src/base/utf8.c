#include "base/utf8.h"

size_t kith_utf8_decode(const char *text, size_t n_bytes, uint32_t *code_point)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = n_bytes > 0 ? bytes[0] : 0;
    if (*code_point < 0x80)
        return n_bytes > 0;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > n_bytes)
        return 0;
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    *code_point = code;
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

bool kith_utf8_is_valid(const char *text, size_t n_bytes)
{
    for (size_t at = 0, length; at < n_bytes; at += length) {
        uint32_t code = (unsigned char)text[at];
        length = code < 0x80 ? 1 : kith_utf8_decode(text + at, n_bytes - at, &code);
        if (length == 0 || code == 0)
            return false;
    }
    return true;
}
