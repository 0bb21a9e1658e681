/* Conformal scores: how far a target would stray from a query's prediction. Calibrating and
 * predicting must score by the very same rule, or the level would not hold. */
#ifndef KITH_TASKS_CONFORMAL_SCORE_H
#define KITH_TASKS_CONFORMAL_SCORE_H

#include "model/model.h"

/* The rows that show how much targets vary about a query, however few of them vote. Fewer would
 * make widths noisy, and more would make them less local. Sets may need more. */
enum { KITH_N_SURROUNDING = 20 };

/* The score of a class that has neither a voter nor a surrounding row, which is the highest. */
#define KITH_ABSENT_SCORE 2.0

/* One query. Its arrays last until the next. */
typedef struct {
    bool is_outside;   /* no row is inside the radius */
    bool is_duplicate; /* some row is at distance 0 */

    double value;  /* NaN if there is none */
    double spread; /* the mean distance of the surrounding rows' values from it */

    int32_t winner;
    double *probabilities;
    /* For each class: 0 for the winner, or for all if there is none; otherwise above 0, and higher
     * for a less likely class. */
    double *class_scores;
} kith_conformal_score;

typedef void kith_conformal_score_fn(void *context, size_t query,
                                     const kith_conformal_score *score);

/* That the model can predict. A view's rows and k have not been checked before. */
kith_status kith_conformal_check(const kith_model *model, kith_error *error);

/* Calls `take` for each query in order, and advances the job by one. `leave_out` is NULL for new
 * queries; with it, they are training rows, and one outside the radius is never an error. */
kith_status kith_conformal_score_each(const kith_queries *queries, const kith_row_filter *leave_out,
                                      size_t n_surrounding, kith_job *job,
                                      kith_conformal_score_fn *take, void *context,
                                      kith_error *error);

#endif
