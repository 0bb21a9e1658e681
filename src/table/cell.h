/* What one cell holds, and how it was written. */
#ifndef KITH_TABLE_CELL_H
#define KITH_TABLE_CELL_H

#include "base/number.h"
#include "base/span.h"

#include <kith/table.h>

#include <float.h>
#include <math.h>

/* The styles of cells that are no numbers follow those of numbers. */
enum {
    KITH_STYLE_WORD = KITH_STYLE_VERBATIM + 1,
    KITH_STYLE_MISSING, /* plus the index of a usual spelling, of which "" is the first */
    KITH_STYLE_NA = KITH_STYLE_MISSING + 2,
    KITH_STYLE_GAP = UINT8_MAX, /* missing, in a spelling of its own */
};

_Static_assert((int)KITH_CELL_BYTES >= KITH_SPELLING_BYTES, "a cell's buffer takes any number");

typedef struct {
    kith_number number; /* its value is 0 unless the cell is a number */
    const char *text;   /* NULL if the value and the style spell it */
} kith_cell;

static inline bool kith_style_keeps_text(uint8_t style)
{
    return style == KITH_STYLE_VERBATIM || style == KITH_STYLE_WORD || style == KITH_STYLE_GAP;
}

static inline const char *kith_cell_text(kith_cell cell, char buffer[KITH_CELL_BYTES])
{
    return cell.text ? cell.text : kith_number_spell(cell.number, buffer);
}

static inline bool kith_is_byte(double value)
{
    return !signbit(value) && value <= UINT8_MAX && value == (uint8_t)value;
}

/* The narrowest type that holds the value and all values of `type`. */
static inline kith_type kith_type_widen(kith_type type, double value)
{
    if (type == KITH_FLOAT64 || kith_is_byte(value))
        return type;
    return fabs(value) <= FLT_MAX && value == (float)value ? KITH_FLOAT32 : KITH_FLOAT64;
}

/* The style of a text, and its value if it is a plain number. Some later byte must be no part of a
 * number. */
kith_number kith_cell_interpret(kith_span text);

const char *kith_missing_spelling(uint8_t style);

/* 1 for True and 0 for False, in any case; -1 for other text. */
int kith_flag_value(const char *text);

/* What is wrong with a text, to follow its place in a message. */
typedef struct {
    const char *text;
    kith_code code;
    kith_setting setting;
} kith_flaw;

/* What makes the text unusable as a cell, or NULL. */
const kith_flaw *kith_cell_check(kith_span text);

#endif
