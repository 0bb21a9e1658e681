/* Only the ratios of a query's weights matter. Wherever a weight or a sum might overflow, all are
 * multiplied by one power of two. That is exact, so ties and means are those of the plain
 * formulas. */
#include "model/vote_weights.h"

#include <float.h>
#include <math.h>

#include "base/elementary.h"

bool kith_voters_find(kith_voters *voters, const kith_neighbourhood *near, size_t k,
                      const kith_targets *targets)
{
    const kith_tie *tie = &voters->tie;
    voters->n = 0;
    voters->total = 0;
    if (!kith_tie_find(&voters->tie, near, k, targets))
        return false;
    const size_t n = tie->n_nearer + tie->n_tallies;
    voters->memory.n_taken = 0;
    voters->weights = kith_arena_take(&voters->memory, n, sizeof *voters->weights);
    int64_t *rows = kith_arena_take(&voters->memory, n, sizeof *rows);
    double *distances = kith_arena_take(&voters->memory, n, sizeof *distances);
    for (size_t i = 0; rows && distances && i < n; i++) {
        rows[i] = i < tie->n_nearer ? near->rows[i] : tie->tallies[i - tie->n_nearer].row;
        distances[i] = near->distances ? near->distances[i < tie->n_nearer ? i : tie->n_nearer] : 0;
    }
    voters->rows = rows;
    voters->distances = distances;
    voters->n = voters->memory.failed ? 0 : n;
    return !voters->memory.failed;
}

void kith_voters_release(kith_voters *voters)
{
    kith_tie_release(&voters->tie);
    kith_arena_release(&voters->memory);
}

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
    else if (weighting == KITH_WEIGHTS_EXPONENTIAL)
        for (size_t i = 0; i < voters->n; i++)
            voters->weights[i] = kith_exp(distances[0] - distances[i]);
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

/* How many places a voter has, times the rows of the tie. Whole numbers keep an even vote even. */
static double places_of(const kith_tie *tie, size_t voter)
{
    if (voter < tie->n_nearer)
        return (double)tie->n_rows;
    return (double)tie->tallies[voter - tie->n_nearer].n_rows * (double)tie->n_places;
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
    const kith_tie *tie = &voters->tie;
    double place = tie->n_places ? shrink_factor((double)tie->n_rows * (double)tie->n_places) : 0;
    voters->total = 0;
    for (size_t i = 0; i < voters->n; i++) {
        double weight = has_infinite ? voters->weights[i] == INFINITY : voters->weights[i];
        voters->weights[i] =
            weight * factor * (kith_row_weight(options, voters->rows[i]) * row_factor) * share;
        if (tie->n_places)
            voters->weights[i] *= places_of(tie, i) * place;
        voters->total += voters->weights[i];
    }
}

kith_lead kith_voters_count(const kith_voters *voters, const int32_t *classes, kith_ties ties,
                            double *totals)
{
    kith_lead lead = {KITH_NO_CLASS, 0};
    for (size_t i = 0; i < voters->tie.n_nearer; i++) {
        int32_t voted = classes[voters->rows[i]];
        kith_lead_update(&lead, voted, totals[voted] += voters->weights[i], ties);
    }
    /* A tie has no order, so it is dropped as a whole: among equal totals, the class that had more
     * before it wins, then the one that led before it, and then the lowest. */
    const int32_t earlier = lead.winner;
    double lead_before = lead.highest;
    for (size_t i = voters->tie.n_nearer; i < voters->n; i++) {
        int32_t voted = classes[voters->rows[i]];
        double before = totals[voted], total = totals[voted] += voters->weights[i];
        bool is_preferred = before != lead_before ? before > lead_before
                                                  : voted == earlier || (lead.winner != earlier &&
                                                                         voted < lead.winner);
        if (total > lead.highest || (total == lead.highest && is_preferred)) {
            lead = (kith_lead){voted, total};
            lead_before = before;
        }
    }
    return lead;
}

double kith_voters_mean(const kith_voters *voters, const double *targets, size_t n_outputs)
{
    kith_mean mean = {0, INFINITY, -INFINITY};
    for (size_t i = 0; i < voters->tie.n_nearer; i++)
        kith_mean_add(&mean, targets[(size_t)voters->rows[i] * n_outputs], voters->weights[i]);
    if (voters->tie.n_tallies)
        kith_mean_add(&mean, kith_tally_mean(voters->tie.tallies), voters->weights[voters->n - 1]);
    return kith_mean_value(&mean, voters->total);
}
