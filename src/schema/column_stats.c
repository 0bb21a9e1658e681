#include "schema/column_stats.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/vocabulary.h"
#include "table/place.h"

#include <math.h>
#include <string.h>

/* More distinct words than this are neither categories to be trusted nor slips of the pen. */
enum { MANY_WORDS = 20 };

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
    bool *is_seen = kith_allocate_zeroed(max_span, sizeof *is_seen);
    if (!is_seen)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to compare ids");
    *is_serial = true;
    for (size_t row = 0; *is_serial && row < n_rows; row++) {
        size_t place = (size_t)(kith_table_number(table, row, column) - low);
        *is_serial = !is_seen[place];
        is_seen[place] = true;
    }
    free(is_seen);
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
    kith_vocabulary seen = {0};
    int32_t code = 0;
    for (size_t row = 0; *is_unique && row < count_rows(table); row++) {
        char buffer[KITH_CELL_BYTES];
        code = kith_vocabulary_add(&seen, kith_table_text(table, row, column, buffer), "");
        *is_unique = (size_t)code == row;
    }
    kith_vocabulary_free(&seen);
    return code < 0 ? kith_fail(error, KITH_ERR_MEMORY, "no memory to compare ids") : KITH_OK;
}

bool kith_column_is_free_text(const kith_table *table, size_t column)
{
    const kith_column *about = kith_column_at(table, column);
    return about->is_text && about->n_levels > MANY_WORDS &&
           2 * about->n_levels > count_rows(table) - about->n_missing;
}

static bool is_dressed_number(const char *text)
{
    return text[strspn(text, "0123456789+-.,%$ €£")] == '\0' && strpbrk(text, "0123456789") &&
           strpbrk(text, ",%$€£") && !strchr(text + 1, '-');
}

kith_status kith_column_check_text(const kith_table *table, size_t column, const char *remedy,
                                   kith_error *error)
{
    const kith_column *about = kith_column_at(table, column);
    if (kith_table_describe(table)->format == KITH_FORMAT_ARFF)
        return KITH_OK; /* the file declares it */
    size_t n_words = 0, n_dressed = 0;
    for (size_t level = 0; level < about->n_levels; level++)
        if (!kith_is_decimal(about->levels[level])) {
            n_words++;
            n_dressed += is_dressed_number(about->levels[level]);
        }
    bool has_slips = about->is_mixed && n_words <= MANY_WORDS;
    if (!has_slips && 2 * n_dressed <= n_words)
        return KITH_OK;

    size_t row = 0;
    while (about->codes[row] < 0 || !isnan(kith_table_number(table, row, column)))
        row++;
    const char *word = about->levels[about->codes[row]];
    return kith_fail(
        error, KITH_ERR_DATA,
        "%s: %s is not a plain number, in a column that seems to hold numbers; %s, or %s",
        kith_place(table, row, column).text, kith_quote(word).text,
        is_dressed_number(word)
            ? "write them like 1234.5 without units, or give --decimal for decimal commas"
            : "correct it, give it to --missing",
        remedy);
}

/* The columns of both tables that share a key. */
typedef struct {
    size_t n_from, n_to;
    size_t first_to; /* that is still free; `next` leads to the others */
} namesakes;

/* Numbers the names of a table. */
static bool add_names(const kith_table_info *table, kith_key_fn *key_of, kith_vocabulary *names,
                      int32_t *codes)
{
    for (size_t c = 0; c < table->n_columns; c++) {
        char *key = key_of(table->columns[c].name);
        codes[c] = key ? kith_vocabulary_add(names, key, "") : -1;
        free(key);
        if (codes[c] < 0)
            return false;
    }
    return true;
}

/* Pairs columns that have no partner yet. Repeats of a key pair off in order, if both tables have
 * as many and no more than `max_repeats`. */
static bool pair_by(const kith_table_info *from, const kith_table_info *to, kith_key_fn *key_of,
                    size_t max_repeats, size_t *partners)
{
    kith_vocabulary names = {0};
    int32_t *codes = kith_allocate(from->n_columns + to->n_columns, sizeof *codes);
    namesakes *groups = kith_allocate_zeroed(from->n_columns + to->n_columns, sizeof *groups);
    size_t *next = kith_allocate(to->n_columns, sizeof *next);
    bool ok = codes && groups && next && add_names(from, key_of, &names, codes) &&
              add_names(to, key_of, &names, codes + from->n_columns);
    for (size_t c = to->n_columns; ok && c-- > 0;) {
        namesakes *group = &groups[codes[from->n_columns + c]];
        next[c] = group->first_to;
        group->first_to = c;
        group->n_to++;
    }
    for (size_t c = 0; ok && c < from->n_columns; c++)
        groups[codes[c]].n_from++;
    for (size_t c = 0; ok && c < from->n_columns; c++) {
        namesakes *group = &groups[codes[c]];
        if (partners[c] < to->n_columns || group->n_to == 0)
            continue;
        if (group->n_to == group->n_from && group->n_to <= max_repeats) {
            partners[c] = group->first_to;
            group->first_to = next[group->first_to];
        } else {
            partners[c] = KITH_AMBIGUOUS_COLUMN;
        }
    }
    kith_vocabulary_free(&names);
    free(codes);
    free(groups);
    free(next);
    return ok;
}

kith_status kith_columns_pair(const kith_table *from, const kith_table *to, size_t **partners,
                              kith_error *error)
{
    const kith_table_info *a = kith_table_describe(from), *b = kith_table_describe(to);
    size_t *found = kith_allocate(a->n_columns, sizeof *found);
    for (size_t c = 0; found && c < a->n_columns; c++)
        found[c] = KITH_NO_COLUMN;
    /* Exact spellings go first, since one table may have both "T" and "t". */
    if (!found || !pair_by(a, b, strdup, SIZE_MAX, found) ||
        !pair_by(a, b, kith_name_key, 1, found)) {
        free(found);
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to match the columns of %s", b->source);
    }
    *partners = found;
    return KITH_OK;
}
