/* Jaccard: a row is the set of its columns that are not 0. The counts are exact, so the one
 * division is the only rounding. */
#include "index/metrics/distance.h"

static void measure(const kith_distance *dist, const kith_prepared_query *query,
                    const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                    double *distances)
{
    for (size_t i = 0; i < n_picks; i++) {
        const void *row = kith_matrix_row(rows, picks[i]);
        size_t n_in_one = 0, n_in_either = 0;
        for (size_t j = 0; j < dist->n_columns; j++) {
            const bool in_query = query->values[j] != 0,
                       in_row = kith_value_get(row, rows->type, j) != 0;
            n_in_one += in_query ^ in_row;
            n_in_either += in_query | in_row;
        }
        distances[i] = n_in_either ? (double)n_in_one / (double)n_in_either : 0;
    }
}

const kith_metric_class kith_jaccard = {
    .traits = {.name = "jaccard", .is_binary = true, .ignores_magnitude = true},
    .measure = measure,
    .norm = KITH_NORM_1,
    .column_nanoseconds = 1,
};
