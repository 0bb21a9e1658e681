/* What a kith_size asks for, and whether a model can be given it. */
#ifndef KITH_TASKS_SHRINK_SIZE_H
#define KITH_TASKS_SHRINK_SIZE_H

#include "model/model.h"

static inline bool kith_size_projects(const kith_size *size)
{
    return size->n_dims || size->variance != 0;
}

static inline bool kith_size_makes_points(const kith_size *size)
{
    return kith_size_projects(size) || size->pruning == KITH_PRUNE_CENTRES;
}

/* `metric` is the one that was asked for, which is Euclidean if it is left to be tuned. */
kith_status kith_size_check(const kith_size *size, const kith_model *model, kith_metric metric,
                            kith_error *error);

#endif
