#include "tasks/audit/outlier_factor.h"

#include "index/batches.h"

void kith_mean_reachabilities(const kith_neighbours *lists, const double *k_distances, double floor,
                              double *means)
{
    for (size_t query = 0; query < lists->n_queries; query++) {
        const kith_neighbours list = kith_neighbours_of(lists, query);
        double mean = 0;
        for (size_t i = 0; i < list.k; i++) {
            double least = k_distances[list.rows[i]];
            mean += (list.distances[i] > least ? list.distances[i] : least) / (double)list.k;
        }
        means[query] = mean + floor;
    }
}

void kith_outlier_factors(const kith_neighbours *lists, const double *row_means,
                          const double *query_means, double *factors)
{
    for (size_t query = 0; query < lists->n_queries; query++) {
        const kith_neighbours list = kith_neighbours_of(lists, query);
        double sum = 0;
        for (size_t i = 0; i < list.k; i++) {
            double theirs = row_means[list.rows[i]];
            sum += query_means[query] == theirs ? 1 : query_means[query] / theirs;
        }
        factors[query] = list.k ? sum / (double)list.k : 1;
    }
}
