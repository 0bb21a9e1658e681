/* Measuring what shrinking costs: the full model and shrunken ones, on rows that none has seen. */
#ifndef KITH_TASKS_SHRINK_BASELINE_H
#define KITH_TASKS_SHRINK_BASELINE_H

#include "tasks/shrink/reduce.h"

/* It points into itself, so it must stay where it is. */
typedef struct {
    const kith_dataset *dataset;
    kith_shrink_options options;
    kith_subset training, validation; /* the second may have no rows */
    kith_model *full;
    kith_model *euclidean; /* stands in for a full model whose chosen metric is of no use */
    kith_size_trial full_trial;
    kith_notebook notebook;
} kith_study;

/* Splits the rows, and fits and scores the full model. Free the study even on failure. */
kith_status kith_study_open(const kith_dataset *dataset, const kith_shrink_options *options,
                            kith_study *study, kith_error *error);

/* Hands the figures of the full model and the notes to `table`, or frees that after a failure. */
kith_status kith_study_close(kith_study *study, kith_status status, kith_size_table *table,
                             kith_error *error);

/* Fails, saying why, if the dataset cannot be shrunk to this size under these options. */
kith_status kith_size_check(const kith_size *size, const kith_dataset *dataset,
                            const kith_model_options *options, kith_error *error);

/* The model of the training rows to start from for this size. */
kith_status kith_study_base(kith_study *study, const kith_size *size, const kith_model **base,
                            kith_error *error);

/* Fills in a trial, but for its rows and bytes. */
kith_status kith_study_score(const kith_study *study, const kith_reduction *reduction,
                             kith_size_trial *trial, kith_error *error);

/* Why there can be no validation rows, in words that follow the file's name; or NULL. */
const char *kith_study_obstacle(const kith_study *study);

#endif
