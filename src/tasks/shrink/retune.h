#ifndef KITH_TASKS_SHRINK_RETUNE_H
#define KITH_TASKS_SHRINK_RETUNE_H

#include "model/model.h"

/* The rows before and after pruning, as an index would get them. */
typedef struct {
    kith_space space;
    kith_rows all, left;
    size_t *owners; /* for each of all rows, the one left that it is or is part of, or SIZE_MAX */
} kith_pruned_rows;

/* Sets k, and the weighting if asked, to what suits the rows that are left. */
kith_status kith_retune(const kith_pruned_rows *rows, bool with_weighting,
                        kith_parameters *parameters, const kith_run *run, kith_error *error);

#endif
