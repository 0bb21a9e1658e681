/* The text is rewritten as a plain number, which kith_number_parse then rounds. */
#include "table/infer/formats.h"

#include "base/number.h"
#include "table/infer/text.h"

enum { MAX_BYTES = 64, GROUP_DIGITS = 3 };

static size_t move_digits(kith_span *text, char **out)
{
    size_t n = 0;
    for (; n < text->n_bytes && kith_digit(text->start[n]) < 10; n++)
        *(*out)++ = text->start[n];
    *text = (kith_span){text->start + n, text->n_bytes - n};
    return n;
}

const char *kith_skip_separator(kith_span *text)
{
    /* Three of the spaces are no-break, narrow no-break and thin. Apostrophes are Swiss. */
    static const char *const separators[] = {",",      ".",      " ", "\u00a0",
                                             "\u202f", "\u2009", "'", "\u2019"};
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++)
        if (kith_take_front(text, separators[i]))
            return separators[i];
    return NULL;
}

kith_formatted_number kith_formatted_number_parse(kith_span text, char decimal)
{
    const kith_formatted_number none = {0};
    text = kith_span_trim(text);
    if (text.n_bytes >= MAX_BYTES)
        return none;
    char plain[MAX_BYTES], *out = plain;
    if (kith_take_front(&text, "-") || kith_take_front(&text, "\u2212"))
        *out++ = '-';
    else
        kith_take_front(&text, "+");

    const char *first = out;
    size_t n_leading = move_digits(&text, &out);
    bool may_group = n_leading > 0 && n_leading <= GROUP_DIGITS && *first != '0' &&
                     text.n_bytes > GROUP_DIGITS && *text.start != decimal;
    const char *separator = may_group ? kith_skip_separator(&text) : NULL;
    for (bool has_group = separator; has_group;) {
        size_t n_digits = move_digits(&text, &out);
        has_group = kith_take_front(&text, separator);
        /* In India, all groups but the last have two digits: 12,34,567. */
        if (n_digits != GROUP_DIGITS &&
            !(n_digits == 2 && has_group && *separator == ',' && n_leading <= 2))
            return none;
    }
    bool has_fraction = kith_take_front(&text, (char[]){decimal, '\0'});
    if (has_fraction) {
        *out++ = '.';
        if (move_digits(&text, &out) == 0 && decimal == ',')
            return none;
    }
    if (text.n_bytes > 0 && *text.start != 'e' && *text.start != 'E')
        return none;
    out = kith_append(out, text.start, text.n_bytes);
    *out = '\0';

    kith_number number;
    if (kith_number_parse(plain, &number) != out)
        return none;
    return (kith_formatted_number){true, separator != NULL, has_fraction, number.value};
}
