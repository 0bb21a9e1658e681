/* The running scores of every vote of a grid, in one space. */
#ifndef KITH_TASKS_VALIDATE_ACCUMULATOR_H
#define KITH_TASKS_VALIDATE_ACCUMULATOR_H

#include "schema/rows.h"
#include "tasks/validate/grid.h"

typedef struct {
    kith_grid_search *search;
    size_t n_queries, n_added;
    size_t n_classes; /* 0 in regression */
    /* Regression's errors are multiplied by `unit`, so that their squares stay in range. */
    double unit, truth_spread_sq;
    double *class_weights; /* of a query's loss */
    kith_class_score *per_class;
    double *errors_sq, *errors_abs;  /* for each vote */
    size_t *n_predicted, *n_correct; /* for each vote, for each class */
    double *losses; /* NULL, or the caller's room for each query's squared error under each vote */
    kith_arena memory;
} kith_accumulator;

/* Takes in advance the `truth` of all the queries, in any order, and the `targets` of any row that
 * may vote. Free the accumulator even after a failure. */
kith_status kith_accumulator_create(kith_grid_search *search, const kith_targets *targets,
                                    size_t n_rows, const kith_targets *truth, size_t n_queries,
                                    kith_accumulator *totals, kith_error *error);
void kith_accumulator_free(kith_accumulator *totals);

/* Votes on equally long lists of at least the largest k, and adds up the outcomes in the order of
 * the queries. `row_weights` may be NULL. */
kith_status kith_accumulator_add(kith_accumulator *totals, const kith_neighbours *lists,
                                 const kith_targets *targets, const double *row_weights,
                                 const kith_targets *truth, kith_error *error);

/* Once all queries have been added. */
kith_scores kith_accumulator_scores(const kith_accumulator *totals, size_t vote);

/* Those of the rows from `first` on. */
static inline kith_targets kith_targets_from(const kith_targets *targets, size_t first)
{
    kith_targets rest = *targets;
    if (rest.classes)
        rest.classes += first;
    else
        rest.values += first;
    return rest;
}

#endif
