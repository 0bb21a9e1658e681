/* Making a smaller model from a fitted one: first fewer dimensions, then fewer rows, then k. */
#ifndef KITH_TASKS_SHRINK_REDUCE_H
#define KITH_TASKS_SHRINK_REDUCE_H

#include "tasks/shrink/size.h"

typedef struct {
    const kith_model *base; /* indexed */
    /* From kith_model_project of the base, if the size makes points; otherwise NULL. Sizes with
     * equal dimensions can share it. */
    kith_model *projected;
    const kith_parameters *asked; /* what they leave open of k and the weighting is tuned again */
    const kith_run *run;
} kith_reduction;

/* Derives a fitted model without an index. Free it even after a failure. */
kith_status kith_reduce(const kith_reduction *from, const kith_size *size, kith_model **model,
                        kith_error *error);

#endif
