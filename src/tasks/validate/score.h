/* Scores, defined as scikit-learn defines them. */
#ifndef KITH_TASKS_VALIDATE_SCORE_H
#define KITH_TASKS_VALIDATE_SCORE_H

#include "model/model.h"

/* Scores n > 0 predictions, of which KITH_NO_CLASS is wrong. `per_class` has room for n_classes. */
kith_classification_score kith_score_classes(const int32_t *truth, const int32_t *predicted,
                                             size_t n, size_t n_classes,
                                             kith_class_score *per_class);

/* From the three counts of each class, fills in its ratios and returns the overall scores. */
kith_classification_score kith_score_counts(kith_class_score *per_class, size_t n_classes);

/* Writes the confusion matrix, in which counts[t * n_classes + p] rows of class t were predicted
 * as p. Rows predicted as KITH_NO_CLASS are in no cell. */
void kith_score_confusion(const int32_t *truth, const int32_t *predicted, size_t n,
                          size_t n_classes, size_t *counts);

kith_regression_score kith_score_values(const double *truth, const double *predicted, size_t n);

/* ---- mistakes.c: the worst predictions, each explained by the model that made it ---- */

typedef struct {
    double loss;
    size_t table_row;
    size_t query;                  /* in its batch */
    kith_explanation *explanation; /* the owner's to free */
} kith_mistake;

/* Worst first, and equals in the table's order. */
typedef struct {
    kith_mistake *items;
    size_t n_items, capacity; /* which is at least 1 */
    kith_explain_options explain;
} kith_mistakes;

/* Takes in those of a batch's predictions that are among the worst so far. The queries have
 * targets, and predicted classes come with their probabilities. */
kith_status kith_mistakes_add(kith_mistakes *worst, const kith_queries *batch,
                              const kith_predictions *predicted, kith_error *error);

#endif
