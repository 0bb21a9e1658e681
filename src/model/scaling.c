#include "model/scaling.h"

#include "base/memory.h"

bool kith_scaling_copy(const kith_scaling *from, kith_scale scale, size_t n_features,
                       kith_scaling *to)
{
    *to = (kith_scaling){n_features, kith_allocate(n_features, sizeof *to->weights),
                         kith_allocate(n_features, sizeof *to->means)};
    if (!to->weights || !to->means)
        return false;
    double constant_weight = scale == KITH_SCALE_NONE ? 1 : 0;
    for (size_t i = 0; i < n_features; i++) {
        to->weights[i] = i < from->n_features ? from->weights[i] : constant_weight;
        to->means[i] = i < from->n_features ? from->means[i] : 0;
    }
    return true;
}

void kith_scaling_free(kith_scaling *scaling)
{
    free(scaling->weights);
    free(scaling->means);
}
