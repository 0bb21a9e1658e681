#include "schema/column_stats.h"

#include <math.h>
#include <stdio.h>

#include "base/dictionary.h"
#include "base/memory.h"
#include "schema/value_key.h"
#include "table/infer/formats.h"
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

static bool counts_up(const kith_table *table, size_t column)
{
    double first = kith_table_number(table, 0, column);
    for (size_t row = 0; row < count_rows(table); row++)
        if (kith_table_number(table, row, column) - first != (double)row)
            return false;
    return true;
}

kith_status kith_column_count_spellings(const kith_table *table, size_t column, size_t *n_spellings,
                                        kith_error *error)
{
    const kith_column *about = kith_column_at(table, column);
    *n_spellings = about->is_text ? about->n_levels : count_rows(table);
    if (about->is_text || counts_up(table, column))
        return KITH_OK;

    /* By spelling, since long ids may round to one double. */
    KITH_SCOPED(kith_dictionary_release) kith_dictionary seen = {0};
    for (size_t row = 0; row < count_rows(table); row++) {
        char buffer[KITH_CELL_BYTES];
        const char *id = kith_table_text(table, row, column, buffer);
        if (!kith_cell_is_missing(table, row, column) &&
            kith_dictionary_add(&seen, kith_span_of(id)) < 0)
            return kith_fail_memory(error, "to compare ids");
    }
    *n_spellings = seen.n_keys;
    return KITH_OK;
}

size_t kith_column_find_rounded(const kith_table *table, size_t column)
{
    /* Beyond 64 bits, digits are how a program happened to print a float. */
    for (size_t row = 0; kith_column_at(table, column)->is_rounded && row < count_rows(table);
         row++) {
        char buffer[KITH_CELL_BYTES], held[KITH_CELL_BYTES];
        const char *digits = kith_table_text(table, row, column, buffer);
        digits += strspn(digits, "+-0");
        double magnitude = fabs(kith_table_number(table, row, column));
        if (!(magnitude >= 0x1p53 && magnitude <= 0x1p64) || digits[strspn(digits, "0123456789")])
            continue;
        snprintf(held, sizeof held, "%.0f", magnitude);
        if (strcmp(digits, held) != 0)
            return row;
    }
    return KITH_WHOLE;
}

/* Such as 1,5 or $3, but not a band: 1,000+ or $5-$9. */
static bool is_formatted_number(const char *text)
{
    return text[strspn(text, "0123456789+-.,%$ €£")] == '\0' && strpbrk(text, "0123456789") &&
           strpbrk(text, ",%$€£") && !strpbrk(text + 1, "+-");
}

/* A few values that repeat are categories, even if most are numbers, as in 0, 1, 2 and 3+. A word
 * that occurs once and marks no bound is more likely a slip. */
static bool has_few_levels(const kith_table *table, size_t column)
{
    enum { MAX_LEVELS = 20, MAX_LEVELS_WITH_UNITS = 8 };
    const kith_column *about = kith_column_at(table, column);
    if (about->n_levels > MAX_LEVELS || 2 * about->n_levels > count_rows(table) - about->n_missing)
        return false;
    bool is_seen[MAX_LEVELS] = {0};
    for (size_t row = 0; row < count_rows(table); row++) {
        int32_t level = about->codes[row];
        if (level < 0 || !isnan(kith_table_number(table, row, column)))
            continue;
        const char *word = about->levels[level];
        if (about->n_levels > MAX_LEVELS_WITH_UNITS &&
            kith_column_has_other_unit(about, word, &(kith_phrase){0}))
            return false;
        if (is_seen[level] || strpbrk(word, "+<>"))
            return true;
        is_seen[level] = true;
    }
    return false;
}

/* Of a column of text. */
static size_t find_first_word(const kith_table *table, size_t column)
{
    size_t row = 0;
    while (kith_column_at(table, column)->codes[row] < 0 ||
           !isnan(kith_table_number(table, row, column)))
        row++;
    return row;
}

static bool has_two_date_formats(const kith_table *table, size_t column)
{
    char buffer[KITH_CELL_BYTES];
    return kith_column_at(table, column)->date_format &&
           kith_is_date(kith_span_of(
               kith_table_text(table, find_first_word(table, column), column, buffer)));
}

bool kith_column_has_bad_numbers(const kith_table *table, size_t column)
{
    const kith_column *about = kith_column_at(table, column);
    if (!about->is_text || about->is_declared)
        return false;
    if (has_two_date_formats(table, column))
        return true;
    if (about->unit)
        return !has_few_levels(table, column);
    /* Numbers with a unit among many without, as 1.2K is, must not pass for free text. */
    kith_quantity first, own;
    const bool may_have_unit =
        about->is_mixed && kith_column_is_free_text(table, column) &&
        kith_quantity_split(
            kith_span_of(about->levels[about->codes[find_first_word(table, column)]]), &first);
    size_t n_words = 0, n_formatted = 0;
    for (size_t level = 0; level < about->n_levels; level++) {
        kith_span text = kith_span_of(about->levels[level]);
        bool is_number =
            kith_is_decimal(text.start) ||
            (about->is_mixed &&
             kith_quantity_parse(text, table->info.decimal ? table->info.decimal : '.', NULL)
                 .is_number);
        n_words += !is_number;
        n_formatted += !is_number && (is_formatted_number(text.start) ||
                                      (may_have_unit && kith_quantity_split(text, &own) &&
                                       kith_units_agree(own.unit, first.unit)));
    }
    return 2 * n_formatted > n_words ||
           (about->is_mixed && n_words <= KITH_MANY_WORDS && !has_few_levels(table, column));
}

kith_status kith_fail_bad_numbers(const kith_table *table, size_t column, bool is_label,
                                  const kith_list *others, kith_error *error)
{
    const kith_column *about = kith_column_at(table, column);
    const size_t row = find_first_word(table, column);
    const char *word = about->levels[about->codes[row]];
    kith_cause cause = {.setting = is_label ? KITH_SETTING_TASK : KITH_SETTING_CATEGORICAL};
    kith_phrase message = kith_phrase_of(
        "%s is not a plain number, in a column that seems to hold numbers", kith_quote(word).text);
    if (about->date_format)
        message = kith_phrase_of("%s is no date like %s, as most in its column are",
                                 kith_quote(word).text, about->date_format);
    if (kith_column_has_other_unit(about, word, &message))
        cause.code = is_label ? KITH_CODE_WORD_IN_LABEL : KITH_CODE_MIXED_UNITS;
    else if (is_formatted_number(word))
        cause.code = is_label ? KITH_CODE_FORMATTED_LABEL : KITH_CODE_FORMATTED_FEATURE;
    else
        cause.code = is_label ? KITH_CODE_WORD_IN_LABEL : KITH_CODE_WORD_IN_FEATURE;
    if (others->n_items == 0)
        return kith_fail_at(error, table, row, column, cause, "%s", message.text);
    return kith_fail_at(error, table, row, column, cause,
                        "%s, and there are such cells in column%s %s too", message.text,
                        kith_plural(others->n_items), others->phrase.text);
}
