/* Euclidean distance over the columns that both rows have, scaled up as if the others were like
 * those (Dixon, "Pattern recognition with partly missing data", 1979). It is no true metric, so
 * only engines/gaps.c can filter for it. */
#include "index/metrics/distance.h"

#include <math.h>

/* Below this sum, squares may have underflowed by enough to matter. */
static const double smallest_safe = 0x1p-960;

/* The same sum, with every difference enlarged by 2^600. */
static double sum_tiny(const kith_distance *dist, const double *query, const void *row,
                       kith_type type)
{
    double lanes[KITH_LANES] = {0};
    for (size_t j = 0; j < dist->n_columns; j++) {
        double difference = (query[j] - kith_value_get(row, type, j)) * 0x1p600;
        lanes[j % KITH_LANES] += isnan(difference) ? 0 : difference * difference;
    }
    return kith_lanes_sum(lanes);
}

static void measure(const kith_distance *dist, const kith_prepared_query *query,
                    const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                    double *distances)
{
    double counts[KITH_MAX_PICKS];
    const kith_pairs pairs = {query->values, .rows = rows, .picks = picks, .n_picks = n_picks};
    dist->kernels->shared_squares(&pairs, distances, counts);
    for (size_t i = 0; i < n_picks; i++) {
        const bool is_tiny = distances[i] < smallest_safe;
        double sum =
            is_tiny ? sum_tiny(dist, query->values, kith_matrix_row(rows, picks[i]), rows->type)
                    : distances[i];
        /* Dividing first makes equal ratios tie exactly. */
        distances[i] = counts[i] > 0 ? sqrt(sum / counts[i] * (double)dist->n_columns) : NAN;
        distances[i] *= is_tiny ? 0x1p-600 : 1;
    }
}

const kith_metric_class kith_nan_euclidean = {
    .traits = {.name = "nan_euclidean", .takes_gaps = true, .depends_on_width = true},
    .measure = measure,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 0.2,
};
