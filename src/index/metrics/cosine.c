/* Cosine: 1 - dot / sqrt(xx * yy), clamped to [0, 2].
 *
 * For a row and itself the three sums are the same operations on the same values, and the root of
 * a rounded square is exact, so the distance is exactly 0. A vector whose square is out of the
 * safe range is first multiplied by a power of two, which changes no angle. */
#include "index/metrics/distance.h"

#include <float.h>
#include <limits.h>
#include <math.h>

static bool is_safe(double square)
{
    return square >= 0x1p-400 && square <= 0x1p400;
}

/* value * weight as fraction * 2^exponent, which cannot overflow. */
static double split_product(double value, double weight, int *exponent)
{
    int of_weight;
    double fraction = frexp(value, exponent) * frexp(weight, &of_weight);
    *exponent += of_weight;
    return fraction;
}

/* The exponent of the largest weighted value, or INT_MIN for a zero vector. */
static int largest_exponent(const kith_distance *dist, const void *row, kith_type type)
{
    int largest = INT_MIN;
    /* No bound holds for a zero row, so every query measures it. */
    const char *bytes = row;
    if (!bytes[0] && !memcmp(bytes, bytes + 1, kith_row_bytes(type, dist->n_columns) - 1))
        return largest;
    for (size_t j = 0; j < dist->n_columns; j++) {
        double value = kith_value_get(row, type, j);
        int exponent;
        if (value != 0 && split_product(value, kith_distance_weight(dist, j), &exponent) != 0 &&
            exponent > largest)
            largest = exponent;
    }
    return largest;
}

static double prescaled(const kith_distance *dist, double value, size_t column, int largest)
{
    int exponent;
    double fraction = split_product(value, kith_distance_weight(dist, column), &exponent);
    return fraction == 0 ? 0 : ldexp(fraction, exponent - largest);
}

static double weighted_square(const kith_distance *dist, const kith_matrix *rows, uint32_t row,
                              const double *weights)
{
    double dots[4];
    double squares[4];
    dist->kernels->dots(&(kith_pairs){NULL, weights, NULL, rows, &row, 1}, dots, squares);
    return squares[0];
}

static void prepare(const kith_distance *dist, kith_prepared_query *query)
{
    double *values = query->values;
    kith_matrix self = kith_matrix_dense(values, KITH_FLOAT64, 1, dist->n_columns);
    query->extra = weighted_square(dist, &self, 0, dist->weights);
    if (is_safe(query->extra)) {
        for (size_t j = 0; dist->weights && j < dist->n_columns; j++)
            values[j] *= dist->weights[j];
        return;
    }
    int largest = largest_exponent(dist, values, KITH_FLOAT64);
    for (size_t j = 0; j < dist->n_columns; j++)
        values[j] = prescaled(dist, values[j], j, largest);
    query->extra = weighted_square(dist, &self, 0, NULL);
}

static void sum_prescaled(const kith_distance *dist, const double *query, const void *row,
                          kith_type type, double *dot, double *square)
{
    double dots[KITH_LANES] = {0};
    double squares[KITH_LANES] = {0};
    int largest = largest_exponent(dist, row, type);
    for (size_t j = 0; largest != INT_MIN && j < dist->n_columns; j++) {
        double value = prescaled(dist, kith_value_get(row, type, j), j, largest);
        dots[j % KITH_LANES] += query[j] * value;
        squares[j % KITH_LANES] += value * value;
    }
    *dot = kith_lanes_sum(dots);
    *square = kith_lanes_sum(squares);
}

static void measure(const kith_distance *dist, const kith_prepared_query *query,
                    const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                    double *distances)
{
    double *dots = distances;
    double squares[KITH_MAX_PICKS];
    kith_pairs pairs = {query->values, dist->weights, NULL, rows, picks, n_picks};
    dist->kernels->dots(&pairs, dots, squares);
    for (size_t i = 0; i < n_picks; i++) {
        if (!is_safe(squares[i]))
            sum_prescaled(dist, query->values, kith_matrix_row(rows, picks[i]), rows->type,
                          &dots[i], &squares[i]);
        double lengths = sqrt(squares[i] * query->extra);
        double distance = lengths > 0 ? 1 - dots[i] / lengths : 1;
        distances[i] = distance < 0 ? 0 : distance > 2 ? 2 : distance;
    }
}

/* Between unit vectors, |x - y|^2 = 2 * distance. The three sums, and an engine's own normalising,
 * each move that by at most n_columns roundings of 1. */
static double reach(const kith_distance *dist, double distance)
{
    return sqrt(2 * (distance + (double)(4 * dist->n_columns + 16) * DBL_EPSILON));
}

double kith_cosine_inverse_length(const kith_distance *dist, const kith_matrix *rows, size_t row)
{
    kith_matrix one = kith_matrix_dense(kith_matrix_row(rows, row), rows->type, 1, rows->n_columns);
    double square = weighted_square(dist, &one, 0, dist->weights);
    return is_safe(square) ? 1 / sqrt(square) : INFINITY;
}

const kith_metric_class kith_cosine = {
    .traits = {.name = "cosine",
               .takes_weights = true,
               .is_squared = true,
               .is_angular = true,
               .ignores_magnitude = true,
               .survives_projection = true},
    .prepare = prepare,
    .measure = measure,
    .reach = reach,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 0.15,
};
