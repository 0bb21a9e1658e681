/* How good a classifier's probabilities are: their log loss, and how they rank each class's rows.
 */
#ifndef KITH_TASKS_VALIDATE_PROBABILITIES_H
#define KITH_TASKS_VALIDATE_PROBABILITIES_H

#include "model/model.h"

/* What is kept of the predictions so far. Starts zeroed. */
typedef struct {
    size_t n_classes; /* of the model; test rows may have others */
    size_t n_rows;    /* that got a prediction */
    int32_t *truth;
    double *of_truth; /* the probability of each row's true class */
    /* All probabilities of every so many of those rows. Only many classes make that more than 1. */
    size_t stride, n_sampled;
    double *sampled;
    size_t *n_covered; /* for each class, by the sets */
    kith_arena memory;
} kith_kept_probabilities;

kith_status kith_kept_probabilities_start(kith_kept_probabilities *kept, size_t n_rows,
                                          size_t n_classes, kith_error *error);

/* The predictions come with their probabilities. */
void kith_kept_probabilities_add(kith_kept_probabilities *kept, const int32_t *truth,
                                 const kith_predictions *predicted);

/* Fills in the probabilities' scores of an evaluation that has those of its classes. */
kith_status kith_score_probabilities(const kith_kept_probabilities *kept, kith_evaluation *out,
                                     kith_error *error);

#endif
