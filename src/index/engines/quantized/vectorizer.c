#include "index/engines/quantized/vectorizer.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/select.h"

#include <float.h>
#include <math.h>

/* Rows whose medians give a first centre and scale that outliers cannot move. */
enum { N_PILOTS = 9 };

/* Kernels ask that coordinates stay below the one, and error bounds above the other. */
static const double largest_length = 0x1p40, least_error_bound = 0x1p-40;

static double factor_for(const kith_distance *dist, const kith_matrix *rows, size_t row)
{
    return dist->metric->traits.is_angular ? kith_cosine_inverse_length(dist, rows, row) : 1;
}

static size_t slot_for(double code, size_t n_slots)
{
    return fabs(code) < 0x1p31 ? (size_t)fabs(code) % n_slots : 0;
}

static kith_extent vectorize(const kith_distance *dist, const kith_vectorizer *vectorizer,
                             const kith_matrix *rows, size_t row, double factor, float *y)
{
    const void *values = kith_matrix_row(rows, row);
    for (size_t j = dist->n_columns; j < vectorizer->width; j++)
        y[j] = 0;
    double length_sq = dist->kernels->vectorize(values, rows->type, dist->n_columns, factor,
                                                vectorizer->centre, vectorizer->gains, y);

    /* A mismatch differs in two slots, which the 1-norm would count twice. */
    bool is_sum = dist->metric->norm == KITH_NORM_1;
    for (size_t i = 0; i < vectorizer->n_one_hots; i++) {
        const kith_one_hot *hot = &vectorizer->one_hots[i];
        double height = dist->category_weights[hot->column] * vectorizer->scale / (is_sum ? 2 : 1);
        double code = kith_value_get(values, rows->type, hot->column);
        y[hot->first_slot + slot_for(code, hot->n_slots)] = (float)height;
        length_sq += height * height;
    }
    if (!(length_sq <= largest_length * largest_length)) {
        memset(y, 0, vectorizer->width * sizeof *y);
        return (kith_extent){INFINITY, 0};
    }
    /* Each coordinate is within 2^-23 of its true value, and |y|_1 <= sqrt(width) |y|_2. */
    double width = (double)vectorizer->width;
    double error_bound =
        0x1p-23 * sqrt(is_sum ? width * length_sq : length_sq) + least_error_bound * width;
    return (kith_extent){(float)error_bound, (float)length_sq};
}

kith_extent kith_vectorize(const kith_distance *dist, const kith_vectorizer *vectorizer,
                           const kith_matrix *rows, size_t row, float *y)
{
    return vectorize(dist, vectorizer, rows, row, factor_for(dist, rows, row), y);
}

kith_extent kith_vectorize_query(const kith_distance *dist, const kith_vectorizer *vectorizer,
                                 const kith_matrix *queries, size_t query, float *y, double *unit)
{
    if (!dist->metric->traits.is_signed)
        return kith_vectorize(dist, vectorizer, queries, query, y);
    const double inverse_length = kith_cosine_inverse_length(dist, queries, query);
    *unit = inverse_length * vectorizer->scale;
    return vectorize(dist, vectorizer, queries, query, inverse_length / vectorizer->scale, y);
}

/* No usable vectors have a dot product near 2^50. */
float kith_vectorizer_signed_limit(double unit, double distance)
{
    const double limit = distance * unit;
    if (!(limit < 0x1p50))
        return INFINITY;
    return limit > -0x1p50 ? (float)(limit + fabs(limit) * 0x1p-19 + least_error_bound) : -0x1p50F;
}

float kith_vectorizer_limit(const kith_distance *dist, const kith_vectorizer *vectorizer,
                            double distance)
{
    double limit = dist->metric->reach(dist, distance) * vectorizer->scale * (1 + 0x1p-19);
    return limit < 0x1p50 ? (float)(limit + least_error_bound) : INFINITY;
}

static double median_of_pilots(double *values, size_t n)
{
    for (size_t i = 1; i < n; i++)
        for (size_t j = i; j > 0; j--) {
            double low = values[j] < values[j - 1] ? values[j] : values[j - 1];
            values[j] = values[j] < values[j - 1] ? values[j - 1] : values[j];
            values[j - 1] = low;
        }
    return values[n / 2];
}

static void set_scale(const kith_distance *dist, double scale, kith_vectorizer *vectorizer)
{
    vectorizer->scale = scale;
    for (size_t j = 0; j < dist->n_columns; j++)
        vectorizer->gains[j] = kith_distance_weight(dist, j) * scale;
}

static void fit_to_pilots(const kith_distance *dist, const kith_matrix *rows,
                          kith_vectorizer *vectorizer)
{
    const void *pilots[N_PILOTS];
    double factors[N_PILOTS];
    for (size_t i = 0; i < N_PILOTS; i++) {
        size_t row = rows->n_rows * (2 * i + 1) / (2 * (size_t)N_PILOTS);
        pilots[i] = kith_matrix_row(rows, row);
        factors[i] = factor_for(dist, rows, row);
        factors[i] = isinf(factors[i]) ? 0 : factors[i];
    }
    const bool is_signed = dist->metric->traits.is_signed;
    double sizes[N_PILOTS] = {0};
    for (size_t j = 0; j < dist->n_columns; j++) {
        double values[N_PILOTS];
        double sorted[N_PILOTS];
        for (size_t i = 0; i < N_PILOTS; i++)
            sorted[i] = values[i] = kith_value_get(pilots[i], rows->type, j) * factors[i];
        vectorizer->centre[j] = is_signed ? 0 : median_of_pilots(sorted, N_PILOTS);
        for (size_t i = 0; i < N_PILOTS; i++) {
            double size = kith_distance_difference(dist, j, values[i], vectorizer->centre[j]);
            sizes[i] = size > sizes[i] ? size : sizes[i];
        }
    }
    double typical = median_of_pilots(sizes, N_PILOTS);
    typical = typical > 0 ? typical : sizes[N_PILOTS - 1];
    /* A usable query is within 2^200 of 1 in length. With this scale, its dot product with a usable
     * row neither overflows, nor loses to underflow what an error bound does not cover. */
    const double least = is_signed ? 0x1p-400 : DBL_MIN;
    set_scale(dist, typical >= least && typical <= 1 / least ? 1 / typical : 1, vectorizer);
}

static void lay_out_slots(const kith_distance *dist, const kith_matrix *rows,
                          kith_vectorizer *vectorizer)
{
    vectorizer->n_used = dist->n_columns;
    for (size_t j = 0; dist->category_weights && j < dist->n_columns; j++) {
        if (dist->category_weights[j] == 0)
            continue;
        size_t n_slots = 2;
        for (size_t row = 0; row < rows->n_rows; row += rows->n_rows / 256 + 1) {
            double code = kith_value_get(kith_matrix_row(rows, row), rows->type, j);
            n_slots = kith_max(n_slots, slot_for(code, KITH_MAX_SLOTS) + 1);
        }
        vectorizer->one_hots[vectorizer->n_one_hots++] =
            (kith_one_hot){j, vectorizer->n_used, n_slots};
        vectorizer->n_used += n_slots;
    }
}

/* The value of that rank among n; `keys` is scratch. */
static float ranked(const float *values, size_t n, size_t rank, uint64_t *keys)
{
    for (size_t i = 0; i < n; i++)
        keys[i] = kith_key(values[i], (uint32_t)i);
    kith_select(keys, n, rank);
    return values[(uint32_t)keys[rank]];
}

typedef struct {
    float *lengths_sq;                    /* for each sampled row */
    float *means, *lows, *highs, *ranges; /* for each coordinate */
    uint64_t *keys;
} sample_stats;

static void draw_sample(const kith_distance *dist, const kith_matrix *rows,
                        const kith_vectorizer *vectorizer, const sample_stats *work,
                        kith_vector_sample *sample)
{
    const size_t n = sample->n_rows;
    const size_t width = vectorizer->width;
    kith_random random = {0};
    for (size_t i = 0; i < n; i++) {
        size_t row = kith_random_below(&random, rows->n_rows);
        work->lengths_sq[i] =
            kith_vectorize(dist, vectorizer, rows, row, sample->values + i * width).length_sq;
    }
    /* By inner product only rows of like length compete, so the sample shows their directions
     * alone. */
    const bool is_signed = dist->metric->traits.is_signed;
    float longest_sq = is_signed ? 1 : 16 * ranked(work->lengths_sq, n, n * 3 / 4, work->keys);
    for (size_t i = 0; i < n && longest_sq > 0; i++)
        if (work->lengths_sq[i] > (is_signed ? 0x1p-80F : longest_sq))
            for (size_t j = 0; j < width; j++)
                sample->values[i * width + j] *= sqrtf(longest_sq / work->lengths_sq[i]);
}

static void describe_sample(size_t width, const sample_stats *work, kith_vector_sample *sample)
{
    float *restrict means = work->means;
    float *restrict lows = work->lows;
    float *restrict highs = work->highs;
    float *restrict variances = sample->variances;
    for (size_t j = 0; j < width; j++) {
        means[j] = variances[j] = 0;
        lows[j] = highs[j] = sample->values[j];
    }
    const float share = 1 / (float)sample->n_rows;
    for (size_t i = 0; i < sample->n_rows; i++)
        for (size_t j = 0; j < width; j++) {
            float value = sample->values[i * width + j];
            means[j] += value * share;
            variances[j] += value * value * share;
            lows[j] = value < lows[j] ? value : lows[j];
            highs[j] = value > highs[j] ? value : highs[j];
        }
    for (size_t j = 0; j < width; j++) {
        variances[j] -= means[j] * means[j];
        work->ranges[j] = highs[j] - lows[j];
    }
}

static void move_origin(size_t column, float origin, kith_vectorizer *vectorizer)
{
    double centre = vectorizer->centre[column] + origin / vectorizer->gains[column];
    if (fabs(centre) <= DBL_MAX / 2)
        vectorizer->centre[column] = centre;
}

static void centre_on_mean(const kith_distance *dist, const sample_stats *work,
                           kith_vectorizer *vectorizer, kith_vector_sample *sample)
{
    for (size_t j = 0; j < dist->n_columns; j++)
        move_origin(j, work->means[j], vectorizer);
    for (size_t i = 0; i < sample->n_rows; i++)
        for (size_t j = 0; j < dist->n_columns; j++)
            sample->values[i * vectorizer->width + j] -= work->means[j];
}

/* Sums of differences need one step for all columns. It suits nine in ten of those that vary; a
 * wider one gets a window around its mean. */
static void fit_to_bytes(const kith_distance *dist, const sample_stats *work,
                         kith_vectorizer *vectorizer)
{
    size_t n = vectorizer->n_used;
    size_t n_varying = 0;
    for (size_t j = 0; j < n; j++)
        n_varying += work->ranges[j] > 0;
    float range = ranked(work->ranges, n, n - 1 - n_varying / 10, work->keys);
    double scale = vectorizer->scale * UINT8_MAX / range;
    if (!isfinite(scale))
        return;
    for (size_t j = 0; j < dist->n_columns; j++) {
        float low = fminf(work->means[j] - range / 2, work->highs[j] - range);
        move_origin(j, fmaxf(low, work->lows[j]), vectorizer);
    }
    set_scale(dist, scale, vectorizer);
}

bool kith_vectorizer_fit(const kith_distance *dist, const kith_matrix *rows, kith_arena *memory,
                         kith_arena *scratch, kith_vectorizer *vectorizer,
                         kith_vector_sample *sample)
{
    *vectorizer =
        (kith_vectorizer){.centre = kith_arena_zeroed(memory, dist->n_padded, sizeof(double))};
    vectorizer->gains = kith_arena_zeroed(memory, dist->n_padded, sizeof(double));
    if (dist->category_weights)
        vectorizer->one_hots = kith_arena_take(memory, dist->n_columns, sizeof(kith_one_hot));
    if (memory->failed)
        return false;
    lay_out_slots(dist, rows, vectorizer);
    const size_t width = vectorizer->width = kith_round_up(vectorizer->n_used, KITH_FLOAT_PAD);
    fit_to_pilots(dist, rows, vectorizer);

    sample->values = kith_arena_take(scratch, sample->n_rows, width * sizeof(float));
    sample->variances = kith_arena_take(scratch, width, sizeof(float));
    float *floats = kith_arena_take(scratch, 4 * width + sample->n_rows, sizeof *floats);
    uint64_t *keys = kith_arena_take(scratch, kith_max(sample->n_rows, width), sizeof *keys);
    if (scratch->failed)
        return false;
    sample_stats work = {floats + 4 * width, floats, floats + width, floats + 2 * width,
                         floats + 3 * width, keys};
    draw_sample(dist, rows, vectorizer, &work, sample);
    describe_sample(width, &work, sample);
    if (dist->metric->norm == KITH_NORM_1)
        fit_to_bytes(dist, &work, vectorizer);
    else if (!dist->metric->traits.is_signed)
        centre_on_mean(dist, &work, vectorizer, sample);
    return true;
}
