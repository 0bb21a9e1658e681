#ifndef KITH_BASE_UTF8_H
#define KITH_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Decodes the first code point, and returns its length in bytes. That is 0 if there is none, or if
 * it is cut short, overlong, a surrogate or beyond U+10FFFF. */
size_t kith_utf8_decode(const char *text, size_t n_bytes, uint32_t *code_point);

/* Whether the bytes are UTF-8 and free of NULs, so that they can become a C string. */
bool kith_utf8_is_valid(const char *text, size_t n_bytes);

#endif
