#ifndef KITH_TASKS_EXPLAIN_RANK_H
#define KITH_TASKS_EXPLAIN_RANK_H

#include <kith/core.h>

/* Writes the numbers from 0 to n - 1 by descending score, NaN last. Equals go likewise by
 * `tie_breaks`, which may be NULL, and then in ascending order. */
kith_status kith_rank_scores(const double *scores, const double *tie_breaks, size_t n,
                             size_t *order, kith_error *error);

#endif
