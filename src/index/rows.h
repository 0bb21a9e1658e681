/* Matrices of the engine's own, filled from rows of any type and form. */
#ifndef KITH_INDEX_ROWS_H
#define KITH_INDEX_ROWS_H

#include <kith/core.h>

/* The values that a row has when it is made sparse. */
size_t kith_row_count_values(const kith_matrix *matrix, size_t row);

/* The size of one block that holds a matrix of this shape. `n_values` counts only if it is sparse.
 */
size_t kith_rows_bytes(const kith_matrix *shape, bool is_sparse, size_t n_values);

/* Lays such a matrix out in the block. */
kith_matrix kith_rows_lay_out(const kith_matrix *shape, bool is_sparse, size_t n_values,
                              void *block);

/* Copies a row to a matrix whose memory is writable and whose type holds it. A sparse target is
 * filled in order. */
void kith_rows_put(const kith_matrix *source, size_t source_row, const kith_matrix *target,
                   size_t row);

#endif
