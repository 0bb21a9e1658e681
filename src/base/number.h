/* Decimal text to doubles and back, whatever the host's locale. */
#ifndef KITH_BASE_NUMBER_H
#define KITH_BASE_NUMBER_H

#include <kith/table.h>

#include <float.h>
#include <math.h>

/* How a cell was written. Up to KITH_STYLE_MAX_DECIMALS, it is what printf writes for its value
 * with that many decimals. */
enum {
    KITH_STYLE_MAX_DECIMALS = 22,
    KITH_STYLE_MEASUREMENT, /* a number whose spelling is not worth keeping */
    KITH_STYLE_VERBATIM,    /* a number whose spelling must be kept: 007, +1, a long id */
    KITH_STYLE_WORD,
    KITH_STYLE_MISSING,         /* plus the index of its spelling */
    KITH_STYLE_GAP = UINT8_MAX, /* missing, in a spelling of its own */
};

static inline bool kith_style_keeps_text(uint8_t style)
{
    return style == KITH_STYLE_VERBATIM || style == KITH_STYLE_WORD || style == KITH_STYLE_GAP;
}

typedef struct {
    double value;
    uint8_t style;
} kith_number;

/* Must have succeeded once before the functions below are used. */
bool kith_number_start(void);

/* Reads the finite decimal number at the start of `text`, correctly rounded, and returns its end;
 * or NULL if there is none. Some later byte must be no part of a number. */
const char *kith_number_parse(const char *text, kith_number *out);

/* For styles up to KITH_STYLE_MEASUREMENT. Returns `buffer`. */
const char *kith_number_spell(kith_number number, char buffer[KITH_CELL_BYTES]);

static inline kith_type kith_narrowest_type(double value)
{
    if (!signbit(value) && value <= UINT8_MAX && value == (uint8_t)value)
        return KITH_UINT8;
    return fabs(value) <= FLT_MAX && value == (float)value ? KITH_FLOAT32 : KITH_FLOAT64;
}

static inline unsigned kith_digit(char c)
{
    return (unsigned)(unsigned char)c - '0';
}

#endif
