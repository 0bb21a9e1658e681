/* What the tasks need of a vote, beside its outcome. */
#ifndef KITH_MODEL_VOTE_H
#define KITH_MODEL_VOTE_H

#include "model/vote_weights.h"

/* Votes, a query at a time. Set the first two members, and zero the rest. */
typedef struct {
    kith_targets targets; /* zeroed if only the weights are wanted */
    size_t n_rows;
    kith_vote_options options;

    /* Of the latest vote. */
    kith_voters voters;
    kith_lead lead;
    double *totals; /* of each class */
} kith_voting;

/* `options` may be NULL. End the voting even after a failure. */
kith_status kith_voting_start(kith_voting *self, const kith_vote_options *options,
                              kith_error *error);
void kith_voting_end(kith_voting *self);
#define KITH_SCOPED_VOTING KITH_SCOPED(kith_voting_end) kith_voting

/* Weighs one query's voters and, given classes, adds up their totals. `given` is the query's own
 * neighbour weights, or NULL. */
kith_status kith_voting_take(kith_voting *self, const kith_neighbourhood *near, const double *given,
                             size_t query, kith_error *error);

/* Of the latest vote: writes each class's share. */
void kith_voting_class_shares(const kith_voting *self, double *shares);

/* Whether several classes have the highest total, so that the tie rule decided. */
bool kith_voting_is_even(const kith_voting *self);

/* The share of a row that is in this place of the list; past the nearer rows, it must be tied. */
double kith_voting_row_share(const kith_voting *self, size_t place, int64_t row);

/* Writes each entry's share of its query's vote, which is 0 for those past the first k. Unless
 * `is_tied` is NULL it gets, for each query, whether several classes have the highest total, so
 * that the tie rule decided. `targets` is read only for that. */
kith_status kith_vote_shares(const kith_neighbours *neighbours, const kith_targets *targets,
                             size_t n_rows, const kith_vote_options *options, double *shares,
                             bool *is_tied, kith_error *error);

/* Writes the row weights under which all classes that occur weigh the same in total. */
kith_status kith_balance_classes(const int32_t *classes, size_t n_rows, size_t n_classes,
                                 double *row_weights, kith_error *error);

#endif
