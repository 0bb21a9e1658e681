#include "schema/value_key.h"

#include <stdio.h>

#include "base/fold.h"
#include "base/scope.h"
#include "table/cell.h"

#define DIGITS "0123456789"

static const char *skip_sign(const char *text)
{
    return text + (*text == '+' || *text == '-');
}

bool kith_is_decimal(const char *text)
{
    text = skip_sign(text);
    size_t n_digits = strspn(text, DIGITS);
    text += n_digits;
    if (*text == '.') {
        size_t n_decimals = strspn(++text, DIGITS);
        n_digits += n_decimals;
        text += n_decimals;
    }
    if (*text == 'e' || *text == 'E') {
        text = skip_sign(text + 1);
        size_t n_exponent_digits = strspn(text, DIGITS);
        if (n_exponent_digits == 0 || n_exponent_digits > 3)
            return false;
        text += n_exponent_digits;
    }
    return n_digits > 0 && *text == '\0';
}

/* The significant digits and a power of ten. Unlike a double, that keeps long codes apart. */
static char *decimal_key(const char *text)
{
    enum { EXPONENT_BYTES = 24 };
    char *key = malloc(strlen(text) + 1 + EXPONENT_BYTES);
    if (!key)
        return NULL;
    key[0] = *text == '-' ? '-' : '+';
    size_t length = 1;
    long long exponent = 0;
    bool in_decimals = false;
    for (text = skip_sign(text); *text && *text != 'e'; text++) {
        exponent -= in_decimals;
        if (*text == '.')
            in_decimals = true;
        else if (*text != '0' || length > 1)
            key[length++] = *text;
    }
    if (*text == 'e')
        exponent += strtoll(text + 1, NULL, 10);
    for (; key[length - 1] == '0'; length--)
        exponent++;
    if (length == 1)
        memcpy(key, "0", sizeof "0");
    else
        snprintf(key + length, EXPONENT_BYTES, "e%lld", exponent);
    return key;
}

static bool has_fraction(const char *decimal)
{
    const char *point = strchr(decimal, '.');
    return point && point[1 + strspn(point + 1, "0")] != '\0';
}

char *kith_value_key(const char *text, kith_matching matching)
{
    if (matching >= KITH_MATCH_DECLARED)
        return strdup(text);
    KITH_SCOPED_BLOCK char *folded = kith_name_key(text);
    if (!folded)
        return NULL;
    size_t length = strlen(folded);
    if (length > 1 && folded[length - 1] == '.' && folded[length - 2] != '.')
        folded[length - 1] = '\0';
    if (matching == KITH_MATCH_FLAGS && kith_flag_value(folded) >= 0)
        return decimal_key(kith_flag_value(folded) ? "1" : "0");
    if (!kith_is_decimal(folded) || (matching == KITH_MATCH_CODES && has_fraction(folded)))
        return kith_steal(&folded);
    return decimal_key(folded);
}
