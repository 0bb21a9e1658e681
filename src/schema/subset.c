#include "schema/subset.h"

#include "base/memory.h"

#include <string.h>

kith_subset kith_subset_all(const kith_dataset *dataset)
{
    return (kith_subset){.dataset = dataset,
                         .matrix = dataset->matrix,
                         .classes = dataset->classes,
                         .values = dataset->values,
                         .groups = dataset->groups};
}

static void *gather(const void *items, size_t item_bytes, const size_t *rows, size_t n_rows)
{
    char *chosen = kith_allocate(n_rows, item_bytes);
    for (size_t i = 0; chosen && i < n_rows; i++)
        memcpy(chosen + i * item_bytes, (const char *)items + rows[i] * item_bytes, item_bytes);
    return chosen;
}

/* Numbers the groups anew, so that they stay below the number of rows. */
static size_t *gather_groups(const kith_dataset *dataset, const size_t *rows, size_t n_rows)
{
    size_t *last_member = kith_allocate(dataset->n_rows, sizeof *last_member);
    size_t *groups = last_member ? gather(dataset->groups, sizeof *groups, rows, n_rows) : NULL;
    for (size_t i = 0; groups && i < n_rows; i++)
        last_member[groups[i]] = i;
    for (size_t i = 0; groups && i < n_rows; i++)
        groups[i] = last_member[groups[i]];
    free(last_member);
    return groups;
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

    if (dataset->classes)
        subset->classes = gather(dataset->classes, sizeof *dataset->classes, rows, n_rows);
    else
        subset->values = gather(dataset->values, sizeof *dataset->values, rows, n_rows);
    if (dataset->groups)
        subset->groups = gather_groups(dataset, rows, n_rows);
    bool ok = (subset->classes || subset->values) && (subset->groups || !dataset->groups) &&
              kith_rows_gather(&dataset->matrix, rows, n_rows, &subset->matrix);
    return ok ? KITH_OK : kith_dataset_no_memory(dataset, error);
}

void kith_subset_free(kith_subset *subset)
{
    if (!subset->rows)
        return;
    free(subset->rows);
    kith_rows_free(&subset->matrix);
    free(subset->classes);
    free(subset->values);
    free(subset->groups);
}

kith_examples kith_subset_examples(const kith_subset *subset)
{
    return (kith_examples){
        .rows = subset->matrix,
        .is_category = subset->dataset->is_category,
        .targets = {subset->classes, subset->dataset->n_classes, subset->values}};
}

/* The rows of `fraction` of the groups, rounded up, go to fold 0. */
static kith_status hold_out_groups(const kith_dataset *dataset, const kith_split *split,
                                   size_t *folds, kith_error *error)
{
    size_t n_groups = 0;
    for (size_t row = 0; row < dataset->n_rows; row++)
        n_groups = kith_max(n_groups, dataset->groups[row] + 1);
    if (n_groups < 2)
        return kith_fail(error, KITH_ERR_ARGUMENT, "all rows are in one group (--group)");
    kith_status status =
        kith_split_holdout(NULL, n_groups, split->holdout, split->seed, folds, error);
    /* Groups are numbered as they first appear, so no row's group is above the row. */
    for (size_t row = dataset->n_rows; !status && row-- > 0;)
        folds[row] = folds[dataset->groups[row]];
    return status;
}

static kith_status deal(const kith_dataset *dataset, const kith_split *split, size_t *folds,
                        kith_error *error)
{
    size_t n_rows = dataset->n_rows;
    if (dataset->groups && split->n_folds)
        return kith_split_groups(dataset->groups, n_rows, split->n_folds, split->seed, folds,
                                 error);
    if (dataset->groups)
        return hold_out_groups(dataset, split, folds, error);
    if (split->n_folds)
        return kith_split_folds(dataset->classes, n_rows, split->n_folds, split->seed, folds,
                                error);
    return kith_split_holdout(dataset->classes, n_rows, split->holdout, split->seed, folds, error);
}

kith_status kith_dataset_split(const kith_dataset *dataset, const kith_split *split, size_t **folds,
                               kith_error *error)
{
    *folds = kith_allocate(dataset->n_rows, sizeof **folds);
    if (!*folds)
        return kith_dataset_no_memory(dataset, error);
    kith_error cause;
    kith_status status = deal(dataset, split, *folds, &cause);
    return status ? kith_fail(error, status, "%s: %s", kith_dataset_source(dataset), cause.message)
                  : KITH_OK;
}
