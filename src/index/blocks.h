/* Borrowed rows whose index would not fit in memory. They are kept as a plain scan, which needs
 * none, and a search with many queries indexes them a block at a time. */
#ifndef KITH_INDEX_BLOCKS_H
#define KITH_INDEX_BLOCKS_H

#include "index/engine.h"

/* The rows in a block, or 0 if an index of them all fits in `memory_bytes`. */
size_t kith_block_rows(const kith_distance *dist, const kith_matrix *rows, size_t memory_bytes);

/* Indexes the segment's block from row `first` on. Release it even after a failure. */
kith_status kith_block_build(const kith_distance *dist, const kith_segment *segment, size_t first,
                             kith_algorithm algorithm, kith_job *job, kith_segment *block);

#endif
