#include "index/engines/quantized/projection.h"

#include "base/error.h"
#include "base/memory.h"
#include "index/engines/quantized/subspace.h"

#include <math.h>

enum {
    HALF_SAMPLE = 1024,
    N_TEST_QUERIES = 48,
    N_STRENGTH_ROWS = 128,
    FIRST_WIDTH = 128, /* enough for most data, and far quicker to fit */
    MAX_WIDTH = 256,
    /* Of a vector or a direction in 16 bits. Rounding adds 64 at most, so their product fits 31. */
    SHORT_LENGTH = 32000,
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

static size_t next_width(size_t width)
{
    return width + (width < 128 ? KITH_PROJECTION_STEP : 2 * KITH_PROJECTION_STEP);
}

/* Costs are in bytes of a tile. A survivor is scanned again at full width, one row at a time, which
 * costs several times more per byte. */
static double cost_of_survivor(size_t n_points, size_t depth, bool is_product)
{
    /* Among fewer points the limit stays higher than the sample shows, and more survive. */
    const double for_few = sqrt(fmax(60000 / (double)n_points, 1));
    /* By inner product no query starts among its neighbours, so its limit falls later. */
    return (3 * (double)depth + 500) * (is_product ? 3 : for_few);
}

/* Returns 0 if no projection is well ahead of full width. */
static size_t select_width(const projection_holdout *self, double survivor_cost, double *best_cost)
{
    const double depth = (double)self->rows.n_columns;
    size_t best = 0;
    *best_cost = 0.8 * depth;
    for (size_t width = KITH_PROJECTION_STEP;
         width <= self->n_directions && (double)width < *best_cost; width = next_width(width)) {
        double cost = (double)width + share_surviving(self, width) * survivor_cost;
        if (cost < *best_cost) {
            best = width;
            *best_cost = cost;
        }
    }
    return best;
}

/* Whether the directions hold clearly more of the variance than as many random ones would. */
static bool are_strong(const projection_holdout *self)
{
    double held = 0;
    double total = 0;
    for (size_t i = 0; i < N_STRENGTH_ROWS; i++) {
        for (size_t j = 0; j < self->n_directions; j++)
            held +=
                self->parts[i * self->n_directions + j] * self->parts[i * self->n_directions + j];
        for (size_t j = 0; j < self->rows.n_columns; j++)
            total += self->rows.values[i * self->rows.row_step + j] *
                     self->rows.values[i * self->rows.row_step + j];
    }
    return held > total * 1.25 * (double)self->n_directions / (double)self->rows.n_columns;
}

static double mean_tail(const projection_holdout *self, size_t width)
{
    const double origin[MAX_WIDTH] = {0};
    double held[HALF_SAMPLE];
    measure_sample(self->kernels, self->parts, self->n_directions, width, origin, held);
    double mean = 0;
    for (size_t i = 0; i < HALF_SAMPLE; i++)
        mean += sqrt(fmax(self->lengths_sq[i] - held[i] * held[i], 0)) / HALF_SAMPLE;
    return mean;
}

static kith_status keep_basis(const projection_holdout *holdout, const kith_subspace *subspace,
                              size_t width, double *work, kith_arena *memory,
                              kith_code_projection *projection)
{
    const size_t depth = subspace->depth;
    int16_t *basis = kith_arena_zeroed(memory, depth, width * sizeof *basis);
    if (!basis)
        return KITH_ERR_MEMORY;
    for (size_t i = 0; i + 1 < width; i++)
        for (size_t j = 0; j < depth; j++) {
            float *entry = &subspace->rows[i * depth + j];
            *entry = rintf(*entry * SHORT_LENGTH);
            basis[(j - j % 2) * width + 2 * i + j % 2] = (int16_t)*entry;
        }
    const bool is_product = projection->is_product;
    *projection = (kith_code_projection){
        depth,
        width,
        basis,
        kith_subspace_norm_bound(holdout->kernels, subspace, width - 1, work),
        is_product ? 0 : (float)mean_tail(holdout, width),
        is_product};
    return KITH_OK;
}

/* Fits n directions. If `*wants_more` is set, and more could do better, it keeps none and leaves
 * that set. */
static kith_status fit_directions(const kith_kernels *kernels, const kith_vector_sample *sample,
                                  size_t n_points, size_t depth, size_t n, bool *wants_more,
                                  kith_job *job, kith_arena *memory,
                                  kith_code_projection *projection)
{
    const bool has_more = *wants_more;
    *wants_more = false;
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
        holdout.rows.n_rows = step == 0 ? N_STRENGTH_ROWS : HALF_SAMPLE;
        KITH_TRY(kith_multiply(kernels, &holdout.rows, subspace.columns, n, job, holdout.parts));
        if (!are_strong(&holdout))
            return KITH_OK;
    }
    start_holdout(&holdout, work);
    double cost;
    const size_t width =
        select_width(&holdout, cost_of_survivor(n_points, depth, projection->is_product), &cost);
    *wants_more = has_more && cost > (double)next_width(n);
    return width && !*wants_more ? keep_basis(&holdout, &subspace, width, work, memory, projection)
                                 : KITH_OK;
}

kith_status kith_code_projection_fit(const kith_kernels *kernels, const kith_vector_sample *sample,
                                     size_t n_points, size_t depth, size_t most_width,
                                     kith_job *job, kith_arena *memory,
                                     kith_code_projection *projection)
{
    if (depth > KITH_MAX_PROJECTED_DEPTH)
        return KITH_OK;
    const size_t n = kith_min(most_width / KITH_PROJECTION_STEP * KITH_PROJECTION_STEP, MAX_WIDTH);
    bool wants_more = true;
    if (n == MAX_WIDTH)
        KITH_TRY(fit_directions(kernels, sample, n_points, depth, FIRST_WIDTH, &wants_more, job,
                                memory, projection));
    return wants_more ? fit_directions(kernels, sample, n_points, depth, n, &(bool){false}, job,
                                       memory, projection)
                      : KITH_OK;
}

static float factor_for(kith_extent extent)
{
    return (float)(SHORT_LENGTH / (sqrt((double)extent.length_sq) + 0x1p-40));
}

/* Turns a vector's sums into its components, in place, and returns their squared length. */
static double scale_sums(double gain, size_t n, float *parts)
{
    double lanes[KITH_LANES] = {0};
    for (size_t j = 0; j < n; j += KITH_LANES)
        for (size_t lane = 0; lane < KITH_LANES; lane++) {
            int32_t sum;
            memcpy(&sum, &parts[j + lane], sizeof sum);
            const double part = sum * gain;
            parts[j + lane] = (float)part;
            lanes[lane] += part * part;
        }
    return kith_lanes_sum(lanes);
}

/* Rounding to integers moves each coordinate by half a unit at most, and the projection stretches
 * no distance. The sums are exact. What is left is float64's error in the squared tail, under
 * 2^-44 |y|^2, and rounding the results to float: together under 2^-20 of |y| and the tail's
 * centre. */
void kith_code_projection_apply(const kith_kernels *kernels, const kith_code_projection *projection,
                                const float *vectors, const kith_extent *extents, size_t n,
                                size_t n_wanted, int16_t *shorts, float *projected,
                                float *error_bounds)
{
    const size_t depth = projection->depth, width = projection->width;
    for (size_t i = 0; i < n; i++) { /* the squared lengths wait in the error bounds' place */
        const uint32_t length_sq = kernels->round_to_shorts(
            vectors + i * depth, depth, factor_for(extents[i]), shorts + i * depth);
        memcpy(&error_bounds[i], &length_sq, sizeof length_sq);
    }
    kernels->project(shorts, n, depth, projection->basis, n_wanted, width, (int32_t *)projected);
    const double units_moved = sqrt((double)depth) / 2 + 0x1p-19 * SHORT_LENGTH;
    for (size_t i = 0; i < n; i++) {
        const double unit = 1 / (double)factor_for(extents[i]);
        const double held_sq = scale_sums(unit / projection->norm, n_wanted, projected + i * width);
        if (n_wanted < width)
            continue;
        uint32_t length_sq;
        memcpy(&length_sq, &error_bounds[i], sizeof length_sq);
        const double tail = sqrt(fmax(length_sq * unit * unit - held_sq, 0));
        projected[(i + 1) * width - 1] = (float)(tail - projection->tail_centre);
        error_bounds[i] = (float)((extents[i].error_bound + units_moved * unit +
                                   0x1p-20 * projection->tail_centre) *
                                  (1 + 0x1p-20));
    }
}
