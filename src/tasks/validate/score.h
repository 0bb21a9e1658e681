#ifndef KITH_TASKS_VALIDATE_SCORE_H
#define KITH_TASKS_VALIDATE_SCORE_H

#include <kith/learn.h>

/* From the three counts of each class, fills in its ratios and returns the overall scores. */
kith_classification_score kith_score_counts(kith_class_score *per_class, size_t n_classes);

#endif
