/* Splitting a model's own rows, beside what tasks/tasks.h declares. */
#ifndef KITH_TASKS_VALIDATE_SPLIT_H
#define KITH_TASKS_VALIDATE_SPLIT_H

#include <kith/model.h>

/* Fails unless the rows are labelled and were not pruned. Counts those whose features repeat an
 * earlier row's, as they can flatter a score. */
kith_status kith_model_check_splittable(const kith_model *model, const kith_run *run,
                                        size_t *n_duplicates, kith_error *error);

static inline bool kith_split_is_set(const kith_split *split)
{
    return split->n_folds || split->holdout != 0;
}

static inline size_t kith_fold_size(const size_t *folds, size_t n_rows, size_t fold)
{
    size_t size = 0;
    for (size_t row = 0; row < n_rows; row++)
        size += folds[row] == fold;
    return size;
}

#endif
