/* A grid search. Each candidate is a space, which takes an index and a search of its own, and a
 * vote, of which one search serves them all. */
#ifndef KITH_TASKS_VALIDATE_GRID_H
#define KITH_TASKS_VALIDATE_GRID_H

#include "base/matrix.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "index/row_filter.h"
#include "model/ties/tie.h"

#include <kith/tasks.h>

enum { KITH_N_DEFAULT_KS = 15, KITH_N_LARGE_KS = 8 };
enum { KITH_MAX_SPACES = KITH_N_METRICS * KITH_N_SCALES };

/* Ascending. The large ones are tried only while they help. */
extern const size_t kith_default_ks[KITH_N_DEFAULT_KS + KITH_N_LARGE_KS];
extern const kith_scores kith_no_scores; /* all NaN */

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
    size_t n_possible_ks; /* with the large ones that follow, if the grid gave none */
    size_t n_votes;       /* vote v has weighting v / n_ks, and k number v % n_ks */
} kith_grid_search;

/* Every query will have `n_available` rows, at least 1, to be its neighbours. The job starts with a
 * total of 0. End the search even after a failure. */
kith_status kith_grid_search_start(const kith_tune_options *options, size_t n_available,
                                   kith_grid_search *search, kith_error *error);
void kith_grid_search_end(kith_grid_search *search);

/* If the model has dates and the grid left the scales open, standardises the unscaled spaces. */
void kith_grid_search_scale_dates(const kith_model *model, const kith_grid *grid,
                                  kith_grid_search *search);
/* Adds some larger ks, if there are any and `best_k` is among the largest so far. That renumbers
 * the votes. */
bool kith_grid_grow(kith_grid_search *search, size_t best_k);

/* Whether larger ks have lowered a positive loss by enough to pay for their slower searches. */
static inline bool kith_growth_helps(double loss_before, double loss)
{
    return loss < loss_before * (1 - 1e-3);
}

/* A candidate's parameters, which leave nothing open. */
kith_parameters kith_grid_parameters(const kith_grid_search *search, size_t space, size_t vote);

static inline size_t kith_grid_largest_k(const kith_grid_search *search)
{
    return search->ks[search->n_ks - 1];
}

/* ---- accumulator.c: the running scores of every vote, in one space ---- */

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
    /* With `losses`, as much room for the true class's share of the vote over its share of the
     * queries. */
    double *lifts;
    kith_arena memory;
} kith_accumulator;

/* Takes in advance the `truth` of all the queries, in any order, and the `targets` of any row that
 * may vote. Free the accumulator even after a failure. */
kith_status kith_accumulator_create(kith_grid_search *search, const kith_targets *targets,
                                    size_t n_rows, const kith_targets *truth, size_t n_queries,
                                    kith_accumulator *totals, kith_error *error);
void kith_accumulator_free(kith_accumulator *totals);

/* If the queries have times, has R² compare the errors with the spread within each period. */
void kith_accumulator_use_periods(kith_accumulator *totals, const kith_rows *queries);

/* Votes on neighbourhoods of at least the largest k, and adds up the outcomes in the order of the
 * queries. `row_weights` may be NULL. */
kith_status kith_accumulator_add(kith_accumulator *totals, const kith_neighbourhood *voters,
                                 size_t n_queries, const kith_targets *targets,
                                 const double *row_weights, const kith_targets *truth,
                                 kith_error *error);

/* Once all queries have been added. */
kith_scores kith_accumulator_scores(const kith_accumulator *totals, size_t vote);

/* The smoothing under which a vote has the least log loss, by the lifts; 0 in regression. */
double kith_accumulator_smoothing(const kith_accumulator *totals, size_t vote);

/* ---- fold.c: scoring one space on one fold ---- */

/* All of its rows are like the parent's. */
typedef struct {
    const kith_model *parent;
    const kith_rows *training, *queries;
    const kith_rows *sample; /* that the transforms are fitted to; NULL for the training rows */
    kith_row_filter filter;  /* for queries that are among the training rows */
} kith_fold;

/* Fits a model of that space, searches it once, and adds all of the grid's votes to the totals. */
kith_status kith_fold_score(const kith_fold *fold, size_t space, kith_accumulator *totals,
                            kith_error *error);

/* ---- leave_one_out.c: each of some rows is scored by all rows that may judge it ---- */

typedef struct {
    const kith_model *parent;
    const kith_rows *rows;        /* like the parent's */
    size_t *groups, *group_sizes; /* a group's number is its first row */
    size_t largest_group;
    size_t n_available; /* the fewest rows that judge any query */
    size_t n_judged;    /* rows that can be queries: all, or those after the first period */
    double first_period;
    kith_rows queries; /* period by period, and then group by group in random order */
    size_t *query_groups;
    kith_arena memory;
} kith_leave_one_out;

/* The `groups` of the rows are numbers below the parent's count of rows; or NULL if each row is its
 * own. Their times hold either way. Free the result even after a failure. */
kith_status kith_leave_one_out_create(const kith_model *parent, const kith_rows *rows,
                                      const size_t *groups, kith_leave_one_out *out,
                                      kith_error *error);
void kith_leave_one_out_free(kith_leave_one_out *self);

/* Picks at most `n_judged` queries at random, in place of any earlier ones. */
kith_status kith_leave_one_out_draw(kith_leave_one_out *self, size_t n_queries, uint64_t seed,
                                    kith_error *error);

/* As kith_fold_score, for those queries. */
kith_status kith_leave_one_out_score(const kith_leave_one_out *self, size_t space,
                                     kith_accumulator *totals, kith_error *error);

/* The most rows that tuning copies as a sample, so that it never copies all of a large table. It
 * must not depend on the memory at hand, as the choice would then. */
static inline size_t kith_largest_sample(const kith_matrix *rows)
{
    enum { VALUES = 1 << 22, ROWS = 4096 };
    return kith_matrix_is_sparse(rows) ? SIZE_MAX : kith_max(VALUES / rows->n_columns, ROWS);
}

/* The weightings that Kith chooses among unasked. */
enum { KITH_N_TUNED_WEIGHTINGS = 2 };
const kith_weighting *kith_tuned_weightings(kith_metric metric);

#endif
