#ifndef KITH_TASKS_EXPLAIN_COLUMN_SHARES_H
#define KITH_TASKS_EXPLAIN_COLUMN_SHARES_H

#include <kith/search.h>

/* Writes each column's share of the distance between a query and a row, of matrices that are
 * equally wide and dense or sparse. Shares add up to 1, or are all 0 where nothing differs.
 *
 * They are those of the sum under the root; in Chebyshev the largest differences share all. For
 * cosine it is the squared difference of the unit vectors, and for haversine the two terms of its
 * formula. */
kith_status kith_column_shares(const kith_space *space, const kith_matrix *queries, size_t query,
                               const kith_matrix *rows, size_t row, double *shares,
                               kith_error *error);

#endif
