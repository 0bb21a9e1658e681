/* Choosing the inputs. A number is known by where it lies between a few knots, a category by its
 * level, and a text by its words. */
#include <math.h>

#include "base/elementary.h"
#include "base/matrix.h"
#include "base/select.h"
#include "transform/learned/learning.h"

enum {
    MAX_BINS = 16,
    MAX_KNOTS = MAX_BINS + 3, /* with a bin for the outliers on either side */
    /* Each slot costs time in every step, and rarer levels and words teach little. */
    MAX_LEVEL_SLOTS = 2048,
    MAX_WORD_SLOTS = 4096,
    MAX_SORTED = 1 << 14, /* rows that the knots are taken from */
};

/* Between the two values of a column that has no others. A normal column rises about as much over
 * its middle two thirds. */
static const double binary_rise = 1.7;

typedef struct {
    size_t n;
    double knots[MAX_KNOTS], rises[MAX_KNOTS];
} knot_list;

/* A blend of the rank, which resists outliers, and the standard score, which keeps real gaps. */
static double initial_place(double midrank, double standard_score)
{
    return 1.732 * midrank + 0.6 * kith_asinh(standard_score);
}

/* The distinct value that has so many others before it. */
static double distinct_value(const double *sorted, size_t rank)
{
    for (; rank > 0; sorted++)
        rank -= sorted[1] != sorted[0];
    return *sorted;
}

/* A tail is a sixteenth of the distinct values. An outlier is many times farther from its start
 * than its middle is, as hardly any value of a log-normal column would be. */
kith_bulk kith_find_bulk(const double *sorted, size_t n)
{
    enum { LEAST_TAIL = 8, REACH = 32 };
    size_t last = 0, first = 0, end = n; /* the last is a rank among the distinct values */
    for (size_t i = 1; i < n; i++)
        last += sorted[i] != sorted[i - 1];
    const size_t tail = kith_max(last / 16, LEAST_TAIL);
    if (last > 2 * tail) {
        const double low = distinct_value(sorted, tail), high = distinct_value(sorted, last - tail);
        const double below = low - distinct_value(sorted, tail / 2);
        const double above = distinct_value(sorted, last - tail / 2) - high;
        while (low - sorted[first] > REACH * below)
            first++;
        while (sorted[end - 1] - high > REACH * above)
            end--;
    }
    return (kith_bulk){sorted[first], sorted[end - 1]};
}

/* All distinct values if they are few. Otherwise knots are evenly spaced in the summed roots of the
 * values' counts, so that a common value takes more than a rare one but not all. Outliers get bins
 * of their own, or they would squeeze the rest of a tail into one place. */
static knot_list find_knots(const double *sorted, size_t n, size_t n_bins)
{
    const double farthest = sqrt(MAX_SORTED); /* that a standard score could be, if all counted */
    const kith_bulk bulk = kith_find_bulk(sorted, n);
    const double unit = kith_unit_for(fmax(-bulk.low, bulk.high)), origin = bulk.low * unit;
    double mean = 0, spread_sq = 0, total = 0;
    size_t n_distinct = 0;
    for (size_t i = 0; i < n; i++)
        mean += (kith_clip(sorted[i], bulk) * unit - origin) / (double)n;
    for (size_t i = 0, first = 0; i < n; i++) {
        double deviation = kith_clip(sorted[i], bulk) * unit - origin - mean;
        spread_sq += deviation * deviation / (double)n;
        if (i + 1 == n || sorted[i + 1] != sorted[i]) {
            total += n_distinct++ ? sqrt((double)(i + 1 - first)) : 0;
            first = i + 1;
        }
    }

    knot_list list = {0};
    double passed = 0, next = 0, last_place = 0;
    for (size_t first = 0, end = 0; n_distinct > 1 && first < n; first = end) {
        const double value = sorted[first];
        while (end < n && sorted[end] == value)
            end++;
        passed += first ? sqrt((double)(end - first)) : 0;
        const double bin = passed / total * (double)n_bins;
        if (bin >= next && next < (double)n_bins)
            next = floor(bin) + 1;
        else if (n_distinct > n_bins + 1 && end < n && value != bulk.low && value != bulk.high)
            continue;
        const double score = (value * unit - origin - mean) / sqrt(spread_sq);
        const double place = initial_place((double)(first + end) / (double)(2 * n),
                                           kith_clip(score, (kith_bulk){-farthest, farthest}));
        list.rises[list.n] = !list.n ? 0 : n_distinct == 2 ? binary_rise : place - last_place;
        list.knots[list.n++] = value;
        last_place = place;
    }
    return list;
}

/* A knot must not be some row's exact value, which would stay when that row is removed. So each
 * keeps only as many bits as tell it well from its neighbours. */
static void round_knots(knot_list *list)
{
    double gap_below = DBL_MAX;
    for (size_t i = 0; i < list->n; i++) {
        const double gap_above = i + 1 < list->n ? list->knots[i + 1] - list->knots[i] : DBL_MAX;
        const int exponent = ilogb(fmin(fmin(gap_below, gap_above), DBL_MAX)) - 5;
        const double step = fmax(ldexp(1, exponent), DBL_TRUE_MIN);
        list->knots[i] = trunc(list->knots[i] / step) * step;
        gap_below = gap_above;
    }
}

static void add_knots(kith_learning *learning, kith_learned_input input, const knot_list *list,
                      size_t *n_knots)
{
    kith_learned_space *self = learning->space;
    input.n_slots = list->n;
    self->inputs[self->n_inputs++] = input;
    for (size_t i = 0; i < list->n; i++, ++*n_knots) {
        self->knots[*n_knots] = list->knots[i];
        learning->rises[*n_knots] = (float)list->rises[i];
    }
}

/* The sample always has the extremes, so that a rare value still counts. */
static size_t sort_sample(kith_learning *learning, size_t feature, const kith_column_stats *stats,
                          double *sorted)
{
    const size_t n_rows = learning->n_rows, n_sampled = kith_min(n_rows, MAX_SORTED);
    size_t n = 0;
    for (size_t i = 0; i < n_sampled; i++) {
        const size_t first = i * n_rows / n_sampled, end = (i + 1) * n_rows / n_sampled;
        const size_t row = first + kith_random_below(&learning->random, end - first);
        sorted[n] = kith_matrix_value(&learning->rows->matrix, row, feature);
        n += isnan(sorted[n]) == 0;
    }
    if (n_sampled < n_rows || n == 0) {
        sorted[n++] = stats->low;
        sorted[n++] = stats->high;
    }
    kith_sort_doubles(sorted, n);
    return n;
}

static void add_number(kith_learning *learning, size_t feature, const kith_column_stats *stats,
                       double *sorted, size_t *n_knots)
{
    const size_t n = sort_sample(learning, feature, stats, sorted);
    /* Among hundreds of columns, fine curves would cost much time and fit only noise. */
    const size_t n_features = learning->rows->matrix.n_columns;
    knot_list list = find_knots(sorted, n, n_features > 512 ? 4 : n_features > 128 ? 8 : MAX_BINS);
    size_t middle = 0;
    while (middle + 1 < list.n && list.knots[middle] < sorted[n / 2])
        middle++;
    round_knots(&list);
    if (list.n)
        add_knots(learning,
                  (kith_learned_input){KITH_INPUT_NUMBER, feature, .median = list.knots[middle]},
                  &list, n_knots);
    if (stats->n_missing > 0 && stats->n_missing < learning->n_rows)
        add_knots(learning, (kith_learned_input){KITH_INPUT_GAP, .feature = feature},
                  &(knot_list){2, {0, 1}, {0, binary_rise}}, n_knots);
}

/* Takes the slots as counts of rows, and gives the commonest codes of two or more rows a slot, in
 * that order. False if there is no memory. */
static bool assign_slots(kith_learned_input *input, size_t most)
{
    KITH_SCOPED_BLOCK uint64_t *keys = kith_allocate(input->n_codes, sizeof *keys);
    size_t n = 0;
    for (size_t code = 0; keys && code < input->n_codes; code++) {
        if (input->slots[code] > 1)
            keys[n++] = kith_key(-(float)input->slots[code], (uint32_t)code);
        input->slots[code] = -1;
    }
    if (!keys)
        return false;
    kith_sort_keys(keys, n);
    input->n_slots = kith_min(n, most);
    for (size_t slot = 0; slot < input->n_slots; slot++)
        input->slots[(uint32_t)keys[slot]] = (int32_t)slot;
    return true;
}

/* Appends an input whose slots are all 0; NULL if there is no memory. */
static kith_learned_input *add_coded(kith_learned_space *self, kith_input_kind kind, size_t feature,
                                     size_t n_codes)
{
    kith_learned_input *input = &self->inputs[self->n_inputs++];
    *input = (kith_learned_input){kind, feature, .n_terms = 1, .n_codes = n_codes};
    input->slots = kith_arena_zeroed(&self->base.memory, n_codes, sizeof *input->slots);
    return input->slots ? input : NULL;
}

static bool add_category(kith_learning *learning, size_t feature, size_t n_levels)
{
    kith_learned_input *input = add_coded(learning->space, KITH_INPUT_CATEGORY, feature, n_levels);
    for (size_t row = 0; input && row < learning->n_rows; row++)
        input->slots[(size_t)kith_matrix_value(&learning->rows->matrix, row, feature)]++;
    return input && assign_slots(input, MAX_LEVEL_SLOTS);
}

static bool add_text(kith_learning *learning, size_t feature, size_t n_words)
{
    kith_learned_input *input = add_coded(learning->space, KITH_INPUT_TEXT, feature, n_words);
    for (size_t row = 0; input && row < learning->n_rows; row++) {
        const kith_words words = kith_rows_words(learning->rows, row, feature);
        for (size_t i = 0; i < words.n; i++)
            input->slots[words.codes[i] - words.first_code]++;
        input->n_terms = kith_max(input->n_terms, kith_min(words.n, KITH_MAX_WORD_TERMS));
    }
    return input && assign_slots(input, MAX_WORD_SLOTS);
}

kith_status kith_learn_inputs(kith_learning *learning)
{
    kith_learned_space *self = learning->space;
    const kith_rows *rows = learning->rows;
    const size_t n_features = rows->matrix.n_columns;
    kith_arena *memory = &learning->memory;
    kith_column_stats *stats = kith_arena_take(memory, n_features, sizeof *stats);
    double *sorted = kith_arena_take(memory, MAX_SORTED + 2, sizeof *sorted);
    learning->rises = kith_arena_take(memory, n_features, (MAX_KNOTS + 2) * sizeof(float));
    self->knots = kith_arena_take(&self->base.memory, n_features, (MAX_KNOTS + 2) * sizeof(double));
    self->inputs = kith_arena_take(&self->base.memory, n_features, 2 * sizeof *self->inputs);
    if (memory->failed || self->base.memory.failed)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_measure_centres(&(kith_columns){.rows = &rows->matrix}, learning->job, stats));

    for (size_t c = 0, n_knots = 0; c < n_features; c++)
        if (!rows->is_category || !rows->is_category[c])
            add_number(learning, c, &stats[c], sorted, &n_knots);
    for (size_t c = 0; rows->is_category && c < n_features; c++)
        if (rows->is_category[c] && !kith_rows_count_words(rows, c) &&
            stats[c].low < stats[c].high && !add_category(learning, c, (size_t)stats[c].high + 1))
            return KITH_ERR_MEMORY;
    for (size_t c = 0; !learning->without_texts && c < n_features; c++)
        if (kith_rows_count_words(rows, c) &&
            !add_text(learning, c, kith_rows_count_words(rows, c)))
            return KITH_ERR_MEMORY;
    return KITH_OK;
}
