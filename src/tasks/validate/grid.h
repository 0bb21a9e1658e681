/* A grid with its defaults filled in and its repeats taken out. */
#ifndef KITH_TASKS_VALIDATE_GRID_H
#define KITH_TASKS_VALIDATE_GRID_H

#include "base/parallel.h"

#include <kith/tune.h>

enum { KITH_MAX_RECIPES = KITH_N_METRICS * KITH_N_SCALES };

/* A rule is a weighting and a k. One search serves them all: rule r has the weighting r / n_ks. */
typedef struct {
    const kith_tune_options *options;
    kith_job job; /* counts queries */
    kith_recipe recipes[KITH_MAX_RECIPES];
    size_t n_recipes;
    kith_weighting weightings[KITH_N_WEIGHTINGS];
    size_t n_weightings;
    size_t *ks; /* ascending */
    size_t n_ks, n_rules;
} kith_plan;

/* Checks the examples and what the options say of each row. */
kith_status kith_plan_check_examples(const kith_examples *examples,
                                     const kith_tune_options *options, kith_error *error);

/* Every query will have `n_available` rows, at least 1, to be its neighbours. The job is started
 * with a total of 0. Free the plan even on failure. */
kith_status kith_plan_create(const kith_tune_options *options, size_t n_available,
                             bool with_uniform, kith_plan *plan, kith_error *error);
void kith_plan_free(kith_plan *plan);

/* With NaN for every score. */
kith_candidate kith_plan_candidate(const kith_plan *plan, size_t recipe, size_t rule);

static inline size_t kith_plan_largest_k(const kith_plan *plan)
{
    return plan->ks[plan->n_ks - 1];
}

extern const kith_scores kith_no_scores;

#endif
