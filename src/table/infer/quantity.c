/* Units are never converted, so Kith needs no list of them: it only has to tell two apart. */
#include "base/number.h"
#include "table/infer/formats.h"

/* In bytes. Longer text beside a number is prose. */
enum { MAX_CURRENCY = 8, MAX_SUFFIX = 16 };

static bool is_digit(char c)
{
    return kith_digit(c) < 10;
}

static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static bool take_front(kith_span *text, const char *part)
{
    size_t n = strlen(part);
    if (text->n_bytes < n || memcmp(text->start, part, n) != 0)
        return false;
    *text = (kith_span){text->start + n, text->n_bytes - n};
    return true;
}

static bool take_back(kith_span *text, const char *part)
{
    size_t n = strlen(part);
    if (text->n_bytes < n || memcmp(text->start + text->n_bytes - n, part, n) != 0)
        return false;
    text->n_bytes -= n;
    return true;
}

static kith_span trim(kith_span text)
{
    static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
        while (take_front(&text, spaces[i]) || take_back(&text, spaces[i]))
            continue;
    return text;
}

/* `words` has a space before and after each. */
static bool is_listed(kith_span word, const char *words)
{
    for (const char *at = words; (at = strchr(at, ' ')) && *++at;)
        if (kith_span_equals(word, (kith_span){at, strcspn(at, " ")}))
            return true;
    return false;
}

bool kith_is_currency(kith_span text)
{
    static const char names[] =
        " AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KES KRW "
        "MXN MYR NGN NOK NZD PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR "
        "Fr. kr kr. Kč RM Rp Rp. Rs Rs. S/ S/. zł ";
    if (is_listed(text, names))
        return true;
    /* A sign may follow its country's capitals, as in R$. Most signs are U+20A0 to U+20BF. */
    while (text.n_bytes > 0 && *text.start >= 'A' && *text.start <= 'Z')
        text = (kith_span){text.start + 1, text.n_bytes - 1};
    return is_listed(text, " $ ¢ £ ¥ ฿ ＄ ￥ ") ||
           (text.n_bytes == 3 && take_front(&text, "\xe2\x82") && (uint8_t)*text.start >= 0xa0);
}

bool kith_currency_has_point(const char *currency)
{
    return is_listed(kith_span_of(currency), " $ £ ¥ ₹ ");
}

/* One word or two, such as "kg", "°C", "m/s2" or "sq. ft.". Not the end of 3+, 2nd, 5 pm or 5x7:
 * only after a space may it have other digits than a power, as l/100km has. */
static bool is_suffix(kith_span text, bool is_spaced)
{
    size_t n_spaces = 0;
    for (size_t i = 0; i < text.n_bytes; i++) {
        char c = lower(text.start[i]);
        bool is_power = (c == '2' || c == '3') && i > 0 && i + 1 == text.n_bytes &&
                        strchr("mstn^", text.start[i - 1]);
        bool is_inner = i > 0 && is_spaced && n_spaces == 0 && (is_digit(c) || c == '-');
        if (!(c >= 'a' && c <= 'z') && !(c & 0x80) && !strchr(i ? "%$/.^ " : "%$/\"'", c) &&
            !is_power && !is_inner)
            return false;
        n_spaces += c == ' ';
    }
    return text.n_bytes <= MAX_SUFFIX && n_spaces <= 1 &&
           !is_listed(text, " st nd rd th am pm AM PM ");
}

/* Takes a sign from before and after the number, and counts those that it finds. */
static void take_signs(kith_span *before, kith_span *after, unsigned *n_signs, bool *is_negative)
{
    kith_span inner = *before, rest = *after;
    bool is_minus = take_front(&inner, "(") && take_back(&rest, ")");
    if (is_minus) {
        *before = inner;
        *after = rest;
    }
    is_minus = is_minus || take_front(before, "-") || take_front(before, "\u2212") ||
               take_back(after, "-");
    *n_signs += is_minus || take_front(before, "+");
    *is_negative |= is_minus;
    *before = trim(*before);
    *after = trim(*after);
}

/* From the first digit, or its decimal point, to the last digit before anything but a mark. */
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
                             (start - 1 == text.start || lower(start[-2]) < 'a');
            return (kith_span){start - has_point, (size_t)(last - start) + has_point};
        }
    }
}

bool kith_quantity_split(kith_span text, kith_quantity *out)
{
    enum { MAX_BYTES = 80 };
    if (text.n_bytes > MAX_BYTES)
        return false;
    /* These dashes stand for no cents, and are no minus. */
    (void)(take_back(&text, "/-") || take_back(&text, ",-") || take_back(&text, ".-"));
    *out = (kith_quantity){.digits = find_digits(text)};
    const char *end = out->digits.start + out->digits.n_bytes;
    kith_span before = trim((kith_span){text.start, (size_t)(out->digits.start - text.start)});
    kith_span after = trim((kith_span){end, (size_t)(text.start + text.n_bytes - end)});

    /* A sign stands outside the unit, as in -$5 and ($5), or inside, as in $-5 and (5) kg. */
    unsigned n_signs = 0;
    take_signs(&before, &after, &n_signs, &out->is_negative);
    kith_span currency = before, suffix = after;
    bool is_inner = take_back(&currency, "(") && take_front(&suffix, ")");
    if (is_inner) {
        before = currency;
        after = suffix;
    }
    is_inner = is_inner || take_back(&before, "-") || take_back(&before, "\u2212") ||
               take_front(&after, "- ");
    out->is_negative |= is_inner;
    before = trim(before);
    after = trim(after);
    if (out->digits.n_bytes == 0 || n_signs + is_inner > 1 || before.n_bytes > MAX_CURRENCY ||
        (before.n_bytes > 0 && !kith_is_currency(before)) ||
        !is_suffix(after, after.n_bytes > 0 && after.start[-1] == ' '))
        return false;
    memcpy(mempcpy(out->unit, before.start, before.n_bytes), after.start, after.n_bytes);
    return true;
}

/* Without a final dot or, after two letters, a plural's s: "ms" is not "m". */
static size_t count_stem_bytes(const char *unit)
{
    size_t n = strlen(unit);
    n -= n > 1 && unit[n - 1] == '.';
    return n - (n > 2 && lower(unit[n - 1]) == 's' && lower(unit[n - 2]) >= 'a');
}

bool kith_units_agree(const char *a, const char *b)
{
    size_t n = count_stem_bytes(a);
    if (n != count_stem_bytes(b))
        return false;
    /* Case matters in a symbol with milli or mega, and in bits and bytes. */
    for (size_t i = 0; i < n; i++) {
        bool keeps_case = n <= 2 && lower(a[i]) == (i == 0 ? 'm' : 'b') && lower(a[n - 1]) != 'l' &&
                          lower(a[0]) != 'l';
        if (keeps_case ? a[i] != b[i] : lower(a[i]) != lower(b[i]))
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
