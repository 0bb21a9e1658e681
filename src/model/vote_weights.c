/* Only the ratios of a query's weights matter. Wherever a weight or a sum might overflow, all are
 * multiplied by one power of two. That is exact, so ties and means are those of the plain
 * formulas. */
#include "model/vote_weights.h"

#include <float.h>
#include <math.h>

/* The power of two that brings `largest` below 1. */
static double shrink_factor(double largest)
{
    return ldexp(0.5, -ilogb(fmax(largest, DBL_MIN)));
}

/* Infinite for a distance of 0, and otherwise at most 1. */
static void weigh_by_distance(kith_voters *voters, const double *distances)
{
    size_t nearest = 0;
    while (nearest < voters->n && distances[nearest] == 0)
        voters->weights[nearest++] = INFINITY;
    double unit = nearest < voters->n ? ldexp(1, ilogb(distances[nearest])) : 1;
    for (size_t i = nearest; i < voters->n; i++)
        voters->weights[i] = unit / distances[i];
}

static bool is_linear(kith_weighting weighting, const double *distances, double edge)
{
    return weighting == KITH_WEIGHTS_LINEAR && isfinite(edge) && distances[0] < edge;
}

void kith_voters_weigh(kith_voters *voters, const double *distances, double edge,
                       kith_weighting weighting)
{
    bool slopes = is_linear(weighting, distances, edge);
    if (weighting == KITH_WEIGHTS_DISTANCE)
        weigh_by_distance(voters, distances);
    else
        for (size_t i = 0; i < voters->n; i++)
            voters->weights[i] = slopes ? edge - distances[i] : 1;
}

void kith_voters_weigh_sorted(kith_voters *voters, const double *restrict distances, double edge,
                              kith_weighting weighting, const kith_vote_options *options)
{
    if (options->row_weights || !is_linear(weighting, distances, edge)) {
        kith_voters_weigh(voters, distances, edge, weighting);
        kith_voters_normalise(voters, options);
        return;
    }
    /* The first weight is the largest, and none is infinite, so one pass does. */
    double factor = shrink_factor(edge - distances[0]);
    double row_factor = shrink_factor(1), share = shrink_factor((double)voters->n);
    double *restrict weights = voters->weights;
    for (size_t i = 0, n = voters->n; i < n; i++)
        weights[i] = (edge - distances[i]) * factor * row_factor * share;
}

void kith_voters_normalise(kith_voters *voters, const kith_vote_options *options)
{
    bool has_infinite = false;
    double largest = 0, largest_row = 0;
    for (size_t i = 0; i < voters->n; i++) {
        double own = kith_row_weight(options, voters->rows[i]);
        if (own == 0)
            voters->weights[i] = 0;
        has_infinite |= voters->weights[i] == INFINITY;
        largest = voters->weights[i] > largest ? voters->weights[i] : largest;
        largest_row = own > largest_row ? own : largest_row;
    }
    double factor = shrink_factor(has_infinite ? 1 : largest);
    double row_factor = shrink_factor(largest_row), share = shrink_factor((double)voters->n);
    voters->total = 0;
    for (size_t i = 0; i < voters->n; i++) {
        double weight = has_infinite ? voters->weights[i] == INFINITY : voters->weights[i];
        voters->weights[i] =
            weight * factor * (kith_row_weight(options, voters->rows[i]) * row_factor) * share;
        voters->total += voters->weights[i];
    }
}
