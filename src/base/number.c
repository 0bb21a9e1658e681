/* A decimal is an integer times a power of ten. Both directions are exact arithmetic for everyday
 * magnitudes, and leave the rest to libc.
 *
 * Reading: when the integer and the power are small, one exact operation and one rounding give the
 * nearest double (Clinger, "How to read floating point numbers accurately", 1990).
 *
 * Writing: finding the shortest digits with printf and strtod takes longer than finding a
 * neighbour. So, as in Ryu (Adams, 2018), we scale the interval of reals that round to the double
 * until it holds integers, and drop digits while one remains. Ryu needs tables to do that for every
 * exponent; we do it where 128 bits are exact. */
#include "base/number.h"

#include "base/span.h"
#include "base/system/c_locale.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_INTEGER_DIGITS = 19, /* that always fit 64 bits */
    MAX_EXACT_POWER = 22,    /* of ten, in a double */
    HUGE_EXPONENT = 1 << 28, /* beyond what any run of zeros in a row can make up for */
};

static const double powers_of_ten[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits / 10^power for 17 to 19 digits, as programs write them. The integer quotient has 63 or 64
 * bits, so setting the last when there is a remainder changes nothing but a false tie. */
static double divide_long(uint64_t digits, int64_t power)
{
    double power_of_two = (double)((uint64_t)1 << power);
    uint64_t fives = (uint64_t)(int64_t)(powers_of_ten[power] / power_of_two);
    int digits_shift = __builtin_clzll(digits), fives_shift = __builtin_clzll(fives);
    __uint128_t dividend = (__uint128_t)(digits << digits_shift) << 63;
    uint64_t divisor = fives << fives_shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (__uint128_t)quotient * divisor != dividend;
    return ldexp((double)quotient, fives_shift - digits_shift - 63 - (int)power);
}

static double to_double(const char *text, uint64_t digits, int64_t n_digits, int64_t exponent)
{
    if (n_digits <= MAX_INTEGER_DIGITS && llabs(exponent) <= MAX_EXACT_POWER) {
        if (digits <= (uint64_t)1 << DBL_MANT_DIG)
            return exponent < 0 ? (double)(int64_t)digits / powers_of_ten[-exponent]
                                : (double)(int64_t)digits * powers_of_ten[exponent];
        if (exponent <= 0)
            return divide_long(digits, -exponent);
    }
    const kith_host_locale host = kith_enter_c_locale();
    const double value = strtod(text, NULL);
    kith_leave_c_locale(&host);
    return value;
}

static const char *read_digits(const char *p, uint64_t *digits)
{
    uint64_t value = *digits;
    for (; kith_digit(*p) < 10; p++)
        value = value * 10 + kith_digit(*p);
    *digits = value;
    return p;
}

static const char *read_exponent(const char *text, int64_t *exponent)
{
    *exponent = 0;
    if (*text != 'e' && *text != 'E')
        return text;
    const char *p = text + 1 + (text[1] == '-' || text[1] == '+');
    if (kith_digit(*p) >= 10)
        return text;
    for (; kith_digit(*p) < 10; p++)
        if (*exponent < HUGE_EXPONENT)
            *exponent = *exponent * 10 + kith_digit(*p);
    if (text[1] == '-')
        *exponent = -*exponent;
    return p;
}

const char *kith_number_parse(const char *text, kith_number *out)
{
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    const char *point = read_digits(first, &digits);
    bool has_point = *point == '.';
    const char *last = has_point ? read_digits(point + 1, &digits) : point;
    int64_t n_whole = point - first, n_decimals = last - point - has_point;
    if (n_whole + n_decimals == 0)
        return NULL;
    int64_t exponent;
    const char *end = read_exponent(last, &exponent);

    int64_t n_digits = n_whole + n_decimals;
    if (n_digits > DBL_DIG)
        for (const char *p = first; p < last && (*p == '0' || *p == '.'); p++)
            n_digits -= *p == '0';
    double magnitude = to_double(first, digits, n_digits, exponent - n_decimals);
    out->value = *text == '-' ? -magnitude : magnitude;

    /* Up to DBL_DIG digits survive the trip through a double. */
    bool is_short = n_digits <= DBL_DIG && n_decimals <= KITH_STYLE_MAX_DECIMALS && end == last;
    bool is_like_printf = *text != '+' && (n_whole == 1 || (n_whole > 1 && *first != '0')) &&
                          has_point == (n_decimals > 0);
    if (is_short && is_like_printf)
        out->style = (uint8_t)n_decimals;
    else
        out->style = has_point && !is_short ? KITH_STYLE_MEASUREMENT : KITH_STYLE_VERBATIM;
    return isfinite(magnitude) ? end : NULL;
}

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} scientific;

static const double min_everyday = 1e-9, max_everyday = 1e15;

static uint64_t power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent /= 2, square *= square)
        if (exponent % 2)
            power *= square;
    return power;
}

static scientific shortest_everyday(double value)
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

    scientific result = {(uint64_t)(exact >> shift), -scale};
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

static scientific round_to_digits(double value, int n_digits)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.*e", n_digits - 1, value);
    scientific result = {0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (kith_digit(*at) < 10)
            result.digits = 10 * result.digits + kith_digit(*at);
    result.exponent = (int)strtol(at + 1, NULL, 10) - (n_digits - 1);
    return result;
}

static bool reads_back(scientific number, double value)
{
    char text[40];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", number.digits, number.exponent);
    return strtod(text, NULL) == value;
}

static scientific shortest_by_trial(double value)
{
    /* Any shorter form of a normal double shows as trailing zeros at DBL_DIG digits. */
    for (int n_digits = value < DBL_MIN ? 1 : DBL_DIG; n_digits < DBL_DECIMAL_DIG; n_digits++) {
        scientific number = round_to_digits(value, n_digits);
        if (reads_back(number, value))
            return number;
        number.digits++; /* a power of two has more room above it than below */
        if (reads_back(number, value))
            return number;
    }
    return round_to_digits(value, DBL_DECIMAL_DIG);
}

static scientific shortest(double value)
{
    if (value < max_everyday && value == (double)(uint64_t)value)
        return (scientific){(uint64_t)value, 0};
    if (value >= min_everyday && value < max_everyday)
        return shortest_everyday(value);
    scientific number = shortest_by_trial(value);
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    return number;
}

size_t kith_number_integer(uint64_t value, char buffer[KITH_NUMBER_BYTES])
{
    char digits[20], *end = digits + sizeof digits, *start = end;
    do {
        *--start = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    *kith_append(buffer, start, (size_t)(end - start)) = '\0';
    return (size_t)(end - start);
}

bool kith_number_parse_plain(const char *text, int64_t *out)
{
    char plain[KITH_NUMBER_BYTES];
    const bool is_negative = *text == '-';
    *out = strtoll(text, NULL, 10);
    kith_number_integer(is_negative ? -(uint64_t)*out : (uint64_t)*out, plain);
    return is_negative == (*out < 0) && strcmp(text + is_negative, plain) == 0;
}

static char *append(char *out, const char *text, int length)
{
    return kith_append(out, text, (size_t)length);
}

static char *append_number(char *out, scientific number)
{
    char digits[KITH_NUMBER_BYTES];
    int n_digits = (int)kith_number_integer(number.digits, digits);
    int n_whole = n_digits + number.exponent;
    if (n_whole < -3 || n_whole > 16)
        return out + snprintf(out, KITH_NUMBER_BYTES - 1, "%c%s%.16se%+03d", digits[0],
                              n_digits > 1 ? "." : "", digits + 1, n_whole - 1);
    if (n_whole <= 0)
        return append(append(out, "0.000", 2 - n_whole), digits, n_digits);
    if (number.exponent >= 0)
        return append(append(out, digits, n_digits), "000000000000000", number.exponent);
    out = append(append(out, digits, n_whole), ".", 1);
    return append(out, digits + n_whole, -number.exponent);
}

size_t kith_number_shortest(double value, char buffer[KITH_NUMBER_BYTES])
{
    char *out = append(buffer, "-", signbit(value) && !isnan(value));
    out = isfinite(value) ? append_number(out, shortest(fabs(value)))
                          : append(out, isnan(value) ? "nan" : "inf", 3);
    *out = '\0';
    return (size_t)(out - buffer);
}

const char *kith_number_spell(kith_number number, char buffer[KITH_SPELLING_BYTES])
{
    double magnitude = fabs(number.value);
    bool is_measurement = number.style == KITH_STYLE_MEASUREMENT;
    bool is_integer = magnitude <= 0x1p64 && magnitude == floor(magnitude);
    /* A long integer is written in full. */
    if (is_integer ? magnitude < max_everyday && (is_measurement || number.style == 0)
                   : is_measurement) {
        kith_number_shortest(number.value, buffer);
        return buffer;
    }
    const kith_host_locale host = kith_enter_c_locale();
    snprintf(buffer, KITH_SPELLING_BYTES, "%.*f", is_measurement ? 0 : number.style, number.value);
    kith_leave_c_locale(&host);
    return buffer;
}
