/* Shrinking one set of training rows, which may be all of a dataset's or all but those held out. */
#ifndef KITH_TASKS_SHRINK_REDUCE_H
#define KITH_TASKS_SHRINK_REDUCE_H

#include "tasks/shrink/intake.h"

static inline bool kith_size_projects(const kith_size *size)
{
    return size->n_dims || size->variance != 0;
}

static inline bool kith_size_makes_points(const kith_size *size)
{
    return kith_size_projects(size) || size->pruning == KITH_PRUNE_CENTRES;
}

/* It points into itself, so it must stay where it is. Zeroed, it can be freed. */
typedef struct {
    const kith_model *base; /* gives the rows, the metric and the scaling */
    kith_size size;

    /* After kith_reduction_project. Without points, `intake` is NULL and the rows are the base's.
     */
    kith_intake *intake;
    kith_dataset of_points; /* what a model of the points needs to know of a dataset */
    kith_subset all;

    /* After kith_reduction_prune. A centre's row of the dataset is that of one of its members. */
    kith_subset left;
    size_t *owners; /* for each of all rows, the one left that it is or is part of, or SIZE_MAX */
    kith_model_options asked, applied;
} kith_reduction;

/* The first step takes the dimensions of `size`. */
kith_status kith_reduction_project(const kith_model *base, const kith_size *size, const char *name,
                                   kith_reduction *reduction, kith_error *error);

/* The second takes its rows, and settles k. It can be done again, for other rows. */
kith_status kith_reduction_prune(kith_reduction *reduction, const kith_size *size,
                                 const kith_shrink_options *options, kith_error *error);
void kith_reduction_free(kith_reduction *reduction);

/* Chooses what `applied` leaves open, for rows that were pruned. */
kith_status kith_reduction_rechoose(kith_reduction *reduction, const kith_space *space,
                                    kith_error *error);

kith_status kith_reduction_assemble(const kith_reduction *reduction, const char *name,
                                    kith_snapshot **snapshot, kith_error *error);

#endif
