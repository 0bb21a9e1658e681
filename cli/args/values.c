/* The values of options. */
#include "args/options.h"
#include "output/allocate.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

static _Noreturn void refuse(const option_spec *option, const char *wanted, const char *text)
{
    usage_error("%s takes %s, not '%s'", option->flag, wanted, text);
}

static uint64_t parse_whole(const option_spec *option, const char *text, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value < option->least)
        refuse(option, text_of("a whole number from %zu up", option->least), text);
    if (errno == ERANGE || value > most)
        usage_error("%s %s is too large", option->flag, text);
    return value;
}

static size_t parse_count(const option_spec *option, const char *text)
{
    return (size_t)parse_whole(option, text, PTRDIFF_MAX);
}

static count_pair parse_pair(const option_spec *option, const char *text)
{
    const char *comma = strchr(text, ',');
    size_t first = parse_count(option, text_of("%.*s", (int)strcspn(text, ","), text));
    return (count_pair){first, comma ? parse_count(option, comma + 1) : first, !comma};
}

/* NaN unless it is a finite number. A share may be written as a percentage. */
static double read_real(const char *text, bool is_share)
{
    char *end;
    double value = strtod(text, &end);
    /* Dividing by 100 would round twice, and 99.9% would not be 0.999. */
    if (is_share && strcmp(end, "%") == 0)
        return read_real(text_of("%.*se-2", (int)(end - text), text), false);
    return !*end && isfinite(value) ? value : NAN;
}

static double parse_real(const option_spec *option, const char *text)
{
    double value = read_real(text, option->kind == VALUE_FRACTION || option->kind == VALUE_SHARE);
    if (option->kind == VALUE_REAL && isnan(value))
        refuse(option, "a number, such as 2.5", text);
    if (option->kind == VALUE_DISTANCE && !(value >= 0))
        refuse(option, "a number from 0 up, such as 2.5", text);
    if (option->kind == VALUE_POWER && !(value > 0))
        refuse(option, "a number above 0, such as 1.5", text);
    if (option->kind == VALUE_FRACTION && !(value > 0 && value < 1))
        refuse(option, "a number between 0 and 1, such as 0.3", text);
    if (option->kind == VALUE_SHARE && !(value > 0 && value <= 1))
        refuse(option, "a number above 0 and up to 1, such as 0.9", text);
    return value;
}

static amount parse_amount(const option_spec *option, const char *text)
{
    if (!text[strspn(text, "0123456789")])
        return (amount){.count = parse_count(option, text)};
    double share = read_real(text, true);
    if (!(share > 0 && share < 1))
        refuse(option, "a count, such as 50, or a share under 100%, such as 10% or 0.1", text);
    return (amount){.share = share};
}

/* The units are powers of 1,024, however they are spelt: 2G, 2GB, 2 GiB. A bare number is refused,
 * as it could mean any of them. */
static size_t parse_bytes(const option_spec *option, const char *text)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit && (!end[1] || strcasecmp(end + 1, "B") == 0 || strcasecmp(end + 1, "iB") == 0)) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        if (size >= 1 && size < (double)PTRDIFF_MAX)
            return (size_t)size;
    }
    refuse(option, "a size with its unit, such as 512M or 2G", text);
}

static image_size parse_image(const option_spec *option, const char *text)
{
    enum { MAX_SIDE = 1 << 15 };
    char *end;
    image_size size = {.width = strtoul(text, &end, 10)};
    if (tolower((unsigned char)*end) == 'x')
        size.height = strtoul(end + 1, &end, 10);
    if (*end || !size.width || !size.height || size.width > MAX_SIDE || size.height > MAX_SIDE)
        refuse(option, "a width and a height, such as 28x28", text);
    return size;
}

static int parse_choice(const option_spec *option, const char *text)
{
    for (int value = 0; option->choice(value); value++)
        if (strcasecmp(text, option->choice(value)) == 0)
            return value;
    refuse(option, option_choices(option).text, text);
}

static char parse_delimiter(const option_spec *option, const char *text)
{
    static const struct {
        const char *name;
        char delimiter;
    } named[] = {{"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}, {"comma", ','}, {"semicolon", ';'}};
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (strcasecmp(text, named[i].name) == 0)
            return named[i].delimiter;
    if (text[1] || !isascii(*text) || strchr("\"\r\n", *text))
        refuse(option, "one character, such as ';', or tab or space", text);
    return *text;
}

static char parse_decimal(const option_spec *option, const char *text)
{
    if (strcmp(text, ".") == 0 || strcasecmp(text, "point") == 0 || strcasecmp(text, "dot") == 0)
        return '.';
    if (strcmp(text, ",") == 0 || strcasecmp(text, "comma") == 0)
        return ',';
    refuse(option, "point or comma", text);
}

/* Drops empty items and the spaces around each. "\," is a comma within an item. */
static text_list split_list(const char *text)
{
    text_list list = {.items = allocate(strlen(text), sizeof *list.items)};
    for (char *end = allocate(strlen(text) + 1, 1); *(text += strspn(text, ", "));) {
        const char *item = list.items[list.n_items++] = end;
        for (; *text && *text != ','; text++) {
            text += text[0] == '\\' && text[1] == ',';
            *end++ = *text;
        }
        while (end > item && end[-1] == ' ')
            end--;
        *end++ = '\0';
    }
    return list;
}

static text_pair parse_text_pair(const option_spec *option, const char *text)
{
    text_list list = split_list(text);
    if (list.n_items == 0 || list.n_items > 2 || *text == ',' || text[strlen(text) - 1] == ',')
        refuse(option, "one name, or one for each of two files", text);
    return (text_pair){list.items[0], list.items[list.n_items - 1]};
}

void value_parse(const option_spec *option, const char *text, settings *asked)
{
    if (!*text)
        usage_error("the value of %s is empty", option->flag);

    void *field = (char *)asked + option->offset;
    switch (option->kind) {
    case VALUE_COUNT:
        *(size_t *)field = parse_count(option, text);
        break;
    case VALUE_PAIR:
        *(count_pair *)field = parse_pair(option, text);
        break;
    case VALUE_SEED:
        *(uint64_t *)field = parse_whole(option, text, UINT64_MAX);
        break;
    case VALUE_REAL:
    case VALUE_DISTANCE:
    case VALUE_POWER:
    case VALUE_FRACTION:
    case VALUE_SHARE:
        *(double *)field = parse_real(option, text);
        break;
    case VALUE_AMOUNT:
        *(amount *)field = parse_amount(option, text);
        break;
    case VALUE_BYTES:
        *(size_t *)field = parse_bytes(option, text);
        break;
    case VALUE_IMAGE:
        *(image_size *)field = parse_image(option, text);
        break;
    case VALUE_CHOICE:
        *(int *)field = parse_choice(option, text);
        break;
    case VALUE_DELIMITER:
        *(char *)field = parse_delimiter(option, text);
        break;
    case VALUE_DECIMAL:
        *(char *)field = parse_decimal(option, text);
        break;
    case VALUE_NAME:
        if (snprintf(field, KITH_NAME_BYTES, "%s", text) >= KITH_NAME_BYTES)
            usage_error("the value of %s must have under %d bytes", option->flag, KITH_NAME_BYTES);
        break;
    case VALUE_TEXT_PAIR:
        *(text_pair *)field = parse_text_pair(option, text);
        break;
    case VALUE_LIST:
        *(text_list *)field = split_list(text);
        break;
    case VALUE_COLUMNS:
        *(const char ***)field = allocate(2, sizeof text);
        **(const char ***)field = text;
        break;
    default:
        *(const char **)field = text;
    }
}

/* Cuts `text` at its first "-", ":" or "..", and returns what follows, or NULL. */
static char *cut_range(char *text)
{
    char *dots = strstr(text, ".."), *mark = *text ? strpbrk(text + 1, "-:") : NULL;
    char *cut = dots && (!mark || dots < mark) ? dots : mark;
    if (!cut)
        return NULL;
    *cut = '\0';
    return cut + (cut == dots ? 2 : 1);
}

static void parse_range(const option_spec *option, char *text, count_list *counts)
{
    char *last_text = cut_range(text), *step_text = last_text ? cut_range(last_text) : NULL;
    size_t first = parse_count(option, text),
           last = last_text ? parse_count(option, last_text) : first;
    size_t step = step_text ? parse_count(option, step_text) : 1;
    if (last < first)
        usage_error("%s takes ranges that go up, such as 1-9 or 1:29:2", option->flag);
    for (size_t count = first; count <= last; count += step) {
        if (counts->n_values == MAX_KS)
            usage_error("%s takes up to %d values: give the range a step, as in 1:5000:50",
                        option->flag, MAX_KS);
        counts->values[counts->n_values++] = count;
    }
}

static void add_choice(choice_set *set, int value)
{
    if (!choice_set_has(set, value))
        set->values[set->n_values++] = value;
}

void value_parse_list(const option_spec *option, const char *text, settings *asked)
{
    void *field = (char *)asked + option->list_offset;
    text_list list = split_list(text);
    if (list.n_items == 0)
        usage_error("the value of %s is empty", option->flag);
    for (size_t i = 0; i < list.n_items; i++)
        if (option->choice)
            add_choice(field, parse_choice(option, list.items[i]));
        else
            parse_range(option, text_of("%s", list.items[i]), field);
}
