/* What a model learns about each feature, and keeps frozen while rows come and go. */
#ifndef KITH_MODEL_SCALING_H
#define KITH_MODEL_SCALING_H

#include <kith/prepare.h>

typedef struct {
    size_t n_features;
    double *weights;
    double *means; /* which stand in for missing numbers */
} kith_scaling;

/* Copies a scaling of the kind `scale`, for that many features. Only sparse rows gain
 * features, and each is a column that was all 0. False if there is no memory; `to` needs
 * kith_scaling_free either way. */
bool kith_scaling_copy(const kith_scaling *from, kith_scale scale, size_t n_features,
                       kith_scaling *to);
void kith_scaling_free(kith_scaling *scaling);

#endif
