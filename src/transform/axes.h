/* A projection has an axis for each number, and one for each level of a category. A row becomes a
 * point in two steps. It is spread over the axes, centred and weighted, in float64; and that
 * vector, rounded to float32, is multiplied by the basis. */
#ifndef KITH_TRANSFORM_AXES_H
#define KITH_TRANSFORM_AXES_H

#include "kernels/kernels.h"
#include "transform/transform.h"

/* Rows that are spread and multiplied together. */
enum { KITH_PROJECTION_BLOCK = 60 };

typedef struct {
    kith_transform base;
    size_t n_columns, n_axes, n_dims;
    double variance;        /* the share that the points hold; NaN for a random projection */
    bool is_cosine;         /* vectors get length 1, and are not centred */
    size_t *n_levels;       /* of each column; 0 for a number */
    double *centre, *gains; /* of each axis, padded with zeros */
    float *basis;           /* padded axes x padded dims; NULL if the axes are kept */
} kith_projection;

/* Writes a row's padded vector, and returns its squared length. `work` has room for as many. A
 * category that is new lies on none of its column's axes. */
double kith_projection_vector(const kith_projection *projection, const kith_kernels *kernels,
                              const kith_matrix *rows, size_t row, double *work, float *vector);

/* Gives a projection whose axes are set its dimensions and its basis. No vector has an entry much
 * above 1 / `unit`. The result is KITH_OK, KITH_ERR_MEMORY or KITH_ERR_CANCELLED. */
kith_status kith_projection_find_basis(const kith_fitting *fitting, const kith_kernels *kernels,
                                       double unit, kith_projection *projection);

/* Its class's `load`, after the first byte, which is `has_basis`. */
kith_transform *kith_projection_load(kith_reader *reader, const kith_features *features,
                                     bool has_basis);

#endif
