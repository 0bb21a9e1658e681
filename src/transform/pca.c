/* A projection's basis: random orthonormal directions, which for PCA then go through subspace
 * iteration on a sample of the rows.
 *
 * Neighbours care about the variance that is kept, not about exact eigenvectors. Directions of
 * nearly equal strength are the slow ones to separate, and mixing them costs next to nothing, so a
 * few steps are enough. The variance along each is then measured on all rows. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "index/engines/quantized/subspace.h"
#include "transform/axes.h"

enum {
    SAMPLE_ROWS = 8192,
    SAMPLE_FLOATS = 1 << 26, /* wide rows get a smaller sample */
    SPARE_DIRECTIONS = 8,    /* beyond those wanted, so that the best can be picked */
    FIRST_DIRECTIONS = 64,   /* to try for a share of the variance */
    MIN_STEPS = 6,
    MAX_STEPS = 100,
    MEASURED_PARTS = 64, /* summed in order, so that threads change no bit */
};

/* Multiply-adds that the steps beyond MIN_STEPS may cost. */
static const double spare_work = 2e9;

/* A share that float32's rounding alone could hide. */
static const double negligible = 1e-6;

typedef struct {
    size_t direction;
    double sum_sq;
} strength;

typedef struct {
    const kith_matrix *rows;
    const kith_kernels *kernels;
    kith_projection *projection;
    kith_job *job;
    kith_random random;
    kith_floats sample;

    kith_arena memory; /* of the rest */
    kith_subspace directions;
    float *work;
    double *sums; /* for each part, the squares along each direction and then in all */
    strength *strengths;
    double total_sq;
} analysis;

static bool start_directions(analysis *self, size_t n)
{
    const size_t depth = kith_padded(self->projection->n_axes);
    kith_arena *memory = &self->memory;
    memory->n_taken = 0;
    self->directions = (kith_subspace){n, depth, kith_arena_take(memory, n * depth, 4),
                                       kith_arena_take(memory, n * depth, 4)};
    self->work = kith_arena_take(memory, n * (self->sample.n_rows + 1) + depth, sizeof(float));
    self->sums = kith_arena_take(memory, MEASURED_PARTS * (n + 1), sizeof(double));
    self->strengths = kith_arena_take(memory, n, sizeof(strength));
    if (memory->failed)
        return false;
    memset(self->directions.columns, 0, n * depth * sizeof(float));
    const size_t n_axes = self->projection->n_axes;
    for (size_t i = 0; i < n; i++) {
        self->strengths[i] = (strength){.direction = i};
        for (size_t j = 0; j < depth; j++)
            self->directions.rows[i * depth + j] =
                i < n_axes && j < n_axes ? (float)(kith_random_unit(&self->random) - 0.5) : 0;
    }
    kith_subspace_orthonormalise(self->kernels, self->work, &self->directions);
    return true;
}

/* One row from each of equal stretches of the table, scaled so that products stay in range. */
static bool draw_sample(analysis *self, double unit)
{
    const size_t depth = kith_padded(self->projection->n_axes), n_rows = self->rows->n_rows;
    size_t n = kith_min(n_rows, kith_min(SAMPLE_ROWS, SAMPLE_FLOATS / depth));
    float *values = kith_allocate(n * depth, sizeof *values);
    KITH_SCOPED_BLOCK double *work = kith_allocate(depth, sizeof *work);
    self->sample = (kith_floats){values, n, depth, depth, 1};
    if (!values || !work)
        return false;
    for (size_t i = 0; i < n; i++) {
        size_t first = i * n_rows / n, end = (i + 1) * n_rows / n;
        float *vector = values + i * depth;
        kith_projection_vector(self->projection, self->kernels, self->rows,
                               first + kith_random_below(&self->random, end - first), work, vector);
        for (size_t j = 0; j < depth; j++)
            vector[j] *= (float)unit;
    }
    return true;
}

static bool measure_part(void *context, size_t part, size_t next_part, kith_arena *scratch)
{
    const analysis *self = context;
    const size_t n = self->directions.n, depth = self->directions.depth;
    double *work = kith_arena_take(scratch, depth, sizeof *work);
    float *vectors = kith_arena_take(scratch, KITH_PROJECTION_BLOCK * depth, sizeof *vectors);
    float *points = kith_arena_take(scratch, KITH_PROJECTION_BLOCK * n, sizeof *points);
    if (scratch->failed)
        return false;
    for (; part < next_part; part++) {
        double *sums = memset(self->sums + part * (n + 1), 0, (n + 1) * sizeof *sums);
        size_t first = part * self->rows->n_rows / MEASURED_PARTS;
        size_t end = (part + 1) * self->rows->n_rows / MEASURED_PARTS;
        for (; first < end; first += KITH_PROJECTION_BLOCK) {
            size_t n_rows = kith_min(end - first, KITH_PROJECTION_BLOCK);
            for (size_t i = 0; i < n_rows; i++)
                sums[n] += kith_projection_vector(self->projection, self->kernels, self->rows,
                                                  first + i, work, vectors + i * depth);
            self->kernels->multiply(&(kith_floats){vectors, n_rows, depth, depth, 1},
                                    self->directions.columns, n, n, points);
            for (size_t i = 0; i < n_rows; i++)
                for (size_t j = 0; j < n; j++)
                    sums[j] += (double)points[i * n + j] * points[i * n + j];
        }
    }
    return true;
}

static int strongest_first(const void *left, const void *right)
{
    const strength *a = left, *b = right;
    if (a->sum_sq != b->sum_sq)
        return a->sum_sq > b->sum_sq ? -1 : 1;
    return a->direction < b->direction ? -1 : 1;
}

static kith_status rank_directions(analysis *self)
{
    const size_t n = self->directions.n;
    double part_nanoseconds =
        0.03 * (double)(self->rows->n_rows * n * self->directions.depth) / MEASURED_PARTS;
    KITH_TRY(
        kith_parallel_ranges(self->job, MEASURED_PARTS, 1, part_nanoseconds, measure_part, self));
    self->total_sq = 0;
    for (size_t part = 0; part < MEASURED_PARTS; part++) {
        const double *sums = self->sums + part * (n + 1);
        for (size_t j = 0; j < n; j++)
            self->strengths[j].sum_sq += sums[j];
        self->total_sq += sums[n];
    }
    qsort(self->strengths, n, sizeof *self->strengths, strongest_first);
    return KITH_OK;
}

static kith_status find_directions(analysis *self, size_t n)
{
    if (!start_directions(self, n))
        return KITH_ERR_MEMORY;
    double step_work = 2.0 * (double)(n * self->directions.depth * (self->sample.n_rows + 2 * n));
    size_t n_steps = kith_max(MIN_STEPS, kith_min((size_t)(spare_work / step_work), MAX_STEPS));
    self->job->n_total += n_steps;
    for (size_t step = 0; step < n_steps; step++) {
        KITH_TRY(kith_subspace_iterate(self->kernels, &self->sample, self->work, self->job,
                                       &self->directions));
        kith_job_advance(self->job, 1);
    }
    return rank_directions(self);
}

static double share_of(const analysis *self, size_t n_dims)
{
    double sum_sq = 0;
    for (size_t i = 0; i < n_dims; i++)
        sum_sq += self->strengths[i].sum_sq;
    return sum_sq < self->total_sq ? sum_sq / self->total_sq : 1;
}

/* Twice as many directions each time, until they hold the share or the sample has no more. */
static kith_status reach_share(analysis *self, double share, size_t *n_dims)
{
    const size_t most = kith_min(self->projection->n_axes, self->sample.n_rows);
    for (size_t n = FIRST_DIRECTIONS;; n *= 2) {
        size_t n_usable = kith_min(n, most);
        KITH_TRY(find_directions(self, kith_padded(n_usable)));
        double reached = share_of(self, n_usable);
        if (reached < share - negligible && n < most)
            continue;
        for (*n_dims = 1; share_of(self, *n_dims) < fmin(share, reached) - negligible;)
            ++*n_dims;
        return KITH_OK;
    }
}

static kith_status keep_basis(const analysis *self, size_t n_dims, float gain)
{
    kith_projection *projection = self->projection;
    const size_t depth = self->directions.depth, width = kith_padded(n_dims);
    projection->n_dims = n_dims;
    projection->basis = kith_arena_zeroed(&projection->base.memory, depth, width * sizeof(float));
    if (!projection->basis)
        return KITH_ERR_MEMORY;
    for (size_t i = 0; i < n_dims; i++) {
        const float *direction = self->directions.rows + self->strengths[i].direction * depth;
        for (size_t j = 0; j < projection->n_axes; j++)
            projection->basis[j * width + i] = direction[j] * gain;
    }
    return KITH_OK;
}

static kith_status analyse(analysis *self, const kith_size *size, double unit)
{
    const size_t n_axes = self->projection->n_axes;
    size_t n_dims = size->n_dims;
    if (size->projection == KITH_PROJECT_RANDOM) {
        self->projection->variance = NAN;
        /* The gain keeps squared distances right on average. */
        return start_directions(self, kith_padded(n_dims))
                   ? keep_basis(self, n_dims, (float)sqrt((double)n_axes / (double)n_dims))
                   : KITH_ERR_MEMORY;
    }
    if (!draw_sample(self, unit))
        return KITH_ERR_MEMORY;
    KITH_TRY(n_dims
                 ? find_directions(self, kith_padded(kith_min(n_dims + SPARE_DIRECTIONS, n_axes)))
                 : reach_share(self, size->variance, &n_dims));
    self->projection->variance = share_of(self, n_dims);
    return keep_basis(self, n_dims, 1);
}

kith_status kith_projection_find_basis(const kith_fitting *fitting, const kith_kernels *kernels,
                                       double unit, kith_projection *projection)
{
    kith_job job;
    kith_job_start(&job, fitting->run, 0);
    analysis self = {&fitting->rows->matrix, kernels, projection, &job,
                     .random = {fitting->parameters->seed}};
    kith_status status = analyse(&self, fitting->size, unit);
    kith_arena_release(&self.memory);
    free((void *)self.sample.values);
    return status;
}
