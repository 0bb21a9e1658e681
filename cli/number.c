/* C has no call for the shortest digits of a double, and finding them with printf and strtod takes
 * longer than finding a neighbour. So, as in Ryu (Adams, 2018), we scale the interval of reals that
 * round to the double until it holds integers, and drop digits while one remains. Ryu needs tables
 * to do that for every exponent. We do it for everyday magnitudes, where 128 bits are exact, and
 * leave the rest to libc. */
#include "number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} decimal;

static const double min_everyday = 1e-9, max_everyday = 1e15;

static uint64_t power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent /= 2, square *= square)
        if (exponent % 2)
            power *= square;
    return power;
}

static decimal shortest_everyday(double value)
{
    int binary_exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &binary_exponent) * 0x1p53);

    /* value * 10^scale has 18 or 19 digits, and is `exact` / 2^shift. */
    int scale = 17 - (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));
    int shift = 55 - binary_exponent - scale;
    __uint128_t quarter_ulp = power_of_five(scale);
    __uint128_t exact = quarter_ulp * 4 * mantissa;

    /* The integers in (low, high] read back as the value. The ends of the real interval have over
     * 17 digits in this range, so whether they belong to it never matters. Below a power of two,
     * doubles are twice as dense. */
    uint64_t low = (uint64_t)((exact - (mantissa == 1ULL << 52 ? 1 : 2) * quarter_ulp) >> shift);
    uint64_t high = (uint64_t)((exact + 2 * quarter_ulp) >> shift);

    decimal result = {(uint64_t)(exact >> shift), -scale};
    uint64_t last_dropped = 0;
    bool more_dropped = (__uint128_t)result.digits << shift != exact;
    for (; low / 10 < high / 10; low /= 10, high /= 10, result.digits /= 10) {
        more_dropped |= last_dropped != 0;
        last_dropped = result.digits % 10;
        result.exponent++;
    }
    bool rounds_up = last_dropped > 5 || (last_dropped == 5 && (more_dropped || result.digits % 2));
    if (result.digits == low || (rounds_up && result.digits < high))
        result.digits++;
    return result;
}

static decimal round_to_digits(double value, int n_digits)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.*e", n_digits - 1, value);
    decimal result = {0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at != '.')
            result.digits = 10 * result.digits + (uint64_t)(*at - '0');
    result.exponent = (int)strtol(at + 1, NULL, 10) - (n_digits - 1);
    return result;
}

static bool reads_back(decimal number, double value)
{
    char text[40];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", number.digits, number.exponent);
    return strtod(text, NULL) == value;
}

static decimal shortest_by_trial(double value)
{
    /* Any shorter form of a normal double shows as trailing zeros at DBL_DIG digits. */
    for (int n_digits = value < DBL_MIN ? 1 : DBL_DIG; n_digits < DBL_DECIMAL_DIG; n_digits++) {
        decimal number = round_to_digits(value, n_digits);
        if (reads_back(number, value))
            return number;
        number.digits++; /* a power of two has more room above it than below */
        if (reads_back(number, value))
            return number;
    }
    return round_to_digits(value, DBL_DECIMAL_DIG);
}

static decimal shortest(double value)
{
    if (value < max_everyday && value == (double)(uint64_t)value)
        return (decimal){(uint64_t)value, 0};
    if (value >= min_everyday && value < max_everyday)
        return shortest_everyday(value);
    decimal number = shortest_by_trial(value);
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    return number;
}

static void append(numeral *self, const char *text, int length)
{
    memcpy(self->text + self->length, text, (size_t)length);
    self->length += (size_t)length;
}

static void append_decimal(numeral *self, decimal number)
{
    static const char zeros[] = "000000000000000";
    numeral digits = numeral_of_count(number.digits);
    int n_digits = (int)digits.length;
    int n_whole = n_digits + number.exponent;
    if (n_whole < -3 || n_whole > 16) {
        self->length += (size_t)snprintf(
            self->text + self->length, sizeof self->text - self->length, "%c%s%.16se%+03d",
            digits.text[0], n_digits > 1 ? "." : "", digits.text + 1, n_whole - 1);
    } else if (n_whole <= 0) {
        append(self, "0.000", 2 - n_whole);
        append(self, digits.text, n_digits);
    } else if (number.exponent >= 0) {
        append(self, digits.text, n_digits);
        append(self, zeros, number.exponent);
    } else {
        append(self, digits.text, n_whole);
        append(self, ".", 1);
        append(self, digits.text + n_whole, -number.exponent);
    }
}

numeral numeral_of_double(double value)
{
    numeral self = {0};
    if (value < 0 || (value == 0 && signbit(value)))
        append(&self, "-", 1);
    if (isfinite(value))
        append_decimal(&self, shortest(fabs(value)));
    else
        append(&self, isnan(value) ? "nan" : "inf", 3);
    return self;
}

numeral numeral_of_count(uint64_t count)
{
    char digits[20];
    char *end = digits + sizeof digits, *start = end;
    do {
        *--start = (char)('0' + count % 10);
        count /= 10;
    } while (count > 0);
    numeral self = {0};
    append(&self, start, (int)(end - start));
    return self;
}

numeral numeral_with_commas(uint64_t count)
{
    numeral digits = numeral_of_count(count), self = {0};
    for (size_t i = 0; i < digits.length; i++) {
        if (i > 0 && (digits.length - i) % 3 == 0)
            append(&self, ",", 1);
        append(&self, digits.text + i, 1);
    }
    return self;
}
