#include "index/engines/quantized/projection.h"

#include "base/error.h"
#include "base/memory.h"
#include "index/engines/quantized/subspace.h"

#include <math.h>

enum {
    HALF_SAMPLE = 1024,
    N_TEST_QUERIES = 48,
    MAX_WIDTH = 256,
};

size_t kith_code_projection_sample_size(size_t n_rows, size_t n_columns)
{
    bool can_gain = n_rows >= 8 * HALF_SAMPLE && n_columns >= 3 * KITH_PROJECTION_STEP;
    return can_gain && n_columns <= KITH_MAX_PROJECTED_DEPTH ? 2 * HALF_SAMPLE : 0;
}

/* The held-out half of the sample, along the directions. */
typedef struct {
    const kith_kernels *kernels;
    kith_floats rows;
    size_t n_directions;
    float *parts;                   /* HALF_SAMPLE x n_directions */
    double nearest[N_TEST_QUERIES]; /* from each test query to any other of these rows */
    double lengths_sq[HALF_SAMPLE];
} projection_holdout;

/* The distance from each of the rows to `query`, over their first n columns. */
static void measure_sample(const kith_kernels *kernels, const float *values, size_t stride,
                           size_t n, const double *query, double *distances)
{
    for (size_t first = 0; first < HALF_SAMPLE; first += KITH_MAX_PICKS) {
        kith_matrix rows = {values + first * stride, KITH_FLOAT32, KITH_MAX_PICKS, n,
                            .stride_bytes = stride * sizeof(float)};
        kernels->distances(
            &(kith_pairs){query, NULL, NULL, &rows, kith_consecutive, KITH_MAX_PICKS}, KITH_NORM_2,
            distances + first);
    }
}

static void start_holdout(projection_holdout *self, double *query)
{
    const size_t depth = self->rows.n_columns;
    double distances[HALF_SAMPLE];
    memset(query, 0, depth * sizeof *query);
    measure_sample(self->kernels, self->rows.values, depth, depth, query, distances);
    for (size_t i = 0; i < HALF_SAMPLE; i++)
        self->lengths_sq[i] = distances[i] * distances[i];
    for (size_t q = 0; q < N_TEST_QUERIES; q++) {
        self->kernels->widen(self->rows.values + q * depth, KITH_FLOAT32, depth, query);
        measure_sample(self->kernels, self->rows.values, depth, depth, query, distances);
        self->nearest[q] = INFINITY;
        for (size_t i = 0; i < HALF_SAMPLE; i++)
            if (distances[i] > 0 && distances[i] < self->nearest[q])
                self->nearest[q] = distances[i];
    }
}

/* The share of rows that the first `width` components leave within a test query's nearest distance.
 * The sample is sparser than the data, which makes that distance a fair stand-in for a limit that
 * is still on its way down. */
static double share_surviving(const projection_holdout *self, size_t width)
{
    double query[MAX_WIDTH] = {0};
    double tails[HALF_SAMPLE];
    double gaps[HALF_SAMPLE];
    measure_sample(self->kernels, self->parts, self->n_directions, width, query, tails);
    for (size_t i = 0; i < HALF_SAMPLE; i++)
        tails[i] = sqrt(fmax(self->lengths_sq[i] - tails[i] * tails[i], 0));

    size_t n_surviving = 0;
    for (size_t q = 0; q < N_TEST_QUERIES; q++) {
        self->kernels->widen(self->parts + q * self->n_directions, KITH_FLOAT32, width, query);
        measure_sample(self->kernels, self->parts, self->n_directions, width, query, gaps);
        for (size_t i = 0; i < HALF_SAMPLE; i++) {
            double gap_sq = gaps[i] * gaps[i] + (tails[i] - tails[q]) * (tails[i] - tails[q]);
            n_surviving += i != q && gap_sq < self->nearest[q] * self->nearest[q];
        }
    }
    return (double)n_surviving / (N_TEST_QUERIES * HALF_SAMPLE);
}

/* Costs are in bytes of a tile. A survivor is scanned again at full width, one row at a time, which
 * costs several times more per byte. Returns 0 if no projection is well ahead of full width. */
static size_t select_width(const projection_holdout *self, bool is_product)
{
    const double depth = (double)self->rows.n_columns;
    /* By inner product no query starts among its neighbours, so its limit falls later. */
    const double survivor_cost = (3 * depth + 500) * (is_product ? 3 : 1);
    size_t best = 0;
    double best_cost = 0.8 * depth;
    for (size_t width = KITH_PROJECTION_STEP;
         width <= self->n_directions && (double)width < best_cost;
         width += width < 128 ? KITH_PROJECTION_STEP : 2 * KITH_PROJECTION_STEP) {
        double cost = (double)width + share_surviving(self, width) * survivor_cost;
        if (cost < best_cost) {
            best = width;
            best_cost = cost;
        }
    }
    return best;
}

/* Whether the directions hold clearly more of the variance than as many random ones would. */
static bool are_strong(const projection_holdout *self)
{
    double held = 0;
    double total = 0;
    for (size_t i = 0; i < HALF_SAMPLE; i += 8) {
        for (size_t j = 0; j < self->n_directions; j++)
            held +=
                self->parts[i * self->n_directions + j] * self->parts[i * self->n_directions + j];
        for (size_t j = 0; j < self->rows.n_columns; j++)
            total += self->rows.values[i * self->rows.row_step + j] *
                     self->rows.values[i * self->rows.row_step + j];
    }
    return held > total * 1.25 * (double)self->n_directions / (double)self->rows.n_columns;
}

static kith_status keep_basis(const projection_holdout *holdout, const kith_subspace *subspace,
                              size_t width, double *work, kith_arena *memory,
                              kith_code_projection *projection)
{
    const size_t depth = subspace->depth;
    float *basis = kith_arena_zeroed(memory, depth, width * sizeof *basis);
    if (!basis)
        return KITH_ERR_MEMORY;
    /* Rounding each entry by 2^-24 can stretch the matrix by sqrt(width) times that. */
    double stretch = kith_subspace_norm_bound(holdout->kernels, subspace, width - 1, work);
    double gain = (1 - 0x1p-19) / stretch;
    for (size_t j = 0; j < depth; j++)
        for (size_t i = 0; i + 1 < width; i++)
            basis[j * width + i] = (float)(subspace->columns[j * subspace->n + i] * gain);

    double mean_length = 0;
    for (size_t i = 0; i < HALF_SAMPLE; i++)
        mean_length += sqrt(holdout->lengths_sq[i]) / HALF_SAMPLE;
    *projection = (kith_code_projection){depth, width, basis, (float)(0.2 * mean_length + 0x1p-20),
                                         projection->is_product};
    return KITH_OK;
}

kith_status kith_code_projection_fit(const kith_kernels *kernels, const kith_vector_sample *sample,
                                     size_t depth, size_t most_width, kith_job *job,
                                     kith_arena *memory, kith_code_projection *projection)
{
    if (depth > KITH_MAX_PROJECTED_DEPTH)
        return KITH_OK;
    size_t n = kith_min(most_width / KITH_PROJECTION_STEP * KITH_PROJECTION_STEP, MAX_WIDTH);
    kith_floats training = {sample->values, HALF_SAMPLE, depth, depth, 1};
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_subspace subspace = {n, depth, kith_arena_take(&scratch, n * depth, sizeof(float)),
                              kith_arena_take(&scratch, n * depth, sizeof(float))};
    projection_holdout holdout = {
        kernels, training, n, .parts = kith_arena_take(&scratch, HALF_SAMPLE * n, sizeof(float))};
    holdout.rows.values += HALF_SAMPLE * depth;
    double *work = kith_arena_take(&scratch, depth, sizeof *work);
    if (scratch.failed)
        return KITH_ERR_MEMORY;

    /* Rows of the data already lean towards its strong directions. */
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < depth; j++)
            subspace.columns[j * n + i] = training.values[i * depth + j];
    for (int step = 0; step < 2; step++) {
        KITH_TRY(kith_subspace_iterate(kernels, &training, holdout.parts, job, &subspace));
        KITH_TRY(kith_multiply(kernels, &holdout.rows, subspace.columns, n, job, holdout.parts));
        if (!are_strong(&holdout))
            return KITH_OK;
    }
    start_holdout(&holdout, work);
    size_t width = select_width(&holdout, projection->is_product);
    return width ? keep_basis(&holdout, &subspace, width, work, memory, projection) : KITH_OK;
}

/* No row of the basis is longer than 1, so a component of y is off by at most depth roundings of
 * |y|, and all of them together by `drift` |y|. The squared tail is then off by at most
 * 3 drift |y|^2, and its root by that over the sum of the two roots. To keep that sum away from 0,
 * tails count only above least_tail, which shortens their differences if anything. */
void kith_code_projection_apply(const kith_kernels *kernels, const kith_code_projection *projection,
                                const float *vectors, const kith_extent *extents, size_t n,
                                float *projected, float *error_bounds)
{
    const size_t width = projection->width;
    kernels->multiply(&(kith_floats){vectors, n, projection->depth, projection->depth, 1},
                      projection->basis, width, width, projected);
    const double drift = sqrt((double)width) * (double)(projection->depth + 16) * 0x1.01p-24;
    const double least = projection->least_tail;
    for (size_t i = 0; i < n; i++) {
        float *parts = projected + i * width;
        double lanes[KITH_LANES] = {0};
        for (size_t j = 0; j < width; j += KITH_LANES)
            for (size_t lane = 0; lane < KITH_LANES; lane++)
                lanes[lane] += (double)parts[j + lane] * parts[j + lane];
        double length_sq = extents[i].length_sq;
        double tail_sq = length_sq - kith_lanes_sum(lanes);
        if (projection->is_product) { /* the row's own error moves the components and the tail */
            parts[width - 1] = (float)sqrt(fmax(tail_sq, 0) + 4 * drift * length_sq);
            error_bounds[i] = (float)(2 * extents[i].error_bound + drift * sqrt(length_sq));
            continue;
        }
        double tail = tail_sq > least * least ? sqrt(tail_sq) : least;
        parts[width - 1] = (float)(tail - least);
        error_bounds[i] = (float)(extents[i].error_bound + drift * sqrt(length_sq) +
                                  3 * drift * length_sq / (tail + least));
    }
}
