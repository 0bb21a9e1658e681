/* The running scores of every rule in one space. */
#ifndef KITH_TASKS_VALIDATE_ACCUMULATOR_H
#define KITH_TASKS_VALIDATE_ACCUMULATOR_H

#include "tasks/validate/grid.h"

typedef struct {
    kith_plan *plan;
    size_t n_queries, n_added;
    size_t n_classes; /* 0 in regression */
    /* Regression's errors are multiplied by `unit`, so that their squares stay in range. */
    double unit, truth_spread_sq;
    double *class_weights; /* of a query's loss */
    kith_class_score *per_class;
    double *errors_sq, *errors_abs;  /* for each rule */
    size_t *n_predicted, *n_correct; /* for each rule, for each class */
    double *losses; /* NULL, or the caller's room for each query's squared error under each rule */
} kith_tally;

/* Told in advance the `truth` of all the queries, in any order, and the `targets` of any row that
 * may vote. Free the tally even on failure. */
kith_status kith_tally_create(kith_plan *plan, const kith_targets *targets, size_t n_rows,
                              const kith_targets *truth, size_t n_queries, kith_tally *tally,
                              kith_error *error);
void kith_tally_free(kith_tally *tally);

/* Votes on lists of at least the largest k, and adds up the outcomes in the order of the queries.
 * `row_weights` may be NULL. */
kith_status kith_tally_add(kith_tally *tally, const kith_neighbours *lists,
                           const kith_targets *targets, const double *row_weights,
                           const kith_targets *truth, kith_error *error);

/* Once all queries have been added. */
kith_scores kith_tally_scores(const kith_tally *tally, size_t rule);

/* Sets `*row_weights` to what the options ask for: NULL, or memory for the caller to free(). */
kith_status kith_tally_row_weights(const kith_tally *tally, const kith_targets *targets,
                                   size_t n_rows, double **row_weights, kith_error *error);

#endif
