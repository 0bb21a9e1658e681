/* Evaluations for those who want to see more of each prediction than its score. */
#ifndef KITH_TASKS_VALIDATE_EVALUATE_H
#define KITH_TASKS_VALIDATE_EVALUATE_H

#include "model/model.h"

/* Stands in for kith_model_predict_subset: once for a test set, or once for each fold. */
typedef struct {
    kith_status (*predict)(void *context, const kith_model *model, const kith_subset *held,
                           kith_job *job, kith_predictions *predictions, kith_error *error);
    void *context;
} kith_examiner;

/* As kith_model_evaluate and kith_dataset_evaluate. */
kith_status kith_model_examine(const kith_model *model, const kith_dataset *test,
                               kith_examiner examiner, kith_evaluation *evaluation,
                               kith_error *error);
kith_status kith_dataset_examine(const kith_dataset *dataset, const kith_model_options *options,
                                 const kith_split *split, kith_examiner examiner,
                                 kith_evaluation *evaluation, kith_error *error);

#endif
