/* A decimal is an integer times a power of ten. When both are small, one exact operation and one
 * rounding give the nearest double (Clinger, "How to read floating point numbers accurately",
 * 1990). The rest is left to strtod_l. */
#include "base/number.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_INTEGER_DIGITS = 19, /* that always fit 64 bits */
    MAX_EXACT_POWER = 22,    /* of ten, in a double */
    HUGE_EXPONENT = 1 << 28, /* beyond what any run of zeros in a row can make up for */
};

static const double powers_of_ten[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static locale_t c_locale;

static void make_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

bool kith_number_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
    return c_locale != (locale_t)0;
}

/* digits / 10^power for 17 to 19 digits, as programs write them. The integer quotient has 63 or 64
 * bits, so setting the last when there is a remainder changes nothing but a false tie. */
static double divide_long(uint64_t digits, long power)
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

static double to_double(const char *text, uint64_t digits, long n_digits, long exponent)
{
    if (n_digits <= MAX_INTEGER_DIGITS && labs(exponent) <= MAX_EXACT_POWER) {
        if (digits <= (uint64_t)1 << DBL_MANT_DIG)
            return exponent < 0 ? (double)(int64_t)digits / powers_of_ten[-exponent]
                                : (double)(int64_t)digits * powers_of_ten[exponent];
        if (exponent <= 0)
            return divide_long(digits, -exponent);
    }
    return strtod_l(text, NULL, c_locale);
}

static const char *read_digits(const char *p, uint64_t *digits)
{
    uint64_t value = *digits;
    for (; kith_digit(*p) < 10; p++)
        value = value * 10 + kith_digit(*p);
    *digits = value;
    return p;
}

static const char *read_exponent(const char *text, long *exponent)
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
    long n_whole = point - first, n_decimals = last - point - has_point;
    if (n_whole + n_decimals == 0)
        return NULL;
    long exponent;
    const char *end = read_exponent(last, &exponent);

    long n_digits = n_whole + n_decimals;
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

const char *kith_number_spell(kith_number number, char buffer[KITH_CELL_BYTES])
{
    locale_t host_locale = uselocale(c_locale);
    if (number.style <= KITH_STYLE_MAX_DECIMALS) {
        snprintf(buffer, KITH_CELL_BYTES, "%.*f", number.style, number.value);
    } else if (fabs(number.value) <= 0x1p64 && number.value == floor(number.value)) {
        snprintf(buffer, KITH_CELL_BYTES, "%.0f", number.value);
    } else {
        for (int n_digits = DBL_DIG; n_digits <= DBL_DECIMAL_DIG; n_digits++) {
            snprintf(buffer, KITH_CELL_BYTES, "%.*g", n_digits, number.value);
            if (strtod(buffer, NULL) == number.value)
                break;
        }
    }
    uselocale(host_locale);
    return buffer;
}
