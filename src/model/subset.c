#include "model/subset.h"

#include "base/matrix.h"
#include "base/memory.h"

#include <string.h>

kith_subset kith_subset_all(const kith_dataset *dataset)
{
    return (kith_subset){.dataset = dataset,
                         .matrix = dataset->matrix,
                         .classes = dataset->classes,
                         .values = dataset->values};
}

kith_status kith_subset_of_fold(const kith_dataset *dataset, const size_t *folds, size_t fold,
                                bool inside, kith_subset *subset, kith_error *error)
{
    *subset = (kith_subset){.dataset = dataset};
    size_t *rows = subset->rows = kith_allocate(dataset->n_rows, sizeof *rows), n_rows = 0;
    if (!rows)
        return kith_dataset_no_memory(dataset, error);
    for (size_t row = 0; row < dataset->n_rows; row++)
        if ((folds[row] == fold) == inside)
            rows[n_rows++] = row;

    const kith_matrix *all = &dataset->matrix;
    size_t row_bytes = all->n_columns * kith_type_size(all->type);
    char *features = kith_allocate(n_rows, row_bytes);
    subset->matrix = (kith_matrix){
        .values = features, .type = all->type, .n_rows = n_rows, .n_columns = all->n_columns};
    if (dataset->classes)
        subset->classes = kith_allocate(n_rows, sizeof *subset->classes);
    else
        subset->values = kith_allocate(n_rows, sizeof *subset->values);
    if (!features || (dataset->classes ? !subset->classes : !subset->values))
        return kith_dataset_no_memory(dataset, error);

    for (size_t i = 0; i < n_rows; i++) {
        memcpy(features + i * row_bytes, kith_matrix_row(all, rows[i]), row_bytes);
        if (dataset->classes)
            subset->classes[i] = dataset->classes[rows[i]];
        else
            subset->values[i] = dataset->values[rows[i]];
    }
    return KITH_OK;
}

void kith_subset_free(kith_subset *subset)
{
    if (!subset->rows)
        return;
    free(subset->rows);
    free((void *)subset->matrix.values);
    free(subset->classes);
    free(subset->values);
}
