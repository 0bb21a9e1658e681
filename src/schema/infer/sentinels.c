/* Sentinels: numbers such as -200 or 9999 that stand for a gap. One shows itself as a column's
 * lowest or highest value, far from all the others. A real outlier is far too, so it must also
 * recur in other columns, or be written with nines. The top of a price list is neither rare nor
 * wrong, so a positive one must show more. It is then a gap in every column in which it stands
 * apart, or would. */
#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "schema/column_stats.h"
#include "schema/infer/inference.h"
#include "table/place.h"

/* Distances from a column's other values, in units of their range. */
static const double apart_ranges = 0.1, far_ranges = 1, very_far_ranges = 2;
static const double remote_ranges = 5, beyond_any_list_ranges = 50;

enum {
    MIN_POSITIVE = 99,      /* lower ones are counts */
    MAX_LONE_NEGATIVE = -9, /* higher ones may end a scale, as -1 does beside 0 and 1 */
    MAX_FEW_VALUES = 12,    /* as on a scale of answers, or in a list of sizes */
    MAX_SENTINELS = 16,     /* each costs a pass over the columns */
    MAX_BYTE_COLUMNS = 256, /* a table with more holds pixels, whose bytes are all values */
};

/* The lowest two distinct values, or with the signs turned the highest two. */
typedef struct {
    double first, second;
    size_t n_first;
} column_end;

typedef struct {
    size_t column, n_filled;
    column_end low, high;
    size_t n_distinct; /* counted only if an end stands apart */
} column_ends;

static void add_value(column_end *end, double value)
{
    if (value < end->first)
        *end = (column_end){value, end->first, 1};
    else if (value == end->first)
        end->n_first++;
    else if (value < end->second)
        end->second = value;
}

static bool has_outlying_end(const column_ends *ends)
{
    const double range = -ends->high.second - ends->low.second;
    return range >= 0 && fmax(ends->low.second - ends->low.first,
                              ends->high.second - ends->high.first) > apart_ranges * range;
}

static void measure(const kith_table *table, column_ends *ends, size_t n_columns)
{
    for (size_t i = 0; i < table->n_chunks; i++)
        for (size_t row = 0; row < table->chunks[i]->n_rows; row++)
            for (column_ends *own = ends; own < ends + n_columns; own++) {
                double value = kith_chunk_number(table->chunks[i], row, own->column);
                own->n_filled += isnan(value) ? 0U : 1U;
                add_value(&own->low, value);
                add_value(&own->high, -value);
            }
    for (column_ends *own = ends; own < ends + n_columns; own++)
        own->n_distinct =
            has_outlying_end(own) ? kith_column_count_distinct(table, own->column) : 0;
}

static bool ends_in(double value, const char *digits)
{
    char text[KITH_NUMBER_BYTES];
    const size_t length = kith_number_shortest(value, text), n = strlen(digits);
    return length > n && strcmp(text + length - n, digits) == 0;
}

/* Plans, sizes and prices go up in growing steps: 1, 7, 30, 365, or 4.99, 19.99, 99.99. */
static bool is_like_list(const column_ends *ends, double low, double high)
{
    return (ends->n_distinct <= MAX_FEW_VALUES && high - low > 2 * (double)ends->n_distinct) ||
           (ends_in(low, "9") && ends_in(high, "99"));
}

/* A number, beside a column's other values. */
typedef struct {
    size_t n_cells;  /* that hold it, if it is at an end */
    double distance; /* in units of their range; 0 among them, or if they are all equal */
    bool is_apart, is_far, is_very_far;
} standing;

static standing find_standing(const column_ends *ends, double value)
{
    const bool is_low = value == ends->low.first, is_high = value == -ends->high.first;
    const double low = is_low ? ends->low.second : ends->low.first;
    const double high = -(is_high ? ends->high.second : ends->high.first);
    standing out = {.n_cells = is_low ? ends->low.n_first : is_high ? ends->high.n_first : 0};
    if (!(low < high))
        return out;
    out.distance = fmax(0, fmax(low - value, value - high) / (high - low));
    const bool is_lone_negative = value < 0 && low >= 0;
    out.is_apart = out.distance > apart_ranges || is_lone_negative;
    if (value > 0 && out.is_apart && out.distance < beyond_any_list_ranges &&
        is_like_list(ends, low, high))
        return out;
    out.is_very_far =
        out.distance > very_far_ranges || (is_lone_negative && value <= MAX_LONE_NEGATIVE);
    if (value < 0 && value > MAX_LONE_NEGATIVE)
        out.is_far = out.is_very_far || (is_lone_negative && out.distance > apart_ranges &&
                                         ends->n_distinct > MAX_FEW_VALUES);
    else
        out.is_far = out.is_very_far || out.distance > far_ranges;
    return out;
}

/* Such as -99, 999, 9998 or -999.9, but not 99, which is as often an age or a percentage. */
static bool is_nines(double value)
{
    char text[KITH_NUMBER_BYTES];
    size_t length = kith_number_shortest(value, text);
    return length >= 3 && strspn(text, "-9.") + (text[length - 1] == '8') == length &&
           fabs(value) >= MIN_POSITIVE;
}

static bool is_candidate(const column_ends *ends, double value)
{
    return (value < 0 || value >= MIN_POSITIVE) && find_standing(ends, value).is_far;
}

static bool is_sentinel(const column_ends *ends, size_t n_columns, double value)
{
    size_t n_far = 0, n_apart = 0, n_ordinary = 0;
    bool is_very_far = false, is_remote = false;
    for (const column_ends *own = ends; own < ends + n_columns; own++) {
        standing at = find_standing(own, value);
        bool recurs = at.n_cells > 1;
        n_far += recurs && at.is_far;
        n_apart += recurs && at.is_apart;
        n_ordinary += at.n_cells > 0 && !at.is_apart && at.distance > 0;
        is_remote |= recurs && at.is_far && at.distance > remote_ranges;
        is_very_far |= at.is_very_far &&
                       (value < 0 ? at.n_cells > 0 : recurs && 2 * at.n_cells < own->n_filled);
    }
    /* A value at which most columns simply end is the limit of a scale. */
    if (n_ordinary > n_apart)
        return false;
    if (is_very_far && is_nines(value))
        return true;
    if (value < 0)
        return n_far > 0 && n_apart > 1;
    return n_far > 1 && (is_remote || is_nines(value) || value == MIN_POSITIVE);
}

/* Gives the value to the columns that have no sentinel yet, or only one that they do not hold. */
static void assign(kith_schema *schema, const column_ends *ends, size_t n_columns, double value,
                   kith_diagnostics *diagnostics)
{
    kith_list holders = {0};
    size_t n_cells = 0;
    for (const column_ends *own = ends; own < ends + n_columns; own++) {
        double *sentinel = &schema->sentinels[own->column];
        standing at = find_standing(own, value);
        if (!at.is_apart ||
            !(isnan(*sentinel) || at.n_cells > find_standing(own, *sentinel).n_cells))
            continue;
        *sentinel = value;
        n_cells += at.n_cells;
        if (at.n_cells > 0)
            kith_list_add(&holders, kith_column_phrase(schema->head, own->column));
    }
    char text[KITH_NUMBER_BYTES];
    kith_number_shortest(value, text);
    if (n_cells > 0)
        kith_diagnose(diagnostics, KITH_WARNING,
                      KITH_CAUSE(KITH_CODE_SENTINELS, .setting = KITH_SETTING_SENTINELS),
                      "%s: %s is far from all other values, so it is taken for a gap, in %zu "
                      "cell%s of column%s %s",
                      kith_schema_source(schema), text, n_cells, kith_plural(n_cells),
                      kith_plural(holders.n_items), holders.phrase.text);
}

static size_t list_columns(const kith_schema *schema, const kith_table *table, column_ends *ends)
{
    const column_end none = {INFINITY, INFINITY, 0};
    size_t n_columns = 0;
    for (size_t c = 0; c < table->info.n_columns; c++) {
        const kith_column *about = &table->columns[c];
        bool is_amount = schema->roles[c] == KITH_ROLE_NUMBER ||
                         (schema->roles[c] == KITH_ROLE_LABEL && schema->task == KITH_REGRESS);
        bool is_pixel = about->type == KITH_UINT8 && table->info.n_columns > MAX_BYTE_COLUMNS;
        if (is_amount && !is_pixel && !about->is_measurement && !about->is_text &&
            !about->date_format)
            ends[n_columns++] = (column_ends){c, .low = none, .high = none};
    }
    return n_columns;
}

kith_status kith_sentinels_find(kith_schema *schema, const kith_table *table,
                                kith_diagnostics *diagnostics, kith_error *error)
{
    if (!table->chunks || table->info.n_rows < KITH_ROWS_TO_JUDGE || schema->coordinates)
        return KITH_OK;
    KITH_SCOPED_BLOCK column_ends *ends = kith_allocate(table->info.n_columns, sizeof *ends);
    if (!ends)
        return kith_fail_memory(error, "to look for gaps");
    const size_t n_columns = list_columns(schema, table, ends);
    measure(table, ends, n_columns);

    double tried[MAX_SENTINELS];
    for (size_t i = 0, n_tried = 0; i < 2 * n_columns && n_tried < MAX_SENTINELS; i++) {
        const column_ends *own = &ends[i / 2];
        const column_end *end = i % 2 ? &own->high : &own->low;
        const double value = i % 2 ? -end->first : end->first;
        bool is_new = is_candidate(own, value) && (end->n_first > 1 || is_nines(value));
        for (size_t j = 0; j < n_tried; j++)
            is_new &= tried[j] != value;
        if (!is_new || !is_sentinel(ends, n_columns, tried[n_tried++] = value))
            continue;
        if (!kith_schema_reserve_sentinels(schema))
            return kith_fail_memory(error, "to look for gaps");
        assign(schema, ends, n_columns, value, diagnostics);
    }
    return KITH_OK;
}
