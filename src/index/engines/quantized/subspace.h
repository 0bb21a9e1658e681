#ifndef KITH_INDEX_ENGINES_QUANTIZED_SUBSPACE_H
#define KITH_INDEX_ENGINES_QUANTIZED_SUBSPACE_H

#include "base/parallel.h"
#include "kernels/kernels.h"

/* Nearly orthonormal directions, strongest first, kept both ways round. Both sizes are padded. */
typedef struct {
    size_t n, depth;
    float *rows;    /* n x depth */
    float *columns; /* depth x n */
} kith_subspace;

/* product = a * b, on the job's threads. The rows of b and of the product are `width` long. */
kith_status kith_multiply(const kith_kernels *kernels, const kith_floats *a, const float *b,
                          size_t width, kith_job *job, float *product);

/* Starts from `rows`, and fills in `columns`, which must be finite. `work` has room for n + depth
 * floats. */
void kith_subspace_orthonormalise(const kith_kernels *kernels, float *work, kith_subspace *self);

/* One step of subspace iteration towards the principal directions of `sample`, whose rows are
 * `depth` long. It starts from `columns`. `work` has room for n floats a sampled row, and for
 * n + depth. */
kith_status kith_subspace_iterate(const kith_kernels *kernels, const kith_floats *sample,
                                  float *work, kith_job *job, kith_subspace *subspace);

/* At least the factor by which the first n directions, as a matrix, can lengthen a vector.
 * `work` has room for `depth` doubles. */
double kith_subspace_norm_bound(const kith_kernels *kernels, const kith_subspace *subspace,
                                size_t n, double *work);

#endif
