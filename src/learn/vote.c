/* Neighbours to predictions.
 *
 * Only the ratios of a query's weights matter. Wherever a weight or a sum might overflow, all are
 * multiplied by one power of two. That is exact, so ties and means are those of the plain
 * formulas. */
#include <kith/learn.h>

#include "base/error.h"
#include "base/memory.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The neighbours that vote on one query, nearest first. */
typedef struct {
    size_t n;
    const int64_t *rows;
    double *weights; /* reused from query to query */
    size_t capacity;
    double total; /* of the weights: below 1, and 0 if no neighbour has a say */
} ballot;

static const kith_vote_options default_options;

const char *kith_weighting_name(kith_weighting weighting)
{
    static const char *const names[] = {"uniform", "distance", "linear"};
    return (unsigned)weighting < KITH_N_WEIGHTINGS ? names[weighting] : NULL;
}

const char *kith_ties_name(kith_ties ties)
{
    static const char *const names[] = {"nearest", "lowest"};
    return (unsigned)ties < KITH_N_TIE_RULES ? names[ties] : NULL;
}

static kith_status check_options(const kith_neighbours *neighbours,
                                 const kith_vote_options *options, kith_error *error)
{
    if (!kith_weighting_name(options->weighting))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no weighting", (int)options->weighting);
    if (!kith_ties_name(options->ties))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no tie rule", (int)options->ties);
    if (!neighbours->starts && options->k > neighbours->k)
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but the lists hold %zu neighbours",
                         options->k, neighbours->k);
    return KITH_OK;
}

static double row_weight(const kith_vote_options *options, int64_t row)
{
    return options->row_weights ? options->row_weights[row] : 1;
}

/* The power of two that brings `largest` below 1. */
static double shrink_factor(double largest)
{
    return ldexp(0.5, -ilogb(fmax(largest, DBL_MIN)));
}

/* Infinite for a distance of 0, and otherwise at most 1. */
static void weigh_by_distance(ballot *b, const double *distances)
{
    size_t nearest = 0;
    while (nearest < b->n && distances[nearest] == 0)
        b->weights[nearest++] = INFINITY;
    double unit = nearest < b->n ? ldexp(1, ilogb(distances[nearest])) : 1;
    for (size_t i = nearest; i < b->n; i++)
        b->weights[i] = unit / distances[i];
}

static void weigh(ballot *b, const double *distances, double edge, kith_weighting weighting)
{
    bool is_linear = weighting == KITH_WEIGHTS_LINEAR && isfinite(edge) && distances[0] < edge;
    if (weighting == KITH_WEIGHTS_DISTANCE)
        weigh_by_distance(b, distances);
    else
        for (size_t i = 0; i < b->n; i++)
            b->weights[i] = is_linear ? edge - distances[i] : 1;
}

/* Lets infinite weights silence the others, applies the rows' own weights, and makes the total
 * small enough that no weighted sum of finite values overflows. */
static void normalise(ballot *b, const kith_vote_options *options)
{
    bool has_infinite = false;
    double largest = 0, largest_row = 0;
    for (size_t i = 0; i < b->n; i++) {
        double own = row_weight(options, b->rows[i]);
        if (own == 0)
            b->weights[i] = 0;
        has_infinite |= b->weights[i] == INFINITY;
        largest = b->weights[i] > largest ? b->weights[i] : largest;
        largest_row = own > largest_row ? own : largest_row;
    }
    double factor = shrink_factor(has_infinite ? 1 : largest);
    double row_factor = shrink_factor(largest_row), share = shrink_factor((double)b->n);
    b->total = 0;
    for (size_t i = 0; i < b->n; i++) {
        double weight = has_infinite ? b->weights[i] == INFINITY : b->weights[i];
        b->weights[i] = weight * factor * (row_weight(options, b->rows[i]) * row_factor) * share;
        b->total += b->weights[i];
    }
}

static kith_status check_voters(const ballot *b, size_t query, size_t n_rows,
                                const kith_vote_options *options, kith_error *error)
{
    for (size_t i = 0; i < b->n; i++) {
        int64_t row = b->rows[i];
        if ((uint64_t)row >= n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "query %zu has the neighbour %" PRId64 ", but there are %zu rows",
                             query, row, n_rows);
        if (!(b->weights[i] >= 0))
            return kith_fail(error, KITH_ERR_DATA,
                             "neighbour %zu of query %zu weighs %g, but weights must be 0 or more",
                             i, query, b->weights[i]);
        double own = row_weight(options, row);
        if (own < 0 || !isfinite(own))
            return kith_fail(error, KITH_ERR_DATA,
                             "row %" PRId64 " weighs %g, but must be finite and 0 or more", row,
                             own);
    }
    return KITH_OK;
}

static kith_status fill_ballot(const kith_neighbours *neighbours, size_t query, size_t n_rows,
                               const kith_vote_options *options, ballot *b, kith_error *error)
{
    size_t start = kith_neighbours_start(neighbours, query);
    size_t n_listed = kith_neighbours_start(neighbours, query + 1) - start;
    b->n = options->k ? kith_min(options->k, n_listed) : n_listed;
    b->total = 0;
    if (b->n == 0)
        return KITH_OK;
    if (!kith_reserve(&b->weights, &b->capacity, b->n, sizeof *b->weights))
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu votes", b->n);

    b->rows = neighbours->rows + start;
    if (options->neighbour_weights) {
        memcpy(b->weights, options->neighbour_weights + start, b->n * sizeof *b->weights);
    } else {
        const double *distances = neighbours->distances + start;
        double edge = b->n < n_listed ? distances[b->n] : options->k ? INFINITY : options->radius;
        weigh(b, distances, edge, options->weighting);
    }
    kith_status status = check_voters(b, query, n_rows, options, error);
    if (!status)
        normalise(b, options);
    return status;
}

/* Adds the votes to `totals`, which start at 0, and returns the winner.
 *
 * Dropping the farthest neighbour until one class leads ends at the longest prefix with a sole
 * leader. Totals only grow, so that is the last class to have raised the highest total. */
static int32_t count_votes(const ballot *b, const int32_t *classes, kith_ties ties, double *totals)
{
    int32_t winner = KITH_NO_CLASS;
    double highest = 0;
    for (size_t i = 0; i < b->n; i++) {
        int32_t candidate = classes[b->rows[i]];
        double total = totals[candidate] += b->weights[i];
        if (total > highest ||
            (ties == KITH_TIES_LOWEST && total == highest && candidate < winner)) {
            winner = candidate;
            highest = total;
        }
    }
    return winner;
}

static kith_status check_classes(const ballot *b, const int32_t *classes, size_t n_classes,
                                 kith_error *error)
{
    for (size_t i = 0; i < b->n; i++)
        if ((size_t)classes[b->rows[i]] >= n_classes)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "row %" PRId64 " has the class %" PRId32 ", but there are %zu classes",
                             b->rows[i], classes[b->rows[i]], n_classes);
    return KITH_OK;
}

kith_status kith_vote_classify(const kith_neighbours *neighbours, const int32_t *classes,
                               size_t n_rows, size_t n_classes, const kith_vote_options *options,
                               int32_t *predicted, double *probabilities, kith_error *error)
{
    options = options ? options : &default_options;
    kith_status status = check_options(neighbours, options, error);
    if (status)
        return status;
    double *totals = kith_allocate_zeroed(n_classes, sizeof *totals);
    if (!totals)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu classes", n_classes);

    ballot b = {0};
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        if ((status = fill_ballot(neighbours, query, n_rows, options, &b, error)) ||
            (status = check_classes(&b, classes, n_classes, error)))
            break;
        predicted[query] = count_votes(&b, classes, options->ties, totals);
        for (size_t c = 0; probabilities && c < n_classes; c++)
            probabilities[query * n_classes + c] = b.total > 0 ? totals[c] / b.total : 0;
        /* Clearing only what was touched keeps the cost free of the number of classes. */
        for (size_t i = 0; i < b.n; i++)
            totals[classes[b.rows[i]]] = 0;
    }
    free(b.weights);
    free(totals);
    return status;
}

static double weighted_mean(const ballot *b, const double *targets, size_t stride)
{
    if (b->total == 0)
        return NAN;
    double sum = 0, low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < b->n; i++) {
        if (b->weights[i] == 0)
            continue;
        double target = targets[(size_t)b->rows[i] * stride];
        sum += b->weights[i] * target;
        low = target < low ? target : low;
        high = target > high ? target : high;
    }
    /* Rounding must not carry a mean outside its values: three times 0.1 gives 0.1. */
    double mean = sum / b->total;
    return mean < low ? low : mean > high ? high : mean;
}

kith_status kith_vote_regress(const kith_neighbours *neighbours, const double *targets,
                              size_t n_rows, size_t n_outputs, const kith_vote_options *options,
                              double *predicted, kith_error *error)
{
    options = options ? options : &default_options;
    kith_status status = check_options(neighbours, options, error);
    ballot b = {0};
    for (size_t query = 0; !status && query < neighbours->n_queries; query++) {
        status = fill_ballot(neighbours, query, n_rows, options, &b, error);
        for (size_t output = 0; !status && output < n_outputs; output++)
            predicted[query * n_outputs + output] = weighted_mean(&b, targets + output, n_outputs);
    }
    free(b.weights);
    return status;
}
