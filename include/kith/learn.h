/* From neighbours to predictions, from predictions to scores, and the splits that keep scores
 * honest. Classes are numbers from 0. */
#ifndef KITH_LEARN_H
#define KITH_LEARN_H

#include <kith/search.h>

/* What a query gets if no neighbour has a say. In regression it gets NaN. */
#define KITH_NO_CLASS (-1)

typedef enum {
    KITH_WEIGHTS_UNIFORM,
    KITH_WEIGHTS_DISTANCE, /* 1 / d; if any d is 0, only those rows vote */
    /* The distance of neighbour k + 1, or the radius, minus d. Uniform where that makes all 0, or
     * where the list has no neighbour k + 1. */
    KITH_WEIGHTS_LINEAR,
    KITH_N_WEIGHTINGS,
} kith_weighting;

typedef enum {
    KITH_TIES_NEAREST, /* drop the farthest neighbour until one class leads */
    KITH_TIES_LOWEST,  /* the lowest class, as in scikit-learn */
    KITH_N_TIE_RULES,
} kith_ties;

/* Names as the command spells them; NULL for a value out of range. */
KITH_API const char *kith_weighting_name(kith_weighting weighting);
KITH_API const char *kith_ties_name(kith_ties ties);

typedef struct {
    size_t k;      /* the first k of each list vote, so one search serves many k; 0 for all */
    double radius; /* that the lists were found with, for linear weights when k is 0 */
    kith_weighting weighting;
    kith_ties ties;
    /* One value >= 0 for each entry of the lists, in place of `weighting`. If any is infinite,
     * only those rows vote. May be NULL. */
    const double *neighbour_weights;
    /* One finite value >= 0 for each training row, which multiplies its vote. May be NULL. */
    const double *row_weights;
} kith_vote_options;

/* Writes one class a query to `predicted`, given the class of each of `n_rows` training rows.
 * Unless `probabilities` is NULL it gets each class's share of the vote, n_classes values a
 * query, which are all 0 beside KITH_NO_CLASS. */
KITH_API kith_status kith_vote_classify(const kith_neighbours *neighbours, const int32_t *classes,
                                        size_t n_rows, size_t n_classes,
                                        const kith_vote_options *options, int32_t *predicted,
                                        double *probabilities, kith_error *error);

/* Writes the weighted means of the neighbours' targets, which are finite. `targets` has n_outputs
 * values for each of `n_rows` training rows, and `predicted` as many for each query. */
KITH_API kith_status kith_vote_regress(const kith_neighbours *neighbours, const double *targets,
                                       size_t n_rows, size_t n_outputs,
                                       const kith_vote_options *options, double *predicted,
                                       kith_error *error);

/* Writes the row weights under which all classes that occur weigh the same in total. */
KITH_API kith_status kith_balance_classes(const int32_t *classes, size_t n_rows, size_t n_classes,
                                          double *row_weights, kith_error *error);

typedef struct {
    size_t n_true, n_predicted, n_correct;
    double precision, recall, f1; /* 0 where they would divide by 0 */
} kith_class_score;

typedef struct {
    size_t n_correct;
    double accuracy;
    double macro_f1; /* the mean over the classes that are true or predicted at least once */
    double balanced_accuracy; /* the mean recall of the classes that are true at least once */
    int32_t majority_class;   /* the commonest true class */
    double majority_accuracy; /* of always answering it */
} kith_classification_score;

/* Scores n predictions, of which KITH_NO_CLASS is wrong. `per_class` has room for n_classes. */
KITH_API kith_status kith_score_classes(const int32_t *truth, const int32_t *predicted, size_t n,
                                        size_t n_classes, kith_classification_score *score,
                                        kith_class_score *per_class, kith_error *error);

/* Writes the confusion matrix, in which counts[t * n_classes + p] rows of class t were predicted
 * as p. Rows predicted as KITH_NO_CLASS are in no cell. */
KITH_API kith_status kith_score_confusion(const int32_t *truth, const int32_t *predicted, size_t n,
                                          size_t n_classes, size_t *counts, kith_error *error);

typedef struct {
    size_t n_scored; /* predictions that are not NaN; without any, the scores are NaN */
    double rmse, mae;
    double r2; /* for a constant truth, 1 if the predictions are perfect and otherwise 0 */
} kith_regression_score;

KITH_API kith_regression_score kith_score_values(const double *truth, const double *predicted,
                                                 size_t n);

/* Deals rows at random into folds numbered from 0, whose sizes differ by at most 1. So do each
 * class's counts, unless `classes` is NULL. A seed gives the same folds on every machine. */
KITH_API kith_status kith_split_folds(const int32_t *classes, size_t n_rows, size_t n_folds,
                                      uint64_t seed, size_t *folds, kith_error *error);

/* Likewise puts `fraction` of the rows, rounded up, in fold 0 and the others in fold 1. */
KITH_API kith_status kith_split_holdout(const int32_t *classes, size_t n_rows, double fraction,
                                        uint64_t seed, size_t *folds, kith_error *error);

/* Deals whole groups into folds of about equal size. Each row's group is a number below n_rows. */
KITH_API kith_status kith_split_groups(const size_t *groups, size_t n_rows, size_t n_folds,
                                       uint64_t seed, size_t *folds, kith_error *error);

#endif
