/* What the tasks' options ask for. Front ends go by these too. */
#ifndef KITH_TASKS_OPTIONS_H
#define KITH_TASKS_OPTIONS_H

#include <kith/tasks.h>

/* Whether it has folds or a holdout. */
static inline bool kith_is_split(const kith_split *split)
{
    return split->n_folds || split->holdout != 0;
}

static inline bool kith_size_projects(const kith_size *size)
{
    return size->n_dims || size->variance != 0;
}

static inline bool kith_size_makes_points(const kith_size *size)
{
    return kith_size_projects(size) || size->pruning == KITH_PRUNE_CENTRES;
}

/* As against a ladder of sizes. Centres are no size without their number, but only the kind of
 * sizes to try. */
static inline bool kith_asks_for_one_size(const kith_shrink_options *asked)
{
    const kith_size *size = &asked->size;
    return !asked->has_max_loss && (kith_size_projects(size) || size->n_rows ||
                                    size->row_share != 0 || size->pruning > KITH_PRUNE_CENTRES);
}

#endif
