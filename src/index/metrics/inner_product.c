/* Inner product: minus the dot product, so that the nearest row is still the first. */
#include "index/metrics/distance.h"

#include <math.h>

static void prepare(const kith_distance *dist, kith_prepared_query *query)
{
    for (size_t j = 0; dist->weights && j < dist->n_columns; j++)
        query->values[j] *= dist->weights[j];
}

/* A sum that overflows, whichever way, might truly be the largest. So it comes first, where the
 * search sees it and reports it. */
static void measure(const kith_distance *dist, const kith_prepared_query *query,
                    const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                    double *distances)
{
    double squares[KITH_MAX_PICKS];
    dist->kernels->dots(&(kith_pairs){query->values, dist->weights, NULL, rows, picks, n_picks},
                        distances, squares);
    for (size_t i = 0; i < n_picks; i++)
        distances[i] = isfinite(distances[i]) ? 0 - distances[i] : -INFINITY;
}

const kith_metric_class kith_inner_product = {
    .traits = {.name = "inner_product",
               .takes_weights = true,
               .is_signed = true,
               .ignores_magnitude = true},
    .prepare = prepare,
    .measure = measure,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 0.15,
};
