/* Minkowski, for a p other than 1, 2 and infinity. */
#include "base/elementary.h"
#include "index/metrics/distance.h"

#include <float.h>
#include <math.h>

/* The sum of (difference / unit)^p. */
static double sum_powers(const kith_distance *dist, const double *query, const void *row,
                         kith_type type, double unit, double *largest)
{
    double lanes[KITH_LANES] = {0};
    *largest = 0;
    for (size_t j = 0; j < dist->n_columns; j++) {
        double difference =
            kith_distance_difference(dist, j, query[j], kith_value_get(row, type, j));
        if (difference == 0)
            continue;
        *largest = difference > *largest ? difference : *largest;
        lanes[j % KITH_LANES] += kith_pow(difference / unit, dist->p);
    }
    return kith_lanes_sum(lanes);
}

static void measure(const kith_distance *dist, const kith_prepared_query *query,
                    const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                    double *distances)
{
    for (size_t i = 0; i < n_picks; i++) {
        const void *row = kith_matrix_row(rows, picks[i]);
        double unit = 1;
        double largest;
        double sum = sum_powers(dist, query->values, row, rows->type, unit, &largest);
        /* With a large p, everyday differences have powers that leave the range of a double. */
        if ((sum < 0x1p-960 || isinf(sum)) && largest > 0 && !isinf(largest)) {
            unit = largest;
            sum = sum_powers(dist, query->values, row, rows->type, unit, &largest);
        }
        distances[i] = unit * kith_pow(sum, 1 / dist->p);
    }
}

/* No difference exceeds the distance. The margin is far above what kith_pow, and the rounding of
 * 1 / p in an exponent, can cost; a p below 1 magnifies errors by 1 / p. */
static double reach(const kith_distance *dist, double distance)
{
    double margin = (double)(dist->n_columns + 4096) * DBL_EPSILON * (1 + 1 / dist->p);
    return distance * (1 + margin) + DBL_MIN;
}

const kith_metric_class kith_minkowski = {
    .traits = {.name = "minkowski",
               .takes_p = true,
               .takes_weights = true,
               .takes_categories = true},
    .measure = measure,
    .reach = reach,
    .norm = KITH_NORM_MAX,
    .column_nanoseconds = 15,
    .is_costly = true,
};
