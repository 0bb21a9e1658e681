/* An index as a cache in a file. Its layout is that of one instruction set and one version of the
 * engines, and a tag says which: a reader whose tag differs builds the index from the rows. */
#ifndef KITH_INDEX_CACHE_H
#define KITH_INDEX_CACHE_H

#include "index/transfer.h"

#include <kith/search.h>

/* Gives the bytes to write, as pieces that mostly point into the index. The writer starts each on
 * a multiple of KITH_PIECE_ALIGNMENT, padding with zeros. The same rows and options give the same
 * bytes. There are no pieces for sparse rows, rows with gaps, copied rows that were narrowed to
 * bytes, or an index in blocks.
 *
 * The index must have one segment and no erased row. Marks of removal are not saved. */
kith_status kith_index_save(const kith_index *index, kith_arena *memory, kith_span **pieces,
                            size_t *n_pieces, kith_error *error);

/* As kith_index_create with `borrow`, but it builds nothing and reads no row. `cache` starts on a
 * multiple of KITH_PIECE_ALIGNMENT. It and `file`, which may be NULL, must outlive the index.
 *
 * `*index` is NULL, with KITH_OK, if the cache is empty or its tag does not fit. Codes and rows are
 * checked against `file` as they are read. Searches fail once any check has; after copying rows out
 * of the index, ask kith_checksums_status. */
kith_status kith_index_open(const kith_matrix *rows, const kith_index_options *options,
                            kith_span cache, kith_checksums *file, kith_index **index,
                            kith_error *error);

#endif
