/* The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000): how many times sparser the rows
 * are around a query than around its neighbours. It is about 1 inside a cluster of any density.
 *
 * The paper's density is the inverse of the mean reachability. We keep that mean itself, and so
 * never divide by 0 among duplicates. */
#ifndef KITH_TASKS_AUDIT_OUTLIER_FACTOR_H
#define KITH_TASKS_AUDIT_OUTLIER_FACTOR_H

#include <kith/search.h>

/* A neighbour's reachability is its distance from the query, but at least its own k-distance: that
 * to its k-th neighbour. Writes each list's mean of those, plus `floor`. */
void kith_mean_reachabilities(const kith_neighbours *lists, const double *k_distances, double floor,
                              double *means);

/* Takes those means for the indexed rows and for the queries. An empty list has a factor of 1. */
void kith_outlier_factors(const kith_neighbours *lists, const double *row_means,
                          const double *query_means, double *factors);

#endif
