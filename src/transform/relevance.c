/* How much a column says about the target: a one-way analysis of variance over its levels, which
 * are its categories or its quantile bins. Classes count as one-hot vectors, whose variance is the
 * Gini impurity. The share is adjusted as R² is, or any column with many levels would win.
 *
 * Zeros are never visited. Their level is whatever the other levels leave over. */
#include <math.h>

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/select.h"
#include "transform/transform.h"

/* In a longer column, the bins' edges come from a sample of this size. */
enum { N_BINS = 8, N_SAMPLED = 2048 };

/* A column that seems useless alone may still break ties. */
static const double least_share = 1e-4;

/* A row's target is a vector with one amount in one slot: 1 in its class's, or its centred value
 * in slot 0. */
typedef struct {
    const kith_rows *rows;
    const kith_columns *columns;
    const kith_column_stats *stats;
    double *weights;
    size_t n_slots;
    double *amounts, *totals; /* of each row, and of each slot */
    double totals_sq, variance_sum;
} analysis;

static size_t slot_of(const analysis *a, size_t row)
{
    return a->rows->targets.classes ? (size_t)a->rows->targets.classes[row] : 0;
}

/* Writes the highest value of each bin but the last. A value that spans two edges gets a bin of its
 * own, so that it cannot swallow a rare value below it. */
static void find_edges(const kith_entries *column, double mean, double edges[N_BINS - 1])
{
    size_t n_rows = column->n + column->n_zeros, n_sampled = kith_min(n_rows, N_SAMPLED);
    double sorted[N_SAMPLED];
    size_t n = kith_divide_up(column->n * n_sampled, n_rows), n_negative = 0;
    kith_random random = {0};
    for (size_t i = 0; i < n; i++) {
        double value = column->values[n < column->n ? kith_random_below(&random, column->n) : i];
        sorted[i] = isnan(value) ? mean : value;
        n_negative += sorted[i] < 0;
    }
    kith_sort_doubles(sorted, n);

    size_t n_zeros = n_sampled - n;
    double previous = NAN;
    for (size_t bin = 1; bin < N_BINS; bin++) {
        size_t rank = kith_divide_up(bin * n_sampled, N_BINS) - 1;
        double edge = rank < n_negative             ? sorted[rank]
                      : rank < n_negative + n_zeros ? 0
                                                    : sorted[rank - n_zeros];
        edges[bin - 1] = edge == previous ? nextafter(edge, -INFINITY) : edge;
        previous = edge;
    }
}

static size_t bin_of(double value, const double edges[N_BINS - 1])
{
    size_t bin = 0;
    for (size_t i = 0; i < N_BINS - 1; i++)
        bin += value > edges[i];
    return bin;
}

/* This and the next write each entry's level, with 0 for that of the zeros, and return a number
 * above them all. */
static size_t level_numbers(const kith_entries *column, double mean, size_t *levels)
{
    double edges[N_BINS - 1];
    find_edges(column, mean, edges);
    size_t zero_bin = bin_of(0, edges);
    for (size_t i = 0; i < column->n; i++) {
        double value = isnan(column->values[i]) ? mean : column->values[i];
        levels[i] = (bin_of(value, edges) + N_BINS - zero_bin) % N_BINS;
    }
    return N_BINS;
}

static size_t level_categories(const kith_entries *column, size_t *levels, kith_arena *scratch)
{
    KITH_SCOPED(kith_dictionary_release) kith_dictionary codes = {0};
    for (size_t i = 0; i < column->n; i++) {
        int32_t code = kith_dictionary_add(
            &codes, (kith_span){(const char *)&column->values[i], sizeof(double)});
        scratch->failed |= code < 0;
        levels[i] = (size_t)code + 1;
    }
    return codes.n_keys + 1;
}

/* By how much the squared length of `base`, which may be NULL for 0, grows if these rows' targets
 * are taken from it. `sums` is all 0 before and after. */
static double growth_sq(const analysis *a, const size_t *rows, size_t n, const double *base,
                        double *sums)
{
    for (size_t i = 0; i < n; i++)
        sums[slot_of(a, rows[i])] += a->amounts[rows[i]];
    double growth = 0;
    for (size_t i = 0; i < n; i++) {
        size_t slot = slot_of(a, rows[i]);
        growth += sums[slot] * (sums[slot] - (base ? 2 * base[slot] : 0));
        sums[slot] = 0;
    }
    return growth;
}

static double explained_share(const analysis *a, const kith_entries *column, const size_t *levels,
                              size_t n_levels, double *sums, kith_arena *scratch)
{
    size_t *starts = kith_arena_zeroed(scratch, n_levels + 1, sizeof *starts);
    size_t *rows = kith_arena_take(scratch, column->n, sizeof *rows); /* by level */
    if (scratch->failed)
        return 0;
    for (size_t i = 0; i < column->n; i++)
        starts[levels[i]]++;
    for (size_t level = 0; level < n_levels; level++)
        starts[level + 1] += starts[level];
    for (size_t i = column->n; i-- > 0;)
        rows[--starts[levels[i]]] = column->rows[i];

    size_t n_rows = column->n + column->n_zeros, n_used = 0;
    double explained = -a->totals_sq / (double)n_rows;
    for (size_t level = 0; level < n_levels; level++) {
        size_t n = starts[level + 1] - starts[level] + (level == 0 ? column->n_zeros : 0);
        if (n == 0)
            continue;
        double length_sq = level ? growth_sq(a, rows + starts[level], n, NULL, sums)
                                 : a->totals_sq + growth_sq(a, rows + starts[1],
                                                            column->n - starts[1], a->totals, sums);
        explained += length_sq / (double)n;
        n_used++;
    }
    if (n_used == n_rows)
        return 0;
    return 1 - (1 - explained / a->variance_sum) * (double)(n_rows - 1) / (double)(n_rows - n_used);
}

static bool weigh_columns(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const analysis *a = context;
    double *sums = kith_arena_zeroed(scratch, a->n_slots, sizeof *sums);
    size_t n_taken = scratch->n_taken;
    for (size_t c = first; c < end && !scratch->failed; c++) {
        if (a->weights[c] == 0)
            continue;
        scratch->n_taken = n_taken;
        kith_entries column = kith_columns_read(a->columns, c, scratch);
        size_t *levels = kith_arena_take(scratch, column.n, sizeof *levels);
        if (scratch->failed)
            break;
        size_t n_levels = a->rows->is_category && a->rows->is_category[c]
                              ? level_categories(&column, levels, scratch)
                              : level_numbers(&column, a->stats[c].mean, levels);
        double share = explained_share(a, &column, levels, n_levels, sums, scratch);
        a->weights[c] *= sqrt(fmax(share, least_share));
    }
    return !scratch->failed;
}

static void total_targets(analysis *a)
{
    size_t n_rows = a->rows->matrix.n_rows;
    const double *values = a->rows->targets.values;
    double largest = 0, mean = 0, amounts_sq = 0;
    for (size_t row = 0; values && row < n_rows; row++)
        largest = fmax(largest, fabs(values[row]));
    double unit = kith_unit_for(largest);
    for (size_t row = 0; values && row < n_rows; row++)
        mean += (values[row] * unit - values[0] * unit) / (double)n_rows;
    for (size_t row = 0; row < n_rows; row++) {
        a->amounts[row] = values ? values[row] * unit - values[0] * unit - mean : 1;
        a->totals[slot_of(a, row)] += a->amounts[row];
        amounts_sq += a->amounts[row] * a->amounts[row];
    }
    for (size_t slot = 0; slot < a->n_slots; slot++)
        a->totals_sq += a->totals[slot] * a->totals[slot];
    a->variance_sum = amounts_sq - a->totals_sq / (double)n_rows;
}

kith_status kith_weigh_by_relevance(const kith_fitting *fitting, kith_job *job, double *weights)
{
    const kith_rows *rows = fitting->rows;
    size_t n_rows = rows->matrix.n_rows, n_columns = rows->matrix.n_columns;
    size_t n_slots = rows->targets.classes ? rows->targets.n_classes : 1;
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    analysis a = {rows, &fitting->columns, fitting->stats, weights, .n_slots = n_slots};
    a.amounts = kith_arena_take(&memory, n_rows, sizeof(double));
    a.totals = kith_arena_zeroed(&memory, n_slots, sizeof(double));
    if (memory.failed)
        return KITH_ERR_MEMORY;
    total_targets(&a);
    if (!(a.variance_sum > 0)) /* a constant target favours no column */
        return KITH_OK;
    return kith_parallel_ranges(job, n_columns, n_columns / 64 + 1, 10 * (double)n_rows,
                                weigh_columns, &a);
}
