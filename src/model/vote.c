/* Neighbours to predictions. */
#include "model/vote.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "model/vote_weights.h"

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

/* One call's votes, a query at a time. */
typedef struct {
    const kith_neighbours *lists;
    size_t n_rows;
    const int32_t *classes; /* or NULL */
    size_t n_classes;
    kith_vote_options options;
    kith_voters voters;
    double *totals; /* of each class */
} voting;

static kith_status start_voting(voting *self, const kith_vote_options *options, kith_error *error)
{
    self->options = options ? *options : (kith_vote_options){0};
    options = &self->options;
    if (!kith_weighting_name(options->weighting))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no weighting", (int)options->weighting);
    if (!kith_ties_name(options->ties))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no tie rule", (int)options->ties);
    if (!self->lists->starts && options->k > self->lists->k)
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but the lists hold %zu neighbours",
                         options->k, self->lists->k);
    self->totals = kith_allocate_zeroed(self->n_classes, sizeof *self->totals);
    return self->totals ? KITH_OK : kith_fail_memory(error, "for %zu classes", self->n_classes);
}

static void end_voting(voting *self)
{
    free(self->voters.weights);
    free(self->totals);
}

static kith_status check_voters(const voting *self, size_t query, kith_error *error)
{
    const kith_voters *voters = &self->voters;
    for (size_t i = 0; i < voters->n; i++) {
        int64_t row = voters->rows[i];
        if ((uint64_t)row >= self->n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "query %zu has the neighbour %" PRId64 ", but there are %zu rows",
                             query, row, self->n_rows);
        if (self->classes && (size_t)self->classes[row] >= self->n_classes)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "row %" PRId64 " has the class %" PRId32 ", but there are %zu classes",
                             row, self->classes[row], self->n_classes);
        if (!(voters->weights[i] >= 0))
            return kith_fail(error, KITH_ERR_DATA,
                             "neighbour %zu of query %zu weighs %g, but weights must be 0 or more",
                             i, query, voters->weights[i]);
        double own = kith_row_weight(&self->options, row);
        if (own < 0 || !isfinite(own))
            return kith_fail(error, KITH_ERR_DATA,
                             "row %" PRId64 " weighs %g, but must be finite and 0 or more", row,
                             own);
    }
    return KITH_OK;
}

/* Weighs one query's voters and, given classes, adds up their totals. */
static kith_status find_voters(voting *self, size_t query, kith_lead *lead, kith_error *error)
{
    kith_voters *voters = &self->voters;
    const kith_vote_options *options = &self->options;
    /* Clearing only what was touched keeps the cost free of the number of classes. */
    for (size_t i = 0; self->classes && i < voters->n; i++)
        self->totals[self->classes[voters->rows[i]]] = 0;
    *lead = (kith_lead){KITH_NO_CLASS, 0};

    size_t start = kith_neighbours_start(self->lists, query);
    size_t n_listed = kith_neighbours_start(self->lists, query + 1) - start;
    voters->n = options->k ? kith_min(options->k, n_listed) : n_listed;
    voters->total = 0;
    if (voters->n == 0)
        return KITH_OK;
    if (!kith_reserve(&voters->weights, &voters->capacity, voters->n, sizeof *voters->weights))
        return kith_fail_memory(error, "for %zu votes", voters->n);

    voters->rows = self->lists->rows + start;
    if (options->neighbour_weights) {
        memcpy(voters->weights, options->neighbour_weights + start,
               voters->n * sizeof *voters->weights);
    } else {
        const double *distances = self->lists->distances + start;
        double edge = voters->n < n_listed ? distances[voters->n]
                      : options->k         ? INFINITY
                                           : options->radius;
        kith_voters_weigh(voters, distances, edge, options->weighting);
    }
    KITH_TRY(check_voters(self, query, error));
    kith_voters_normalise(voters, options);
    for (size_t i = 0; self->classes && i < voters->n; i++) {
        int32_t voted = self->classes[voters->rows[i]];
        kith_lead_update(lead, voted, self->totals[voted] += voters->weights[i], options->ties);
    }
    return KITH_OK;
}

kith_status kith_vote_classify(const kith_neighbours *neighbours, const int32_t *classes,
                               size_t n_rows, size_t n_classes, const kith_vote_options *options,
                               int32_t *predicted, double *probabilities, kith_error *error)
{
    KITH_SCOPED(end_voting) voting v = {neighbours, n_rows, classes, .n_classes = n_classes};
    KITH_TRY(start_voting(&v, options, error));
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        kith_lead lead;
        KITH_TRY(find_voters(&v, query, &lead, error));
        predicted[query] = lead.winner;
        for (size_t c = 0; probabilities && c < n_classes; c++)
            *probabilities++ = v.voters.total > 0 ? v.totals[c] / v.voters.total : 0;
    }
    return KITH_OK;
}

kith_status kith_vote_regress(const kith_neighbours *neighbours, const double *targets,
                              size_t n_rows, size_t n_outputs, const kith_vote_options *options,
                              double *predicted, kith_error *error)
{
    KITH_SCOPED(end_voting) voting v = {neighbours, .n_rows = n_rows};
    KITH_TRY(start_voting(&v, options, error));
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        KITH_TRY(find_voters(&v, query, &(kith_lead){0}, error));
        for (size_t output = 0; output < n_outputs; output++) {
            kith_mean mean = {0, INFINITY, -INFINITY};
            for (size_t i = 0; i < v.voters.n; i++)
                kith_mean_add(&mean, targets[(size_t)v.voters.rows[i] * n_outputs + output],
                              v.voters.weights[i]);
            *predicted++ = kith_mean_value(&mean, v.voters.total);
        }
    }
    return KITH_OK;
}

kith_status kith_vote_shares(const kith_neighbours *neighbours, const kith_targets *targets,
                             size_t n_rows, const kith_vote_options *options, double *shares,
                             bool *is_tied, kith_error *error)
{
    const int32_t *classes = is_tied && targets ? targets->classes : NULL;
    KITH_SCOPED(end_voting)
    voting v = {neighbours, n_rows, classes, .n_classes = classes ? targets->n_classes : 0};
    KITH_TRY(start_voting(&v, options, error));
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        kith_lead lead;
        KITH_TRY(find_voters(&v, query, &lead, error));
        size_t start = kith_neighbours_start(neighbours, query);
        for (size_t i = 0; start + i < kith_neighbours_start(neighbours, query + 1); i++)
            shares[start + i] =
                i < v.voters.n && v.voters.total > 0 ? v.voters.weights[i] / v.voters.total : 0;
        bool has_rival = false;
        for (size_t i = 0; classes && lead.highest > 0 && i < v.voters.n; i++) {
            int32_t voted = classes[v.voters.rows[i]];
            has_rival |= voted != lead.winner && v.totals[voted] == lead.highest;
        }
        if (is_tied)
            is_tied[query] = has_rival;
    }
    return KITH_OK;
}

kith_status kith_balance_classes(const int32_t *classes, size_t n_rows, size_t n_classes,
                                 double *row_weights, kith_error *error)
{
    KITH_SCOPED_BLOCK size_t *counts = kith_allocate_zeroed(n_classes, sizeof *counts);
    if (!counts)
        return kith_fail_memory(error, "for %zu classes", n_classes);
    size_t n_present = 0;
    for (size_t row = 0; row < n_rows; row++)
        n_present += counts[classes[row]]++ == 0;
    for (size_t row = 0; row < n_rows; row++)
        row_weights[row] = (double)n_rows / ((double)n_present * (double)counts[classes[row]]);
    return KITH_OK;
}
