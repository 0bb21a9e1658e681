#include "args/values.h"

#include "args/list.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static exit_code parse_whole(const option_spec *option, const char *text, uint64_t most,
                             uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || *value < option->least)
        return usage_error("%s takes a whole number from %zu up, not '%s'", option->flag,
                           option->least, text);
    if (errno == ERANGE || *value > most)
        return usage_error("%s %s is too large", option->flag, text);
    return SUCCESS;
}

static exit_code parse_count(const option_spec *option, const char *text, size_t *count)
{
    uint64_t value;
    exit_code code = parse_whole(option, text, PTRDIFF_MAX, &value);
    *count = (size_t)value;
    return code;
}

static exit_code parse_pair(const option_spec *option, const char *text, count_pair *pair)
{
    const char *comma = strchr(text, ',');
    char *first = or_exit(strndup(text, strcspn(text, ",")));
    exit_code code = parse_count(option, first, &pair->source);
    free(first);
    pair->is_shared = !comma;
    return code ? code : parse_count(option, comma ? comma + 1 : text, &pair->second);
}

/* A share may be written as a percentage. */
static bool read_real(const char *text, bool is_share, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (is_share && strcmp(end, "%") == 0) {
        /* Dividing by 100 would round twice, and 99.9% would not be 0.999. */
        char scaled[64];
        int length = snprintf(scaled, sizeof scaled, "%.*se-2", (int)(end - text), text);
        return (size_t)length < sizeof scaled && read_real(scaled, false, value);
    }
    return !*end && isfinite(*value);
}

static exit_code parse_real(const option_spec *option, const char *text, double *value)
{
    bool is_share = option->kind == VALUE_FRACTION || option->kind == VALUE_SHARE;
    bool is_number = read_real(text, is_share, value);
    if (option->kind == VALUE_DISTANCE && !(is_number && *value >= 0))
        return usage_error("%s takes a number from 0 up, such as 2.5, not '%s'", option->flag,
                           text);
    if (option->kind == VALUE_POWER && !(is_number && *value > 0))
        return usage_error("%s takes a number above 0, such as 1.5, not '%s'", option->flag, text);
    if (option->kind == VALUE_FRACTION && !(is_number && *value > 0 && *value < 1))
        return usage_error("%s takes a number between 0 and 1, such as 0.3, not '%s'", option->flag,
                           text);
    if (option->kind == VALUE_SHARE && !(is_number && *value > 0 && *value <= 1))
        return usage_error("%s takes a number above 0 and up to 1, such as 0.9, not '%s'",
                           option->flag, text);
    return SUCCESS;
}

static exit_code parse_amount(const option_spec *option, const char *text, amount *wanted)
{
    if (!text[strspn(text, "0123456789")])
        return parse_count(option, text, &wanted->count);
    if (read_real(text, true, &wanted->share) && wanted->share > 0 && wanted->share < 1)
        return SUCCESS;
    return usage_error(
        "%s takes a count, such as 50, or a share under 100%%, such as 10%% or 0.1, not '%s'",
        option->flag, text);
}

/* The units are powers of 1,024, however they are spelt: 2G, 2GB, 2 GiB. A bare number is refused,
 * as it could mean any of them. */
static exit_code parse_bytes(const option_spec *option, const char *text, size_t *n_bytes)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit && (!end[1] || strcasecmp(end + 1, "B") == 0 || strcasecmp(end + 1, "iB") == 0)) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        if (size >= 1 && size < (double)PTRDIFF_MAX) {
            *n_bytes = (size_t)size;
            return SUCCESS;
        }
    }
    return usage_error("%s takes a size with its unit, such as 512M or 2G, not '%s'", option->flag,
                       text);
}

static exit_code parse_image(const option_spec *option, const char *text, image_size *size)
{
    enum { MAX_SIDE = 1 << 15 };
    char *end;
    size->width = strtoul(text, &end, 10);
    if (tolower((unsigned char)*end) == 'x')
        size->height = strtoul(end + 1, &end, 10);
    if (*end || !size->width || !size->height || size->width > MAX_SIDE || size->height > MAX_SIDE)
        return usage_error("%s takes a width and a height, such as 28x28, not '%s'", option->flag,
                           text);
    return SUCCESS;
}

static exit_code parse_choice(const option_spec *option, const char *text, int *value)
{
    for (*value = 0; option->choice(*value); ++*value)
        if (strcasecmp(text, option->choice(*value)) == 0)
            return SUCCESS;
    return usage_error("%s takes %s, not '%s'", option->flag, option_choices(option).text, text);
}

static exit_code parse_delimiter(const option_spec *option, const char *text, char *delimiter)
{
    static const struct {
        const char *name;
        char delimiter;
    } named[] = {{"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}, {"comma", ','}, {"semicolon", ';'}};
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (strcasecmp(text, named[i].name) == 0) {
            *delimiter = named[i].delimiter;
            return SUCCESS;
        }
    if (text[1] || !isascii(*text) || strchr("\"\r\n", *text))
        return usage_error("%s takes one character, such as ';', or tab or space, not '%s'",
                           option->flag, text);
    *delimiter = *text;
    return SUCCESS;
}

static exit_code parse_decimal(const option_spec *option, const char *text, char *mark)
{
    if (strcmp(text, ".") == 0 || strcasecmp(text, "point") == 0 || strcasecmp(text, "dot") == 0)
        *mark = '.';
    else if (strcmp(text, ",") == 0 || strcasecmp(text, "comma") == 0)
        *mark = ',';
    else
        return usage_error("%s takes point or comma, not '%s'", option->flag, text);
    return SUCCESS;
}

exit_code value_parse(const option_spec *option, const char *text, settings *asked)
{
    if (option->kind == VALUE_NONE)
        return SUCCESS;
    if (!*text)
        return usage_error("the value of %s is empty", option->flag);

    void *field = (char *)asked + option->offset;
    switch (option->kind) {
    case VALUE_COUNT:
        return parse_count(option, text, field);
    case VALUE_PAIR:
        return parse_pair(option, text, field);
    case VALUE_SEED:
        return parse_whole(option, text, UINT64_MAX, field);
    case VALUE_DISTANCE:
    case VALUE_POWER:
    case VALUE_FRACTION:
    case VALUE_SHARE:
        return parse_real(option, text, field);
    case VALUE_AMOUNT:
        return parse_amount(option, text, field);
    case VALUE_BYTES:
        return parse_bytes(option, text, field);
    case VALUE_IMAGE:
        return parse_image(option, text, field);
    case VALUE_CHOICE:
        return parse_choice(option, text, field);
    case VALUE_DELIMITER:
        return parse_delimiter(option, text, field);
    case VALUE_DECIMAL:
        return parse_decimal(option, text, field);
    default:
        *(const char **)field = text;
        return SUCCESS;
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

static exit_code parse_range(const option_spec *option, char *text, count_list *counts)
{
    char *last_text = cut_range(text), *step_text = last_text ? cut_range(last_text) : NULL;
    size_t first, last, step = 1;
    if (parse_count(option, text, &first) ||
        parse_count(option, last_text ? last_text : text, &last) ||
        (step_text && parse_count(option, step_text, &step)))
        return BAD_USAGE;
    if (last < first)
        return usage_error("%s takes ranges that go up, such as 1-9 or 1:29:2", option->flag);
    for (size_t count = first; count <= last; count += step) {
        if (counts->n_values == MAX_KS)
            return usage_error("%s takes up to %d values: give the range a step, as in 1:5000:50",
                               option->flag, MAX_KS);
        counts->values[counts->n_values++] = count;
    }
    return SUCCESS;
}

static exit_code parse_member(const option_spec *option, const char *text, choice_set *set)
{
    int value;
    if (parse_choice(option, text, &value))
        return BAD_USAGE;
    if (!choice_set_has(set, value))
        set->values[set->n_values++] = value;
    return SUCCESS;
}

exit_code value_parse_list(const option_spec *option, const char *text, settings *asked)
{
    void *field = (char *)asked + option->list_offset;
    text_list list = list_split(text);
    exit_code code = list.n_items ? SUCCESS : usage_error("the value of %s is empty", option->flag);
    for (size_t i = 0; !code && i < list.n_items; i++)
        code = option->choice ? parse_member(option, list.items[i], field)
                              : parse_range(option, list.items[i], field);
    list_free(&list);
    return code;
}
