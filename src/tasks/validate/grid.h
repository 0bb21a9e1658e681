/* The candidates of a grid search. Each is a space, which takes an index and a search of its own,
 * and a vote, of which one search serves them all. */
#ifndef KITH_TASKS_VALIDATE_GRID_H
#define KITH_TASKS_VALIDATE_GRID_H

#include "base/parallel.h"

#include <kith/model.h>

enum { KITH_N_DEFAULT_KS = 15, KITH_MAX_SPACES = KITH_N_METRICS * KITH_N_SCALES };

extern const size_t kith_default_ks[KITH_N_DEFAULT_KS]; /* ascending */
extern const kith_scores kith_no_scores;                /* all NaN */

typedef struct {
    kith_metric metric;
    kith_scale scale;
} kith_grid_space;

/* A grid with its defaults filled in and its repeats taken out. */
typedef struct {
    kith_parameters shared; /* by all candidates */
    kith_job job;           /* counts queries */
    kith_grid_space spaces[KITH_MAX_SPACES];
    size_t n_spaces;
    kith_weighting weightings[KITH_N_WEIGHTINGS];
    size_t n_weightings;
    size_t *ks; /* ascending */
    size_t n_ks;
    size_t n_votes; /* vote v has weighting v / n_ks, and k number v % n_ks */
} kith_grid_search;

/* Every query will have `n_available` rows, at least 1, to be its neighbours. The job starts with a
 * total of 0. End the search even after a failure. */
kith_status kith_grid_search_start(const kith_tune_options *options, size_t n_available,
                                   kith_grid_search *search, kith_error *error);
void kith_grid_search_end(kith_grid_search *search);

/* A candidate's parameters, which leave nothing open. */
kith_parameters kith_grid_parameters(const kith_grid_search *search, size_t space, size_t vote);

static inline size_t kith_grid_largest_k(const kith_grid_search *search)
{
    return search->ks[search->n_ks - 1];
}

#endif
