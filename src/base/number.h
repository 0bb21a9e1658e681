/* Decimal text to doubles and back, whatever the host's locale. */
#ifndef KITH_BASE_NUMBER_H
#define KITH_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a number was written. Up to KITH_STYLE_MAX_DECIMALS, it is what printf writes for its value
 * with that many decimals. */
enum {
    KITH_STYLE_MAX_DECIMALS = 22,
    KITH_STYLE_MEASUREMENT, /* its spelling is not worth keeping */
    KITH_STYLE_VERBATIM,    /* its spelling must be kept: 007, +1, a long id */
};

typedef struct {
    double value;
    uint8_t style;
} kith_number;

static inline unsigned kith_digit(char c)
{
    return (unsigned)(unsigned char)c - '0';
}

/* Reads the finite decimal number at the start of `text`, correctly rounded, and returns its end;
 * or NULL if there is none. Some later byte must be no part of a number. */
const char *kith_number_parse(const char *text, kith_number *out);

/* False unless all of the text is an int64 as printf writes it, and so not 007, +1 or -0. */
bool kith_number_parse_plain(const char *text, int64_t *out);

enum { KITH_NUMBER_BYTES = 32 };

/* These write a string, and return its length. */

/* The fewest digits that read back as `value`; of several such, the nearest. Magnitudes under 1e-4
 * or from 1e16 get an exponent. Also "nan", "inf" and "-inf". */
size_t kith_number_shortest(double value, char buffer[KITH_NUMBER_BYTES]);

size_t kith_number_integer(uint64_t value, char buffer[KITH_NUMBER_BYTES]);

enum { KITH_SPELLING_BYTES = 48 };

/* For styles up to KITH_STYLE_MEASUREMENT. Returns `buffer`. */
const char *kith_number_spell(kith_number number, char buffer[KITH_SPELLING_BYTES]);

#endif
