/* What the tasks need of a vote, beside its outcome. */
#ifndef KITH_MODEL_VOTE_H
#define KITH_MODEL_VOTE_H

#include "schema/rows.h"

/* How many neighbours a vote needs of `n_rows`: linear weights fall to 0 at one more than k. */
static inline size_t kith_vote_depth(size_t k, kith_weighting weighting, size_t n_rows)
{
    return k + (k > 0 && k < n_rows && weighting == KITH_WEIGHTS_LINEAR);
}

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
