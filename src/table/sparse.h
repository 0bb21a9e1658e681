#ifndef KITH_TABLE_SPARSE_H
#define KITH_TABLE_SPARSE_H

#include "table/part.h"

/* The rows of complete parts, sparse or not, as one sparse matrix. It lies in `*storage`, which the
 * caller frees. */
kith_status kith_sparse_gather(const kith_table_part *parts, size_t n_parts, kith_matrix *out,
                               void **storage, kith_error *error);

#endif
