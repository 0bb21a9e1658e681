/* Neighbours to predictions. */
#include "model/vote.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"

const char *kith_weighting_name(kith_weighting weighting)
{
    static const char *const names[] = {"uniform", "distance", "linear", "exponential"};
    return (unsigned)weighting < KITH_N_WEIGHTINGS ? names[weighting] : NULL;
}

const char *kith_ties_name(kith_ties ties)
{
    static const char *const names[] = {"nearest", "lowest"};
    return (unsigned)ties < KITH_N_TIE_RULES ? names[ties] : NULL;
}

kith_status kith_voting_start(kith_voting *self, const kith_vote_options *options,
                              kith_error *error)
{
    self->options = options ? *options : (kith_vote_options){0};
    options = &self->options;
    if (!kith_weighting_name(options->weighting))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no weighting", (int)options->weighting);
    if (!kith_ties_name(options->ties))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no tie rule", (int)options->ties);
    size_t n_classes = self->targets.n_classes;
    self->totals = kith_allocate_zeroed(n_classes, sizeof *self->totals);
    return self->totals ? KITH_OK : kith_fail_memory(error, "for %zu classes", n_classes);
}

void kith_voting_end(kith_voting *self)
{
    kith_voters_release(&self->voters);
    free(self->totals);
}

static kith_status check_voters(const kith_voting *self, size_t query, kith_error *error)
{
    const kith_voters *voters = &self->voters;
    const kith_targets *targets = &self->targets;
    for (size_t i = 0; i < voters->n; i++) {
        int64_t row = voters->rows[i];
        if ((uint64_t)row >= self->n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "query %zu has the neighbour %" PRId64 ", but there are %zu rows",
                             query, row, self->n_rows);
        if (targets->classes && (size_t)targets->classes[row] >= targets->n_classes)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "row %" PRId64 " has the class %" PRId32 ", but there are %zu classes",
                             row, targets->classes[row], targets->n_classes);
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

kith_status kith_voting_take(kith_voting *self, const kith_neighbourhood *near, const double *given,
                             size_t query, kith_error *error)
{
    kith_voters *voters = &self->voters;
    const int32_t *classes = self->targets.classes;
    const size_t k = self->options.k;
    /* Clearing only what was touched keeps the cost free of the number of classes. */
    for (size_t i = 0; classes && i < voters->n; i++)
        self->totals[classes[voters->rows[i]]] = 0;
    self->lead = (kith_lead){KITH_NO_CLASS, 0};
    if (!kith_voters_find(voters, near, k, &self->targets))
        return kith_fail_memory(error, "for %zu votes", near->n_listed);
    if (voters->n == 0)
        return KITH_OK;

    if (given) {
        memcpy(voters->weights, given, voters->n * sizeof *voters->weights);
    } else {
        double edge = k == 0               ? self->options.radius
                      : k < near->n_listed ? near->distances[k]
                                           : INFINITY;
        kith_voters_weigh(voters, voters->distances, edge, self->options.weighting);
    }
    KITH_TRY(check_voters(self, query, error));
    kith_voters_normalise(voters, &self->options);
    if (classes)
        self->lead = kith_voters_count(voters, classes, self->options.ties, self->totals);
    return KITH_OK;
}

void kith_voting_class_shares(const kith_voting *self, double *shares)
{
    for (size_t c = 0; c < self->targets.n_classes; c++)
        shares[c] = self->voters.total > 0 ? self->totals[c] / self->voters.total : 0;
}

bool kith_voting_is_even(const kith_voting *self)
{
    for (size_t i = 0; self->lead.highest > 0 && i < self->voters.n; i++) {
        int32_t voted = self->targets.classes[self->voters.rows[i]];
        if (voted != self->lead.winner && self->totals[voted] == self->lead.highest)
            return true;
    }
    return false;
}

double kith_voting_row_share(const kith_voting *self, size_t place, int64_t row)
{
    const kith_voters *voters = &self->voters;
    const kith_tie *tie = &voters->tie;
    const int32_t *classes = self->targets.classes;
    if (voters->total == 0)
        return 0;
    if (place < tie->n_nearer)
        return voters->weights[place] / voters->total;
    for (size_t i = 0; i < tie->n_tallies; i++)
        if (!classes || classes[tie->tallies[i].row] == classes[row])
            return voters->weights[tie->n_nearer + i] / (double)tie->tallies[i].n_rows /
                   voters->total;
    return 0;
}

/* ---- On lists from any search ---- */

static kith_status start_on_lists(kith_voting *self, const kith_neighbours *lists,
                                  const kith_vote_options *options, kith_error *error)
{
    if (options && !lists->starts && options->k > lists->k)
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but the lists hold %zu neighbours",
                         options->k, lists->k);
    return kith_voting_start(self, options, error);
}

static kith_status take_list(kith_voting *self, const kith_neighbours *lists, size_t query,
                             kith_error *error)
{
    const kith_neighbourhood near = kith_neighbourhood_of(lists, query);
    const double *given = self->options.neighbour_weights;
    return kith_voting_take(self, &near, given ? given + kith_neighbours_start(lists, query) : NULL,
                            query, error);
}

kith_status kith_vote_classify(const kith_neighbours *neighbours, const int32_t *classes,
                               size_t n_rows, size_t n_classes, const kith_vote_options *options,
                               int32_t *predicted, double *probabilities, kith_error *error)
{
    KITH_SCOPED_VOTING voting = {{classes, .n_classes = n_classes}, .n_rows = n_rows};
    KITH_TRY(start_on_lists(&voting, neighbours, options, error));
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        KITH_TRY(take_list(&voting, neighbours, query, error));
        predicted[query] = voting.lead.winner;
        if (probabilities)
            kith_voting_class_shares(&voting, probabilities + query * n_classes);
    }
    return KITH_OK;
}

kith_status kith_vote_regress(const kith_neighbours *neighbours, const double *targets,
                              size_t n_rows, size_t n_outputs, const kith_vote_options *options,
                              double *predicted, kith_error *error)
{
    KITH_SCOPED_VOTING voting = {.n_rows = n_rows};
    KITH_TRY(start_on_lists(&voting, neighbours, options, error));
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        KITH_TRY(take_list(&voting, neighbours, query, error));
        for (size_t output = 0; output < n_outputs; output++)
            *predicted++ = kith_voters_mean(&voting.voters, targets + output, n_outputs);
    }
    return KITH_OK;
}

kith_status kith_vote_shares(const kith_neighbours *neighbours, const kith_targets *targets,
                             size_t n_rows, const kith_vote_options *options, double *shares,
                             bool *is_tied, kith_error *error)
{
    KITH_SCOPED_VOTING voting = {is_tied && targets ? *targets : (kith_targets){0},
                                 .n_rows = n_rows};
    KITH_TRY(start_on_lists(&voting, neighbours, options, error));
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        KITH_TRY(take_list(&voting, neighbours, query, error));
        size_t start = kith_neighbours_start(neighbours, query);
        for (size_t i = start; i < kith_neighbours_start(neighbours, query + 1); i++)
            shares[i] = kith_voting_row_share(&voting, i - start, neighbours->rows[i]);
        if (is_tied)
            is_tied[query] = kith_voting_is_even(&voting);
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
