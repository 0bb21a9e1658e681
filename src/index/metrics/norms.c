/* Euclidean and its square, Manhattan, Chebyshev and Hamming: what the kernels compute directly. */
#include "base/memory.h"
#include "index/metrics/distance.h"

#include <float.h>
#include <math.h>

static void measure_norm(const kith_distance *dist, const kith_prepared_query *query,
                         const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                         double *distances)
{
    kith_pairs pairs = {query->values, dist->weights, dist->mismatches, rows, picks, n_picks};
    dist->kernels->distances(&pairs, dist->metric->norm, distances);
}

/* Below this distance, squares may have underflowed by enough to matter. */
static const double smallest_safe = 0x1p-480;

/* The same sum, with every difference enlarged by an exact factor. */
static double measure_tiny(const kith_distance *dist, const double *query, const void *row,
                           kith_type type)
{
    double lanes[KITH_LANES] = {0};
    for (size_t j = 0; j < dist->n_columns; j++) {
        double value = kith_value_get(row, type, j);
        if (value == query[j])
            continue;
        double difference = kith_distance_difference(dist, j, query[j], value) * 0x1p600;
        bool is_category = dist->category_weights && dist->category_weights[j] > 0;
        lanes[j % KITH_LANES] += (is_category ? 2 : 1) * (difference * difference);
    }
    return sqrt(kith_lanes_sum(lanes)) * 0x1p-600;
}

/* Nearly all tiny distances are those of equal rows, which are quick to tell. */
static bool are_equal(const kith_distance *dist, const double *query, const kith_matrix *rows,
                      uint32_t pick)
{
    if (rows->type == KITH_FLOAT64)
        return memcmp(query, kith_matrix_row(rows, pick), dist->n_columns * sizeof *query) == 0;
    double sums[4];
    dist->kernels->distances(&(kith_pairs){query, NULL, NULL, rows, &pick, 1}, KITH_NORM_1, sums);
    return sums[0] == 0;
}

static void measure_euclidean(const kith_distance *dist, const kith_prepared_query *query,
                              const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                              double *distances)
{
    measure_norm(dist, query, rows, picks, n_picks, distances);
    /* Distances order as their bits do, and this test vectorises. Kernels fill whole fours. */
    uint64_t safe_bits;
    memcpy(&safe_bits, &smallest_safe, sizeof safe_bits);
    uint64_t borrows = 0;
    for (size_t i = 0; i < kith_round_up(n_picks, 4); i++) {
        uint64_t bits;
        memcpy(&bits, &distances[i], sizeof bits);
        borrows |= bits - safe_bits;
    }
    for (size_t i = 0; borrows >> 63 && i < n_picks; i++)
        if (distances[i] < smallest_safe && !are_equal(dist, query->values, rows, picks[i]))
            distances[i] =
                measure_tiny(dist, query->values, kith_matrix_row(rows, picks[i]), rows->type);
}

static void measure_squared(const kith_distance *dist, const kith_prepared_query *query,
                            const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                            double *distances)
{
    kith_pairs pairs = {query->values, dist->weights, dist->mismatches, rows, picks, n_picks};
    dist->kernels->squared_distances(&pairs, distances);
}

static void measure_hamming(const kith_distance *dist, const kith_prepared_query *query,
                            const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                            double *distances)
{
    measure_norm(dist, query, rows, picks, n_picks, distances);
    double total = dist->total_weight > 0 ? dist->total_weight : 1;
    for (size_t i = 0; i < n_picks; i++)
        distances[i] = isinf(total) ? INFINITY : distances[i] / total;
}

/* Each column costs at most a few roundings, relative to the result or, if it is subnormal, to
 * the smallest double. */
static double reach_of_norm(const kith_distance *dist, double distance)
{
    return distance * (1 + (double)(dist->n_columns + 8) * DBL_EPSILON) + DBL_MIN;
}

/* All the squares that underflow come to less than DBL_MIN. */
static double reach_of_square(const kith_distance *dist, double distance)
{
    return reach_of_norm(dist, sqrt(distance + DBL_MIN));
}

const kith_metric_class kith_sqeuclidean = {
    .traits = {.name = "sqeuclidean",
               .takes_weights = true,
               .takes_categories = true,
               .is_squared = true,
               .squares_differences = true,
               .survives_projection = true},
    .measure = measure_squared,
    .reach = reach_of_square,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 0.1,
};

const kith_metric_class kith_euclidean = {
    .traits = {.name = "euclidean",
               .takes_weights = true,
               .takes_categories = true,
               .squares_differences = true,
               .survives_projection = true},
    .measure = measure_euclidean,
    .reach = reach_of_norm,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 0.1,
};

const kith_metric_class kith_manhattan = {
    .traits = {.name = "manhattan", .takes_weights = true, .takes_categories = true},
    .measure = measure_norm,
    .reach = reach_of_norm,
    .norm = KITH_NORM_1,
    .column_nanoseconds = 0.1,
};

const kith_metric_class kith_chebyshev = {
    .traits = {.name = "chebyshev", .takes_weights = true, .takes_categories = true},
    .measure = measure_norm,
    .reach = reach_of_norm,
    .norm = KITH_NORM_MAX,
    .column_nanoseconds = 0.1,
};

const kith_metric_class kith_hamming = {
    .traits = {.name = "hamming",
               .takes_weights = true,
               .takes_categories = true,
               .is_categorical = true,
               .ignores_magnitude = true,
               .depends_on_width = true},
    .measure = measure_hamming,
    .norm = KITH_NORM_1,
    .column_nanoseconds = 0.2,
};
