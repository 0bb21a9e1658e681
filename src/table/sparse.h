/* The cells of a sparse table. */
#ifndef KITH_TABLE_SPARSE_H
#define KITH_TABLE_SPARSE_H

#include "table/join.h"

double kith_sparse_get(const kith_matrix *matrix, size_t row, size_t column);

/* The rows of complete parts, sparse or not, as one sparse matrix. It lies in `*storage`, which the
 * caller frees. */
kith_status kith_sparse_gather(const kith_table_part *parts, size_t n_parts, kith_matrix *out,
                               void **storage, kith_error *error);

#endif
