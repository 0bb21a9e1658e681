/* The defining distance between sparse rows. */
#ifndef KITH_INDEX_METRICS_SPARSE_H
#define KITH_INDEX_METRICS_SPARSE_H

#include "index/metrics/distance.h"

/* How many doubles of work space measuring needs, if two rows hold n_values between them. */
size_t kith_sparse_work_size(const kith_distance *dist, size_t n_values);

/* Bit for bit what the metric gives for the dense forms. */
double kith_sparse_measure(const kith_distance *dist, const kith_matrix *queries, size_t query,
                           const kith_matrix *rows, size_t row, double *work);

#endif
