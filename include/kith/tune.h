/* Finding good settings: scoring a grid of them, or leaving the choice to Kith. One search of a
 * space serves every k and weighting. Results are the same on every machine. */
#ifndef KITH_TUNE_H
#define KITH_TUNE_H

#include <kith/learn.h>
#include <kith/prepare.h>

/* What to try: each combination of these lists. A list of one fixes that setting, and an empty list
 * leaves it to Kith:
 *
 * - k from 1 to 63 in growing steps, as far as the rows allow;
 * - distance and linear weights, and in kith_tune uniform ones too;
 * - Euclidean and Manhattan; none, standard and relevance. With both of these lists empty, only
 *   unscaled Euclidean, standard Euclidean, standard Manhattan and relevance Manhattan. */
typedef struct {
    const size_t *ks; /* in any order; repeats count once */
    size_t n_ks;
    const kith_weighting *weightings;
    size_t n_weightings;
    const kith_metric *metrics;
    size_t n_metrics;
    const kith_scale *scales;
    size_t n_scales;
    double p; /* Minkowski's power */
} kith_grid;

/* Of all scored rows together. Those of the other task are NaN. */
typedef struct {
    double accuracy, balanced_accuracy, macro_f1;
    /* The mean over rows of the summed squared errors of the probabilities, from 0 to 2. If
     * balanced, the mean of the classes' means. */
    double brier;
    double rmse, mae, r2;
} kith_scores;

typedef struct {
    kith_recipe recipe; /* its scale as the grid gives it */
    kith_weighting weighting;
    size_t k;
    kith_scores scores;
    kith_scores training; /* if asked for: each row has itself among its neighbours */
} kith_candidate;

/* What makes a candidate the best. */
typedef enum {
    KITH_BY_SQUARED_ERROR, /* the Brier score, or the RMSE */
    KITH_BY_ACCURACY,      /* balanced, if the votes are */
    KITH_BY_MACRO_F1,
    KITH_BY_MAE,
    KITH_N_CRITERIA,
} kith_criterion;

/* The name as the command spells it; NULL for a value out of range. */
KITH_API const char *kith_criterion_name(kith_criterion criterion);

typedef struct {
    kith_grid grid;
    kith_ties ties;
    bool balanced; /* votes are weighed as by kith_balance_classes, and classes count alike */
    /* For each row a number below n_rows, or NULL. Leave-one-out leaves out the row's whole group,
     * and if any group has over 1,000 rows, other groups too, up to a fifth of all rows. For folds,
     * see kith_split_groups. */
    const size_t *groups;
    uint64_t seed;
    kith_algorithm algorithm;
    kith_run run;

    /* The rest is for kith_tune alone. */
    const size_t *folds; /* each row's, or NULL for leave-one-out */
    size_t n_folds;      /* rows of any later fold are never scored, as in a holdout */
    kith_criterion criterion;
    bool with_training_scores;
} kith_tune_options;

typedef struct {
    kith_candidate *candidates; /* by metric, then scale, then weighting, then ascending k */
    size_t n_candidates;
    size_t best; /* the first, among equals */
    size_t n_scored;
} kith_tuning;

/* Scores every candidate of the grid. Each fold has a preparation of its own. In leave-one-out,
 * means and spreads come from all rows, but no relevance has seen the target of a row it scores. */
KITH_API kith_status kith_tune(const kith_examples *examples, const kith_tune_options *options,
                               kith_tuning *tuning, kith_error *error);
KITH_API void kith_tuning_free(kith_tuning *tuning);

typedef struct {
    kith_candidate best; /* its scores won a contest, so they are optimistic */
    size_t n_candidates;
    size_t n_scored; /* rows; 0 if there was nothing to choose, and then the scores are NaN */
} kith_choice;

/* Chooses from the grid by leave-one-out and squared error, at a cost that suits a default: in a
 * large table a sample of the rows is scored, and spaces that clearly lose drop out early. Copies
 * of a row have no say in its k or its space. */
KITH_API kith_status kith_choose(const kith_examples *examples, const kith_tune_options *options,
                                 kith_choice *choice, kith_error *error);

/* Scores lists that were found elsewhere, among `n_rows` rows with these `targets`, against each
 * query's `truth`. Of the options it reads ties, balanced, run, and the grid's weightings and ks,
 * which must be given, the ks ascending. Writes n_ks scores for each weighting in turn. */
KITH_API kith_status kith_tune_neighbours(const kith_neighbours *neighbours,
                                          const kith_targets *targets, size_t n_rows,
                                          const kith_targets *truth,
                                          const kith_tune_options *options, kith_scores *scores,
                                          kith_error *error);

/* Counts the rows whose features repeat an earlier row's. They flatter any score by folds. */
KITH_API kith_status kith_count_duplicates(const kith_matrix *rows, size_t *n_duplicates,
                                           kith_error *error);

#endif
