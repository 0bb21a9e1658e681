/* The inside of a kith_index. */
#ifndef KITH_INDEX_INDEX_H
#define KITH_INDEX_INDEX_H

#include "index/engine.h"

struct kith_index {
    kith_distance dist;
    const kith_isa *isa;
    kith_method method;
    kith_segment *segments; /* in row order */
    size_t n_segments, segments_capacity;
    size_t n_rows, n_removed;
    uint64_t *live; /* one bit a row, which removing it clears */
    size_t live_capacity;
};

static inline bool kith_index_is_removed(const kith_index *index, size_t row)
{
    return !kith_bit_is_set(index->live, row);
}

const kith_segment *kith_segment_largest(const kith_segment *segments, size_t n);

/* A view of one row, in time linear in its segment's size. */
kith_matrix kith_index_find_row(const kith_index *index, size_t row);

#endif
