/* The rules of a vote, for one k or for many at once. */
#ifndef KITH_MODEL_VOTE_WEIGHTS_H
#define KITH_MODEL_VOTE_WEIGHTS_H

#include <math.h>

#include "model/ties/tie.h"

/* The neighbours that vote on one query, nearest first. The last are the tallies of any tie. Starts
 * zeroed, and is reused from query to query. */
typedef struct {
    size_t n;
    const int64_t *rows;
    const double *distances;
    double *weights;
    double total; /* of the weights: below 1, and 0 if no neighbour has any weight */
    kith_tie tie;
    kith_arena memory;
} kith_voters;

/* Takes the first k, or all if k is 0. False if there is no memory. */
bool kith_voters_find(kith_voters *voters, const kith_neighbourhood *near, size_t k,
                      const kith_targets *targets);
void kith_voters_release(kith_voters *voters);

/* Sets the weights. `edge` is where linear weights reach 0, or infinite if there is no such place.
 */
void kith_voters_weigh(kith_voters *voters, const double *distances, double edge,
                       kith_weighting weighting);

/* Lets infinite weights override the others, applies the rows' own weights and their parts of the
 * places, and makes the total small enough that no weighted sum of finite values overflows. */
void kith_voters_normalise(kith_voters *voters, const kith_vote_options *options);

/* The weights of both steps above, sooner, for distances that rise and no tie. Leaves the total
 * undefined. */
void kith_voters_weigh_sorted(kith_voters *voters, const double *distances, double edge,
                              kith_weighting weighting, const kith_vote_options *options);

static inline double kith_row_weight(const kith_vote_options *options, int64_t row)
{
    return options->row_weights ? options->row_weights[row] : 1;
}

/* Starts as {KITH_NO_CLASS, 0}. */
typedef struct {
    int32_t winner;
    double highest;
} kith_lead;

/* Takes note of a class's new total. Votes come nearest first.
 *
 * Dropping the farthest neighbour until one class leads ends at the longest prefix with a sole
 * leader. Totals only grow, so that is the last class to have raised the highest total. */
static inline void kith_lead_update(kith_lead *lead, int32_t voted, double total, kith_ties ties)
{
    if (total > lead->highest ||
        (ties == KITH_TIES_LOWEST && total == lead->highest && voted < lead->winner))
        *lead = (kith_lead){voted, total};
}

/* Adds the weights to the classes' totals, which are 0 before. */
kith_lead kith_voters_count(const kith_voters *voters, const int32_t *classes, kith_ties ties,
                            double *totals);

/* The weighted mean of one of the rows' `n_outputs` targets. A tie's is that of its tally. */
double kith_voters_mean(const kith_voters *voters, const double *targets, size_t n_outputs);

/* Starts as {0, INFINITY, -INFINITY}. */
typedef struct {
    double sum, low, high;
} kith_mean;

static inline void kith_mean_add(kith_mean *mean, double target, double weight)
{
    if (weight == 0)
        return;
    mean->sum += weight * target;
    mean->low = target < mean->low ? target : mean->low;
    mean->high = target > mean->high ? target : mean->high;
}

/* Rounding must not carry a mean outside its values: three times 0.1 gives 0.1. */
static inline double kith_mean_value(const kith_mean *mean, double total_weight)
{
    if (total_weight == 0)
        return NAN;
    double value = mean->sum / total_weight;
    return value < mean->low ? mean->low : value > mean->high ? mean->high : value;
}

#endif
