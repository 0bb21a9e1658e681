/* Some rows of a dataset, with their targets, as a fold needs them. */
#ifndef KITH_MODEL_SUBSET_H
#define KITH_MODEL_SUBSET_H

#include "model/dataset.h"

typedef struct {
    const kith_dataset *dataset;
    size_t *rows; /* of the dataset; NULL for all, and then the other arrays are borrowed */
    kith_matrix matrix;
    int32_t *classes;
    double *values;
} kith_subset;

kith_subset kith_subset_all(const kith_dataset *dataset);

/* Copies the rows that are in `fold` or, unless `inside`, those that are not. The subset needs
 * kith_subset_free even after a failure. */
kith_status kith_subset_of_fold(const kith_dataset *dataset, const size_t *folds, size_t fold,
                                bool inside, kith_subset *subset, kith_error *error);
void kith_subset_free(kith_subset *subset);

static inline size_t kith_subset_table_row(const kith_subset *subset, size_t row)
{
    return kith_dataset_table_row(subset->dataset, subset->rows ? subset->rows[row] : row);
}

#endif
