/* Units are never converted, so Kith needs no list of them: it only has to tell two apart. */
#include "base/number.h"
#include "table/infer/formats.h"
#include "table/infer/text.h"

/* In bytes. Longer text beside a number is prose. */
enum { MAX_CURRENCY = 8, MAX_SUFFIX = 16 };

static bool is_digit(char c)
{
    return kith_digit(c) < 10;
}

static kith_span trim(kith_span text)
{
    static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
        while (kith_take_front(&text, spaces[i]) || kith_take_back(&text, spaces[i]))
            continue;
    return text;
}

/* A usual code, in any case. */
static bool is_currency_code(kith_span text)
{
    static const char codes[] =
        " aed ars aud bdt bgn brl cad chf clp cny cop czk dkk egp eur gbp ghs hkd huf idr ils inr "
        "isk jpy kes krw ksh kwd lkr mxn myr ngn nok npr nzd php pkr pln qar rmb ron rub sar sek "
        "sgd thb try twd tzs uah ugx usd vnd zar ";
    if (text.n_bytes != 3)
        return false;
    const char code[] = {kith_lower(text.start[0]), kith_lower(text.start[1]),
                         kith_lower(text.start[2])};
    return kith_is_listed((kith_span){code, sizeof code}, codes);
}

bool kith_is_currency(kith_span text)
{
    if (is_currency_code(text) ||
        kith_is_listed(text,
                       " Fr. kr kr. Kr Kr. Kč R RM Rp Rp. rs rs. Rs Rs. RS RS. S/ S/. Tk zł "))
        return true;
    /* A sign may follow its country's capitals, as in R$. Most signs are U+20A0 to U+20BF. */
    while (text.n_bytes > 0 && *text.start >= 'A' && *text.start <= 'Z')
        text = (kith_span){text.start + 1, text.n_bytes - 1};
    return kith_is_listed(text, " $ ¢ £ ¥ ৳ ฿ ＄ ￥ ") ||
           (text.n_bytes == 3 && kith_take_front(&text, "\xe2\x82") &&
            (uint8_t)*text.start >= 0xa0);
}

bool kith_currency_has_point(const char *currency)
{
    return kith_is_listed(kith_span_of(currency), " $ £ ¥ ₹ ");
}

/* One word or two, such as "kg", "°C", "m/s2" or "sq. ft.", or "km per hour". Not the end of 3+,
 * 2nd, 5 pm or 5x7: only after a space may it have other digits than a power, as l/100km has. */
static bool is_suffix(kith_span text, bool is_spaced)
{
    size_t n_spaces = 0;
    for (size_t i = 0; i < text.n_bytes; i++) {
        char c = kith_lower(text.start[i]);
        bool is_power = (c == '2' || c == '3') && i > 0 && i + 1 == text.n_bytes &&
                        strchr("mstn^", text.start[i - 1]);
        bool is_inner = i > 0 && is_spaced && n_spaces == 0 && (is_digit(c) || c == '-');
        if (!kith_is_letter(c) && !(c & 0x80) && !strchr(i ? "%$/.^ " : "%$/\"'", c) && !is_power &&
            !is_inner)
            return false;
        n_spaces += c == ' ';
    }
    bool is_rate = kith_span_contains(text, " per ");
    return text.n_bytes <= MAX_SUFFIX && n_spaces <= (is_rate ? 2U : 1U) &&
           !kith_is_listed(text, " st nd rd th am pm AM PM ");
}

/* Takes a sign from before and after the number, and counts those that it finds. */
static void take_signs(kith_span *before, kith_span *after, unsigned *n_signs, bool *is_negative)
{
    kith_span inner = *before, rest = *after;
    bool is_minus = kith_take_front(&inner, "(") && kith_take_back(&rest, ")");
    if (is_minus) {
        *before = inner;
        *after = rest;
    }
    is_minus = is_minus || kith_take_front(before, "-") || kith_take_front(before, "\u2212") ||
               kith_take_front(before, "\u2013") || kith_take_back(after, "-");
    *n_signs += is_minus || kith_take_front(before, "+");
    *is_negative |= is_minus;
    *before = trim(*before);
    *after = trim(*after);
}

/* The end of an exponent such as e-3 that starts at `at`; `at` itself if there is none. */
static const char *skip_exponent(const char *at, const char *end)
{
    kith_span rest = {at, (size_t)(end - at)};
    if (!kith_take_front(&rest, "e") && !kith_take_front(&rest, "E"))
        return at;
    (void)(kith_take_front(&rest, "-") || kith_take_front(&rest, "+"));
    const char *last = rest.start;
    while (last < end && is_digit(*last))
        last++;
    return last > rest.start ? last : at;
}

/* From the first digit, or its decimal point, to the last digit before anything but a mark or an
 * exponent. */
static kith_span find_digits(kith_span text)
{
    const char *start = text.start, *end = start + text.n_bytes;
    while (start < end && !is_digit(*start))
        start++;
    kith_span rest = {start, (size_t)(end - start)};
    for (const char *last = start;;) {
        if (rest.n_bytes > 0 && is_digit(*rest.start)) {
            rest = (kith_span){last = rest.start + 1, rest.n_bytes - 1};
        } else if (rest.start > last || !kith_skip_separator(&rest)) {
            bool has_point = start < end && start > text.start && start[-1] == '.' &&
                             (start - 1 == text.start || !kith_is_letter(start[-2]));
            return (kith_span){start - has_point,
                               (size_t)(skip_exponent(last, end) - start) + has_point};
        }
    }
}

/* R 120 and usd 5 are money, but R120, R-22 and rs4680 are codes. `prefix` stands before a number.
 */
static bool is_start_of_code(kith_span prefix)
{
    if (!kith_is_listed(prefix, " R rs RS ") && !(is_currency_code(prefix) && *prefix.start >= 'a'))
        return false;
    const char next = prefix.start[prefix.n_bytes];
    return next != ' ' && !(next & 0x80); /* the other spaces are beyond ASCII */
}

bool kith_quantity_split(kith_span text, kith_quantity *out)
{
    enum { MAX_BYTES = 80 };
    if (text.n_bytes > MAX_BYTES)
        return false;
    /* These dashes stand for no cents, and are no minus. */
    (void)(kith_take_back(&text, "/-") || kith_take_back(&text, ",-") ||
           kith_take_back(&text, ".-"));
    *out = (kith_quantity){.digits = find_digits(text)};
    const char *end = out->digits.start + out->digits.n_bytes;
    kith_span before = trim((kith_span){text.start, (size_t)(out->digits.start - text.start)});
    kith_span after = trim((kith_span){end, (size_t)(text.start + text.n_bytes - end)});

    /* A sign stands outside the unit, as in -$5 and ($5), or inside, as in $-5 and (5) kg. */
    unsigned n_signs = 0;
    take_signs(&before, &after, &n_signs, &out->is_negative);
    kith_span currency = before, suffix = after;
    bool is_inner = kith_take_back(&currency, "(") && kith_take_front(&suffix, ")");
    if (is_inner) {
        before = currency;
        after = suffix;
    }
    is_inner = is_inner || kith_take_back(&before, "-") || kith_take_back(&before, "\u2212") ||
               kith_take_front(&after, "- ");
    out->is_negative |= is_inner;
    before = trim(before);
    after = trim(after);
    if (out->digits.n_bytes == 0 || is_start_of_code(before) || n_signs + is_inner > 1 ||
        before.n_bytes > MAX_CURRENCY || (before.n_bytes > 0 && !kith_is_currency(before)) ||
        !is_suffix(after, after.n_bytes > 0 && after.start[-1] == ' '))
        return false;
    memcpy(kith_append(out->unit, before.start, before.n_bytes), after.start, after.n_bytes);
    return true;
}

/* Without a final dot or, after two letters, a plural's s: "ms" is not "m". */
static size_t count_stem_bytes(const char *unit)
{
    size_t n = strlen(unit);
    n -= n > 1 && unit[n - 1] == '.';
    if (n > 4 && memcmp(unit + n - 4, "ches", 4) == 0) /* inches */
        return n - 2;
    return n - (n > 2 && kith_lower(unit[n - 1]) == 's' && kith_is_letter(unit[n - 2]));
}

bool kith_units_agree(const char *a, const char *b)
{
    size_t n = count_stem_bytes(a);
    if (n != count_stem_bytes(b))
        return false;
    /* Case matters in a symbol with milli or mega, and in bits and bytes. */
    for (size_t i = 0; i < n; i++) {
        bool keeps_case = n <= 2 && kith_lower(a[i]) == (i == 0 ? 'm' : 'b') &&
                          kith_lower(a[n - 1]) != 'l' && kith_lower(a[0]) != 'l';
        if (keeps_case ? a[i] != b[i] : kith_lower(a[i]) != kith_lower(b[i]))
            return false;
    }
    return true;
}

kith_formatted_number kith_quantity_parse(kith_span text, char decimal, const char *unit)
{
    kith_formatted_number number = kith_formatted_number_parse(text, decimal);
    kith_quantity quantity;
    if (number.is_number || !kith_quantity_split(text, &quantity) ||
        (*quantity.unit && !(unit && kith_units_agree(quantity.unit, unit))))
        return number;
    number = kith_formatted_number_parse(quantity.digits, decimal);
    number.value = quantity.is_negative ? 0 - number.value : number.value;

    if (decimal == ',' && number.has_fraction && kith_currency_has_point(quantity.unit) &&
        !is_digit(*text.start) && kith_formatted_number_parse(quantity.digits, '.').is_number)
        return (kith_formatted_number){0};
    return number;
}
