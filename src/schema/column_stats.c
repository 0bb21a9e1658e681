#include "schema/column_stats.h"

#include <math.h>

#include "base/dictionary.h"
#include "base/memory.h"
#include "schema/value_key.h"
#include "table/place.h"

static size_t count_rows(const kith_table *table)
{
    return kith_table_describe(table)->n_rows;
}

bool kith_cell_is_missing(const kith_table *table, size_t row, size_t column)
{
    const kith_column *about = kith_column_at(table, column);
    if (about->n_missing == 0)
        return false;
    return about->is_text ? about->codes[row] < 0 : isnan(kith_table_number(table, row, column));
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Letters beyond ASCII count as lower case. */
static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || (c & 0x80);
}

/* Whether a word goes on from at[-1] to at[0]. Capitals start one in "userId" and "IDNumber". */
static bool continues_word(const char *at)
{
    if (is_lower(at[0]))
        return is_lower(at[-1]) || is_upper(at[-1]);
    return is_upper(at[0]) && is_upper(at[-1]) && !is_lower(at[1]);
}

bool kith_name_has_word(const char *name, const char *word)
{
    for (const char *at = name; at && *at; at++) {
        size_t n = 0;
        while (word[n] && (at[n] | 0x20) == word[n] && (n == 0 || continues_word(at + n)))
            n++;
        if (!word[n] && (at == name || !continues_word(at)) && !continues_word(at + n))
            return true;
    }
    return false;
}

static bool counts_up(const kith_table *table, size_t column)
{
    double first = kith_table_number(table, 0, column);
    for (size_t row = 1; row < count_rows(table); row++)
        if (kith_table_number(table, row, column) - first != (double)row)
            return false;
    return first == floor(first);
}

/* Serial numbers are distinct integers that fill at least half of their range. A measurement would
 * repeat: n draws from `span` values make about n * n / (2 * span) equal pairs, so we ask that ten
 * are to be expected, where none is seen. */
kith_status kith_column_is_serial(const kith_table *table, size_t column, bool *is_serial,
                                  kith_error *error)
{
    *is_serial = false;
    size_t n_rows = count_rows(table), max_span = kith_min(2 * n_rows, n_rows * n_rows / 20);
    double first = kith_table_number(table, 0, column), low = first, high = first;
    for (size_t row = 0; row < n_rows; row++) {
        double value = kith_table_number(table, row, column);
        low = value < low ? value : low;
        high = value > high ? value : high;
        if (value != floor(value) || high - low >= (double)max_span || (row && value == first))
            return KITH_OK;
    }
    KITH_SCOPED_BLOCK bool *is_seen = kith_allocate_zeroed(max_span, sizeof *is_seen);
    if (!is_seen)
        return kith_fail_memory(error, "to compare ids");
    *is_serial = true;
    for (size_t row = 0; *is_serial && row < n_rows; row++) {
        size_t place = (size_t)(kith_table_number(table, row, column) - low);
        *is_serial = !is_seen[place];
        is_seen[place] = true;
    }
    return KITH_OK;
}

bool kith_column_is_integral(const kith_table *table, size_t column)
{
    if (kith_column_at(table, column)->is_text)
        return false;
    for (size_t row = 0; row < count_rows(table); row++) {
        double value = kith_table_number(table, row, column);
        if (value > floor(value))
            return false;
    }
    return true;
}

size_t kith_column_count_distinct(const kith_table *table, size_t column)
{
    double seen[KITH_DISTINCT_LIMIT];
    size_t n_seen = 0;
    for (size_t row = 0; row < count_rows(table) && n_seen < KITH_DISTINCT_LIMIT; row++) {
        double value = kith_table_number(table, row, column);
        size_t i = 0;
        while (i < n_seen && seen[i] != value)
            i++;
        if (i == n_seen && !isnan(value))
            seen[n_seen++] = value;
    }
    return n_seen;
}

kith_status kith_column_is_unique(const kith_table *table, size_t column, bool *is_unique,
                                  kith_error *error)
{
    const kith_column *about = kith_column_at(table, column);
    *is_unique = about->is_text ? about->n_levels == count_rows(table) : about->n_missing == 0;
    if (!*is_unique || about->is_text || counts_up(table, column))
        return KITH_OK;

    /* By spelling, since long ids may round to one double. */
    KITH_SCOPED(kith_dictionary_release) kith_dictionary seen = {0};
    for (size_t row = 0; *is_unique && row < count_rows(table); row++) {
        char buffer[KITH_CELL_BYTES];
        const char *id = kith_table_text(table, row, column, buffer);
        if (kith_dictionary_add(&seen, kith_span_of(id)) < 0)
            return kith_fail_memory(error, "to compare ids");
        *is_unique = seen.n_keys > row;
    }
    return KITH_OK;
}

/* Such as 1,5 or $3. */
static bool is_formatted_number(const char *text)
{
    return text[strspn(text, "0123456789+-.,%$ €£")] == '\0' && strpbrk(text, "0123456789") &&
           strpbrk(text, ",%$€£") && !strchr(text + 1, '-');
}

kith_status kith_column_check_text(const kith_table *table, size_t column, bool is_label,
                                   kith_error *error)
{
    const kith_column *about = kith_column_at(table, column);
    if (about->is_declared)
        return KITH_OK;
    size_t n_words = 0, n_formatted = 0;
    for (size_t level = 0; level < about->n_levels; level++)
        if (!kith_is_decimal(about->levels[level])) {
            n_words++;
            n_formatted += is_formatted_number(about->levels[level]);
        }
    bool has_typos = about->is_mixed && n_words <= KITH_MANY_WORDS;
    if (!has_typos && 2 * n_formatted <= n_words)
        return KITH_OK;

    size_t row = 0;
    while (about->codes[row] < 0 || !isnan(kith_table_number(table, row, column)))
        row++;
    const char *word = about->levels[about->codes[row]];
    kith_cause cause = kith_cause_at(table, row, column);
    cause.setting = is_label ? KITH_SETTING_TASK : KITH_SETTING_CATEGORICAL;
    if (is_formatted_number(word))
        cause.code = is_label ? KITH_CODE_FORMATTED_LABEL : KITH_CODE_FORMATTED_FEATURE;
    else
        cause.code = is_label ? KITH_CODE_WORD_IN_LABEL : KITH_CODE_WORD_IN_FEATURE;
    return kith_fail_because(error, KITH_ERR_DATA, cause,
                             "%s: %s is not a plain number, in a column that seems to hold numbers",
                             kith_place(table, row, column).text, kith_quote(word).text);
}

kith_status kith_fail_free_text(const kith_table *table, const kith_list *columns,
                                kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA,
                     "%s has no features but free text (column %s), which needs vectorising first: "
                     "Kith's examples/spam.py shows how in Python, with TF-IDF",
                     kith_table_describe(table)->source, columns->phrase.text);
}
