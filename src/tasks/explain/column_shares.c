/* Which columns a distance comes from. Each gets a size; a power of the sizes, taken after dividing
 * by the largest so that nothing overflows, adds up to what the metric measures. */
#include <math.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "index/metrics/distance.h"
#include "tasks/explain/explain.h"

/* Returns the divisor, having left zeros as they are. */
static double divide_by_largest(double *values, size_t n)
{
    double largest = 0;
    for (size_t j = 0; j < n; j++)
        largest = fabs(values[j]) > largest ? fabs(values[j]) : largest;
    for (size_t j = 0; largest > 0 && j < n; j++)
        values[j] /= largest;
    return largest;
}

static void make_unit(const kith_distance *dist, double *values)
{
    size_t n = dist->n_columns;
    divide_by_largest(values, n);
    for (size_t j = 0; j < n; j++)
        values[j] *= kith_distance_weight(dist, j);
    if (divide_by_largest(values, n) == 0)
        return;
    double square = 0;
    for (size_t j = 0; j < n; j++)
        square += values[j] * values[j];
    for (size_t j = 0; j < n; j++)
        values[j] /= sqrt(square);
}

/* Turns the query's values `a` into the sizes, spoiling `b`, and returns their power. */
static double size_columns(const kith_distance *dist, double *a, double *b)
{
    if (dist->metric->traits.is_on_sphere) {
        double radians = dist->on_earth ? M_PI / 180 : 1;
        double narrowing = sqrt(fabs(kith_cos(a[0] * radians) * kith_cos(b[0] * radians)));
        a[0] = fabs(kith_sin((a[0] - b[0]) * radians / 2));
        a[1] = fabs(kith_sin((a[1] - b[1]) * radians / 2)) * narrowing;
        return 2;
    }
    if (dist->metric->traits.is_angular) {
        make_unit(dist, a);
        make_unit(dist, b);
        for (size_t j = 0; j < dist->n_columns; j++)
            a[j] = fabs(a[j] - b[j]);
        return 2;
    }
    /* A dot product has no differences: the shares are those of its terms' sizes. */
    if (dist->metric->traits.is_signed) {
        for (size_t j = 0; j < dist->n_columns; j++)
            a[j] = sqrt(fabs(a[j])) * sqrt(fabs(b[j])) * kith_distance_weight(dist, j);
        return 2;
    }
    for (size_t j = 0; dist->metric->traits.is_binary && j < dist->n_columns; j++) {
        a[j] = a[j] != 0;
        b[j] = b[j] != 0;
    }
    bool is_euclidean = dist->metric->traits.squares_differences;
    for (size_t j = 0; j < dist->n_columns; j++) {
        bool is_category = dist->category_weights && dist->category_weights[j] > 0;
        a[j] = kith_distance_difference(dist, j, a[j], b[j]) *
               (is_euclidean && is_category ? M_SQRT2 : 1);
    }
    return is_euclidean                      ? 2
           : dist->metric == &kith_chebyshev ? INFINITY
           : dist->metric->traits.takes_p    ? dist->p
                                             : 1;
}

static kith_status normalise(double *sizes, size_t n, double power, kith_error *error)
{
    for (size_t j = 0; j < n; j++)
        if (!isfinite(sizes[j]))
            return kith_fail(error, KITH_ERR_DATA, "the difference in column %zu is not finite", j);
    if (divide_by_largest(sizes, n) == 0)
        return KITH_OK;
    double total = 0;
    for (size_t j = 0; j < n; j++) {
        double size = sizes[j];
        total += sizes[j] = power == 1 ? size : power == 2 ? size * size : kith_pow(size, power);
    }
    for (size_t j = 0; j < n; j++)
        sizes[j] /= total;
    return KITH_OK;
}

kith_status kith_column_shares(const kith_space *space, const kith_matrix *queries, size_t query,
                               const kith_matrix *rows, size_t row, double *shares,
                               kith_error *error)
{
    size_t n = rows->n_columns;
    if (queries->n_columns != n)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the queries have %zu columns, but the rows %zu",
                         queries->n_columns, n);
    if (query >= queries->n_rows || row >= rows->n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "query %zu and row %zu are asked for, but there are %zu and %zu", query,
                         row, queries->n_rows, rows->n_rows);
    KITH_SCOPED_BLOCK double *other = kith_allocate(n, sizeof *other);
    if (!other)
        return kith_fail_memory(error, "for %zu columns", n);
    kith_matrix_read_row(queries, query, n, shares);
    kith_matrix_read_row(rows, row, n, other);
    kith_distance dist;
    KITH_TRY(kith_distance_init(space, rows, NULL, &dist, error));
    double power = size_columns(&dist, shares, other);
    kith_distance_release(&dist);
    return normalise(shares, n, power, error);
}
