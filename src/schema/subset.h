/* Some rows of a dataset, with their targets, as a fold needs them. */
#ifndef KITH_SCHEMA_SUBSET_H
#define KITH_SCHEMA_SUBSET_H

#include "schema/dataset.h"
#include "schema/rows.h"

typedef struct {
    const kith_dataset *dataset;
    size_t *rows; /* of the dataset; NULL for all, and then the other arrays are borrowed */
    kith_matrix matrix;
    int32_t *classes;
    double *values;
    size_t *groups;
} kith_subset;

kith_subset kith_subset_all(const kith_dataset *dataset);

/* Copies the rows that are in `fold` or, unless `inside`, those that are not. The subset needs
 * kith_subset_free even after a failure. */
kith_status kith_subset_of_fold(const kith_dataset *dataset, const size_t *folds, size_t fold,
                                bool inside, kith_subset *subset, kith_error *error);
void kith_subset_free(kith_subset *subset);

kith_examples kith_subset_examples(const kith_subset *subset);

/* Settles what options->choose leaves open, and clears it. */
kith_status kith_subset_choose(const kith_subset *training, kith_model_options *options,
                               kith_choice *choice, kith_error *error);

/* Rewords a KITH_ERR_DATA of kith_prepare in terms of the file. `feature` may be SIZE_MAX. */
kith_status kith_subset_blame_scaling(const kith_subset *training, size_t feature,
                                      kith_error *error);

static inline size_t kith_subset_table_row(const kith_subset *subset, size_t row)
{
    return kith_dataset_table_row(subset->dataset, subset->rows ? subset->rows[row] : row);
}

#endif
