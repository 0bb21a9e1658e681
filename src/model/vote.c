/* Neighbours to predictions. */
#include "model/vote.h"

#include "base/error.h"
#include "base/memory.h"
#include "model/vote_weights.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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

static kith_status check_voters(const kith_voters *voters, size_t query, size_t n_rows,
                                const kith_vote_options *options, kith_error *error)
{
    for (size_t i = 0; i < voters->n; i++) {
        int64_t row = voters->rows[i];
        if ((uint64_t)row >= n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "query %zu has the neighbour %" PRId64 ", but there are %zu rows",
                             query, row, n_rows);
        if (!(voters->weights[i] >= 0))
            return kith_fail(error, KITH_ERR_DATA,
                             "neighbour %zu of query %zu weighs %g, but weights must be 0 or more",
                             i, query, voters->weights[i]);
        double own = kith_row_weight(options, row);
        if (own < 0 || !isfinite(own))
            return kith_fail(error, KITH_ERR_DATA,
                             "row %" PRId64 " weighs %g, but must be finite and 0 or more", row,
                             own);
    }
    return KITH_OK;
}

static kith_status find_voters(const kith_neighbours *neighbours, size_t query, size_t n_rows,
                               const kith_vote_options *options, kith_voters *voters,
                               kith_error *error)
{
    size_t start = kith_neighbours_start(neighbours, query);
    size_t n_listed = kith_neighbours_start(neighbours, query + 1) - start;
    voters->n = options->k ? kith_min(options->k, n_listed) : n_listed;
    voters->total = 0;
    if (voters->n == 0)
        return KITH_OK;
    if (!kith_reserve(&voters->weights, &voters->capacity, voters->n, sizeof *voters->weights))
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu votes", voters->n);

    voters->rows = neighbours->rows + start;
    if (options->neighbour_weights) {
        memcpy(voters->weights, options->neighbour_weights + start,
               voters->n * sizeof *voters->weights);
    } else {
        const double *distances = neighbours->distances + start;
        double edge = voters->n < n_listed ? distances[voters->n]
                      : options->k         ? INFINITY
                                           : options->radius;
        kith_voters_weigh(voters, distances, edge, options->weighting);
    }
    kith_status status = check_voters(voters, query, n_rows, options, error);
    if (!status)
        kith_voters_normalise(voters, options);
    return status;
}

static kith_status check_classes(const kith_voters *voters, const int32_t *classes,
                                 size_t n_classes, kith_error *error)
{
    for (size_t i = 0; i < voters->n; i++)
        if ((size_t)classes[voters->rows[i]] >= n_classes)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "row %" PRId64 " has the class %" PRId32 ", but there are %zu classes",
                             voters->rows[i], classes[voters->rows[i]], n_classes);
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

    kith_voters voters = {0};
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        if ((status = find_voters(neighbours, query, n_rows, options, &voters, error)) ||
            (status = check_classes(&voters, classes, n_classes, error)))
            break;
        kith_lead lead = {KITH_NO_CLASS, 0};
        for (size_t i = 0; i < voters.n; i++) {
            int32_t voted = classes[voters.rows[i]];
            kith_lead_update(&lead, voted, totals[voted] += voters.weights[i], options->ties);
        }
        predicted[query] = lead.winner;
        for (size_t c = 0; probabilities && c < n_classes; c++)
            probabilities[query * n_classes + c] = voters.total > 0 ? totals[c] / voters.total : 0;
        /* Clearing only what was touched keeps the cost free of the number of classes. */
        for (size_t i = 0; i < voters.n; i++)
            totals[classes[voters.rows[i]]] = 0;
    }
    free(voters.weights);
    free(totals);
    return status;
}

static double weighted_mean(const kith_voters *voters, const double *targets, size_t stride)
{
    kith_mean mean = {0, INFINITY, -INFINITY};
    for (size_t i = 0; i < voters->n; i++)
        kith_mean_add(&mean, targets[(size_t)voters->rows[i] * stride], voters->weights[i]);
    return kith_mean_value(&mean, voters->total);
}

kith_status kith_vote_regress(const kith_neighbours *neighbours, const double *targets,
                              size_t n_rows, size_t n_outputs, const kith_vote_options *options,
                              double *predicted, kith_error *error)
{
    options = options ? options : &default_options;
    kith_status status = check_options(neighbours, options, error);
    kith_voters voters = {0};
    for (size_t query = 0; !status && query < neighbours->n_queries; query++) {
        status = find_voters(neighbours, query, n_rows, options, &voters, error);
        for (size_t output = 0; !status && output < n_outputs; output++)
            predicted[query * n_outputs + output] =
                weighted_mean(&voters, targets + output, n_outputs);
    }
    free(voters.weights);
    return status;
}

/* `totals` is 0 before and after. */
static bool has_tie(const kith_voters *voters, const int32_t *classes, double *totals)
{
    double highest = 0;
    for (size_t i = 0; i < voters->n; i++) {
        double total = totals[classes[voters->rows[i]]] += voters->weights[i];
        highest = total > highest ? total : highest;
    }
    size_t n_leaders = 0;
    for (size_t i = 0; i < voters->n; i++) {
        n_leaders += highest > 0 && totals[classes[voters->rows[i]]] == highest;
        totals[classes[voters->rows[i]]] = 0;
    }
    return n_leaders > 1;
}

kith_status kith_vote_shares(const kith_neighbours *neighbours, const kith_targets *targets,
                             size_t n_rows, const kith_vote_options *options, double *shares,
                             bool *is_tied, kith_error *error)
{
    options = options ? options : &default_options;
    const int32_t *classes = is_tied && targets ? targets->classes : NULL;
    size_t n_classes = classes ? targets->n_classes : 0;
    double *totals = kith_allocate_zeroed(n_classes, sizeof *totals);
    if (!totals)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu classes", n_classes);

    kith_status status = check_options(neighbours, options, error);
    kith_voters voters = {0};
    for (size_t query = 0; !status && query < neighbours->n_queries; query++) {
        if ((status = find_voters(neighbours, query, n_rows, options, &voters, error)) ||
            (classes && (status = check_classes(&voters, classes, n_classes, error))))
            break;
        size_t start = kith_neighbours_start(neighbours, query);
        for (size_t i = 0; start + i < kith_neighbours_start(neighbours, query + 1); i++)
            shares[start + i] =
                i < voters.n && voters.total > 0 ? voters.weights[i] / voters.total : 0;
        if (is_tied)
            is_tied[query] = classes && has_tie(&voters, classes, totals);
    }
    free(voters.weights);
    free(totals);
    return status;
}

kith_status kith_balance_classes(const int32_t *classes, size_t n_rows, size_t n_classes,
                                 double *row_weights, kith_error *error)
{
    kith_status status = kith_targets_check(
        &(kith_targets){.classes = classes, .n_classes = n_classes}, n_rows, error);
    if (status)
        return status;
    size_t *counts = kith_allocate_zeroed(n_classes, sizeof *counts), n_present = 0;
    if (!counts)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu classes", n_classes);
    for (size_t row = 0; row < n_rows; row++)
        n_present += counts[classes[row]]++ == 0;
    for (size_t row = 0; row < n_rows; row++)
        row_weights[row] = (double)n_rows / ((double)n_present * (double)counts[classes[row]]);
    free(counts);
    return KITH_OK;
}
