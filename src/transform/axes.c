#include "transform/axes.h"

#include <math.h>

#include "base/matrix.h"

/* In place, from the last column back, since no axis comes before its column. */
static void expand_categories(const kith_projection *self, double *values)
{
    for (size_t column = self->n_columns, end = self->n_axes; column-- > 0;) {
        double value = values[column];
        if (self->n_levels[column] == 0)
            values[--end] = value;
        for (size_t level = self->n_levels[column]; level-- > 0;)
            values[--end] = isfinite(value) ? value == (double)level : value;
    }
}

static void normalise(const kith_projection *self, double *values)
{
    double largest = 0, length_sq = 0;
    for (size_t i = 0; i < self->n_axes; i++) {
        double size = fabs(values[i] * self->gains[i]);
        largest = size > largest ? size : largest;
    }
    double unit = kith_unit_for(largest);
    for (size_t i = 0; i < self->n_axes; i++) {
        double part = values[i] * self->gains[i] * unit;
        length_sq += part * part;
    }
    double factor = largest > 0 ? unit / sqrt(length_sq) : 0;
    for (size_t i = 0; i < self->n_axes; i++)
        values[i] *= factor;
}

double kith_projection_vector(const kith_projection *projection, const kith_kernels *kernels,
                              const kith_matrix *rows, size_t row, double *work, float *vector)
{
    const size_t n_columns = projection->n_columns, n_axes = projection->n_axes;
    /* Sparse rows may have any width. Columns that the projection never saw would add the same to
     * the distance from every point. */
    if (kith_matrix_is_sparse(rows))
        kith_matrix_read_row(rows, row, n_columns, work);
    else
        kernels->widen(kith_matrix_row(rows, row), rows->type, n_columns, work);
    for (size_t column = 0; column < n_columns; column++)
        if (projection->n_levels[column]) {
            expand_categories(projection, work);
            break;
        }
    if (projection->is_cosine)
        normalise(projection, work);
    memset(vector + n_axes, 0, (kith_padded(n_axes) - n_axes) * sizeof *vector);
    return kernels->vectorize(work, KITH_FLOAT64, n_axes, 1, projection->centre, projection->gains,
                              vector);
}
