/* Cosine: 1 - dot / sqrt(xx * yy), clamped to [0, 2].
 *
 * For a row and itself the three sums are the same operations on the same values, and the root of
 * a rounded square is exact, so the distance is exactly 0. A vector whose square is out of the
 * safe range is first multiplied by a power of two, which changes no angle. */
#include "base/matrix.h"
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
static int largest_exponent(const kith_ruler *ruler, const void *row, kith_type type)
{
    int largest = INT_MIN;
    for (size_t j = 0; j < ruler->n_columns; j++) {
        double value = kith_value_get(row, type, j);
        int exponent;
        if (value != 0 && split_product(value, kith_ruler_weight(ruler, j), &exponent) != 0 &&
            exponent > largest)
            largest = exponent;
    }
    return largest;
}

static double prescaled(const kith_ruler *ruler, double value, size_t column, int largest)
{
    int exponent;
    double fraction = split_product(value, kith_ruler_weight(ruler, column), &exponent);
    return fraction == 0 ? 0 : ldexp(fraction, exponent - largest);
}

static double weighted_square(const kith_ruler *ruler, const kith_matrix *rows, uint32_t row,
                              const double *weights)
{
    double dots[4];
    double squares[4];
    ruler->kernels->dots(&(kith_pairs){NULL, weights, NULL, rows, &row, 1}, dots, squares);
    return squares[0];
}

static void prepare(const kith_ruler *ruler, kith_point *point)
{
    double *values = point->values;
    kith_matrix self = kith_matrix_dense(values, KITH_FLOAT64, 1, ruler->n_columns);
    point->extra = weighted_square(ruler, &self, 0, ruler->weights);
    if (is_safe(point->extra)) {
        for (size_t j = 0; ruler->weights && j < ruler->n_columns; j++)
            values[j] *= ruler->weights[j];
        return;
    }
    int largest = largest_exponent(ruler, values, KITH_FLOAT64);
    for (size_t j = 0; j < ruler->n_columns; j++)
        values[j] = prescaled(ruler, values[j], j, largest);
    point->extra = weighted_square(ruler, &self, 0, NULL);
}

static void sum_prescaled(const kith_ruler *ruler, const double *query, const void *row,
                          kith_type type, double *dot, double *square)
{
    double dots[KITH_LANES] = {0};
    double squares[KITH_LANES] = {0};
    int largest = largest_exponent(ruler, row, type);
    for (size_t j = 0; largest != INT_MIN && j < ruler->n_columns; j++) {
        double value = prescaled(ruler, kith_value_get(row, type, j), j, largest);
        dots[j % KITH_LANES] += query[j] * value;
        squares[j % KITH_LANES] += value * value;
    }
    *dot = kith_lanes_sum(dots);
    *square = kith_lanes_sum(squares);
}

static void measure(const kith_ruler *ruler, const kith_point *point, const kith_matrix *rows,
                    const uint32_t *picks, size_t n_picks, double *distances)
{
    double *dots = distances;
    double squares[KITH_MAX_PICKS];
    kith_pairs pairs = {point->values, ruler->weights, NULL, rows, picks, n_picks};
    ruler->kernels->dots(&pairs, dots, squares);
    for (size_t i = 0; i < n_picks; i++) {
        if (!is_safe(squares[i]))
            sum_prescaled(ruler, point->values, kith_matrix_row(rows, picks[i]), rows->type,
                          &dots[i], &squares[i]);
        double lengths = sqrt(squares[i] * point->extra);
        double distance = lengths > 0 ? 1 - dots[i] / lengths : 1;
        distances[i] = distance < 0 ? 0 : distance > 2 ? 2 : distance;
    }
}

/* Between unit vectors, |x - y|^2 = 2 * distance. The three sums, and a filter's own normalising,
 * each move that by at most n_columns roundings of 1. */
static double reach(const kith_ruler *ruler, double distance)
{
    return sqrt(2 * (distance + (double)(4 * ruler->n_columns + 16) * DBL_EPSILON));
}

double kith_cosine_inverse_length(const kith_ruler *ruler, const kith_matrix *rows, size_t row)
{
    kith_matrix one = kith_matrix_dense(kith_matrix_row(rows, row), rows->type, 1, rows->n_columns);
    double square = weighted_square(ruler, &one, 0, ruler->weights);
    return is_safe(square) ? 1 / sqrt(square) : INFINITY;
}

const kith_metric_class kith_cosine = {
    .traits = {.name = "cosine",
               .takes_weights = true,
               .is_angular = true,
               .ignores_magnitude = true,
               .survives_projection = true},
    .prepare = prepare,
    .measure = measure,
    .reach = reach,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 0.15,
};
