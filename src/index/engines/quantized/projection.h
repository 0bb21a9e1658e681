/* Real data has few strong directions, and the distance along those alone is a cheap lower bound.
 *
 * A vector y becomes (B y, tail), where the tail measures what B leaves out. With t(y) the root
 * of |y|^2 - |B y|^2, which is a seminorm as long as B lengthens nothing,
 *
 *     |y - z|^2 = |B (y - z)|^2 + t(y - z)^2 >= |B y - B z|^2 + (t(y) - t(z))^2.
 *
 * So B has to be a contraction, which we check, but its rows need not be true eigenvectors. By
 * Cauchy-Schwarz for t, also y.z <= B y.B z + t(y) t(z), which serves inner product. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_PROJECTION_H
#define KITH_INDEX_ENGINES_QUANTIZED_PROJECTION_H

#include "base/parallel.h"
#include "index/engines/quantized/vectorizer.h"

enum {
    KITH_PROJECTION_STEP = 32,        /* widths are multiples of it */
    KITH_MAX_PROJECTED_DEPTH = 16384, /* beyond it, rounding would eat too much of the bound */
};

typedef struct {
    size_t depth; /* the vectorizer's width */
    size_t width; /* components, then the tail; 0 if projecting would not pay */
    /* B times `norm`: depth x width, with a last column of zeros, as the project kernel takes it.
     */
    int16_t *basis;
    double norm;
    float tail_centre; /* taken from every tail, to keep the codes' step short */
    bool is_product;   /* tails stay as they are, to bound dot products */
} kith_code_projection;

/* How many sampled rows a projection needs; 0 if data of this shape cannot gain from one. */
size_t kith_code_projection_sample_size(size_t n_rows, size_t n_columns);

/* Finds leading directions in one half of the sample, and tests them on the other. Set
 * `is_product` first. The width stays 0 where a projection would not pay. */
kith_status kith_code_projection_fit(const kith_kernels *kernels, const kith_vector_sample *sample,
                                     size_t n_points, size_t depth, size_t most_width,
                                     kith_job *job, kith_arena *memory,
                                     kith_code_projection *projection);

/* Projects n vectors, and gives each one's error bound. With `n_wanted` below the width, and
 * padded, only so many components come out, and no error bound. `shorts` is scratch for as many
 * values as the vectors have. */
void kith_code_projection_apply(const kith_kernels *kernels, const kith_code_projection *projection,
                                const float *vectors, const kith_extent *extents, size_t n,
                                size_t n_wanted, int16_t *shorts, float *projected,
                                float *error_bounds);

#endif
