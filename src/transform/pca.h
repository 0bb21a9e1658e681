#ifndef KITH_TRANSFORM_PCA_H
#define KITH_TRANSFORM_PCA_H

#include "transform/axes.h"

/* Gives a projection whose axes are set its dimensions and its basis. No vector has an entry much
 * above 1 / `unit`. The result is KITH_OK, KITH_ERR_MEMORY or KITH_ERR_CANCELLED. */
kith_status kith_projection_find_basis(const kith_fitting *fitting, const kith_kernels *kernels,
                                       double unit, kith_projection *projection);

#endif
