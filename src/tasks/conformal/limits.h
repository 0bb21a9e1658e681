/* From the scores of rows that were left out to the limits of a calibration. */
#ifndef KITH_TASKS_CONFORMAL_LIMITS_H
#define KITH_TASKS_CONFORMAL_LIMITS_H

#include <kith/model.h>

typedef struct {
    double error; /* or the score of its class; NaN if it got no prediction */
    double spread;
    bool is_duplicate;
    int32_t truth; /* its class */
} kith_residual;

/* Of the sampled rows that got a prediction, by kind. */
typedef struct {
    kith_residual *unique, *duplicates;
    size_t n_unique, n_duplicates;
    double duplicate_share; /* of the sample, as it was drawn */
} kith_residuals;

/* Whether so many scores can set a limit for this level. */
bool kith_scores_suffice(double level, size_t n_scores);

/* Fills in the limits of a calibration that has its level and its number of classes. `of_rare` may
 * have a larger sample of some classes. `class_limits` is NULL in regression, and otherwise room
 * for them. It reorders the residuals. False if there is no memory. */
bool kith_set_limits(const kith_residuals *found, const kith_residuals *of_rare,
                     double *class_limits, kith_calibration *out);

#endif
