/* A row becomes a point in two steps. It is spread over the axes, centred and weighted, in float64;
 * and that vector, rounded to float32, is multiplied by the basis. */
#ifndef KITH_TRANSFORM_PROJECTION_H
#define KITH_TRANSFORM_PROJECTION_H

#include <kith/shrink.h>

#include "base/memory.h"
#include "index/filter/directions.h"

/* Vectors are dense, so each axis costs time and memory even for sparse rows. */
enum { KITH_MAX_AXES_PROJECTED = 1 << 17 };

/* Rows that are spread and multiplied together. */
enum { KITH_PROJECTOR_BLOCK = 60 };

struct kith_projector {
    kith_projector_info info;
    bool is_cosine;         /* vectors get length 1, and are not centred */
    size_t *n_levels;       /* of each column; 0 for a number */
    double *centre, *gains; /* of each axis, padded with zeros */
    float *basis;           /* padded axes x padded dims; NULL if the axes are kept */
};

static inline size_t kith_padded(size_t n)
{
    return kith_round_up(n, KITH_FLOAT_PAD);
}

/* A projector of this shape, all zeros; NULL if there is no memory. */
kith_projector *kith_projector_allocate(size_t n_columns, size_t n_axes, size_t n_dims,
                                        bool has_basis);

/* Writes a row's padded vector, and returns its squared length. `work` has room for as many. */
double kith_projector_spread(const kith_projector *projector, const kith_kernels *kernels,
                             const kith_matrix *rows, size_t row, double *work, float *vector);

/* As kith_projector_apply, but a row that overflows float32 gets a point that is not finite. */
kith_status kith_projector_run(const kith_projector *projector, const kith_matrix *rows,
                               const kith_run *run, float *points, kith_error *error);

/* Gives a projector whose axes are set its dimensions and its basis. No vector has an entry much
 * above 1 / `unit`. The result is KITH_OK, KITH_ERR_MEMORY or KITH_ERR_CANCELLED. */
kith_status kith_projector_find_basis(const kith_matrix *rows,
                                      const kith_projector_options *options,
                                      const kith_kernels *kernels, double unit, kith_job *job,
                                      kith_projector *projector);

#endif
