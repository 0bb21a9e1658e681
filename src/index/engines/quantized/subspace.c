/* Subspace iteration: multiply by the sample's covariance, then orthonormalise. */
#include "index/engines/quantized/subspace.h"

#include "base/error.h"
#include "base/memory.h"
#include "index/metrics/distance.h"

#include <assert.h>
#include <math.h>

typedef struct {
    const kith_kernels *kernels;
    const kith_floats *a;
    const float *b;
    size_t width;
    float *product;
} multiplication;

static bool multiply_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const multiplication *self = context;
    kith_floats rows = *self->a;
    rows.values += first * rows.row_step;
    rows.n_rows = end - first;
    self->kernels->multiply(&rows, self->b, self->width, self->width,
                            self->product + first * self->width);
    return true;
}

kith_status kith_multiply(const kith_kernels *kernels, const kith_floats *a, const float *b,
                          size_t width, kith_job *job, float *product)
{
    return kith_parallel_ranges(job, a->n_rows, 30, 0.015 * (double)(a->n_columns * width),
                                multiply_rows, &(multiplication){kernels, a, b, width, product});
}

static double length_of(const float *vector, size_t n)
{
    double lanes[KITH_LANES] = {0};
    for (size_t j = 0; j < n; j += KITH_LANES)
        for (size_t lane = 0; lane < KITH_LANES; lane++)
            lanes[lane] += (double)vector[j + lane] * vector[j + lane];
    return sqrt(kith_lanes_sum(lanes));
}

/* Takes from direction i its parts along the earlier ones. */
static void subtract_earlier(const kith_kernels *kernels, size_t i, float *work,
                             kith_subspace *self)
{
    float *vector = self->rows + i * self->depth;
    float *parts = work;
    float *explained = work + self->n;
    kernels->multiply(&(kith_floats){vector, 1, self->depth, 0, 1}, self->columns,
                      kith_min(kith_round_up(i, 64), self->n), self->n, parts);
    kernels->multiply(&(kith_floats){parts, 1, i, 0, 1}, self->rows, self->depth, self->depth,
                      explained);
    for (size_t j = 0; j < self->depth; j++)
        vector[j] -= explained[j];
}

/* Gram-Schmidt. Where most of a vector cancels, its rounding errors are not small beside the rest,
 * so it goes round again; if that cancels too, it held nothing new and becomes zero. */
void kith_subspace_orthonormalise(const kith_kernels *kernels, float *work, kith_subspace *self)
{
    for (size_t i = 0; i < self->n; i++) {
        float *vector = self->rows + i * self->depth;
        double length = length_of(vector, self->depth);
        bool is_sound = false;
        for (int round = 0; round < 2 && !is_sound; round++) {
            double before = length;
            subtract_earlier(kernels, i, work, self);
            length = length_of(vector, self->depth);
            is_sound = length > before / 16 && length > 0x1p-60 && length < 0x1p60;
        }
        float gain = is_sound ? (float)(1 / length) : 0;
        for (size_t j = 0; j < self->depth; j++)
            self->columns[j * self->n + i] = vector[j] = is_sound ? vector[j] * gain : 0;
    }
}

kith_status kith_subspace_iterate(const kith_kernels *kernels, const kith_floats *sample,
                                  float *work, kith_job *job, kith_subspace *subspace)
{
    const size_t n = subspace->n;
    kith_floats transposed = {work, n, sample->n_rows, 1, n};
    KITH_TRY(kith_multiply(kernels, sample, subspace->columns, n, job, work));
    KITH_TRY(
        kith_multiply(kernels, &transposed, sample->values, subspace->depth, job, subspace->rows));
    kith_subspace_orthonormalise(kernels, work, subspace);
    return KITH_OK;
}

/* The squared stretch is the largest eigenvalue of the directions' Gram matrix, which is at most
 * its largest absolute row sum (Gershgorin). The margin is far above float64's rounding. */
double kith_subspace_norm_bound(const kith_kernels *kernels, const kith_subspace *subspace,
                                size_t n, double *work)
{
    assert(n <= KITH_MAX_PICKS);
    const size_t depth = subspace->depth;
    kith_matrix rows = kith_matrix_dense(subspace->rows, KITH_FLOAT32, n, depth);
    double sums[KITH_MAX_PICKS] = {0};
    double largest = 1;
    for (size_t i = n; i-- > 0;) {
        double dots[KITH_MAX_PICKS];
        double squares[KITH_MAX_PICKS];
        kernels->widen(subspace->rows + i * depth, KITH_FLOAT32, depth, work);
        kernels->dots(&(kith_pairs){work, NULL, NULL, &rows, kith_consecutive, i + 1}, dots,
                      squares);
        for (size_t j = 0; j < i; j++) {
            sums[i] += fabs(dots[j]);
            sums[j] += fabs(dots[j]);
        }
        largest = fmax(largest, sums[i] + dots[i]);
    }
    return sqrt(largest) * (1 + 0x1p-24);
}
