/* Trying a range of sizes, and picking one. */
#ifndef KITH_TASKS_SHRINK_LADDER_H
#define KITH_TASKS_SHRINK_LADDER_H

#include "tasks/shrink/baseline.h"

enum { KITH_MAX_SIZES = 25 };

/* Fills in the table's sizes, which have room for KITH_MAX_SIZES. They take the projection of the
 * options' size, and its pruning if it has one. */
kith_status kith_ladder_measure(kith_baseline *baseline, kith_size_table *table, kith_error *error);

/* The smallest file that loses at most so many points, or NULL if that is the full model's. */
const kith_size_cost *kith_ladder_pick(const kith_size_table *table, double max_loss);

#endif
