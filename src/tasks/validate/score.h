/* Scores, defined as scikit-learn defines them. */
#ifndef KITH_TASKS_VALIDATE_SCORE_H
#define KITH_TASKS_VALIDATE_SCORE_H

#include <kith/model.h>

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

#endif
