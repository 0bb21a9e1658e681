/* What calibrating and predicting share: predictions, and how far a target would stray from them.
 * Both must score by the very same rule, or the level would not hold. */
#ifndef KITH_TASKS_CONFORMAL_SCORE_H
#define KITH_TASKS_CONFORMAL_SCORE_H

#include "tasks/conformal/leave_out.h"

typedef struct {
    bool is_outside; /* no row is inside the radius */
    bool is_copy;    /* some row is at distance 0 */

    double value;  /* NaN if there is none */
    double spread; /* the mean distance of the surrounding rows' values from it */

    int32_t winner;
    const double *probabilities;
    /* For each class: 0 for the winner, or for all if there is none; otherwise above 0, and higher
     * for a less likely class. */
    const double *doubts;
} kith_forecast;

/* The forecast's arrays last for the call. */
typedef void kith_forecast_fn(void *context, size_t query, const kith_forecast *forecast);

kith_status kith_predictor_check(const kith_predictor *predictor, kith_error *error);

/* Calls `take` for each query, in order. */
kith_status kith_forecast_each(const kith_predictor *predictor, const kith_matrix *queries,
                               kith_apart apart, kith_forecast_fn *take, void *context,
                               kith_error *error);

#endif
