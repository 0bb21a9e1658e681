#ifndef KITH_INDEX_INDEX_H
#define KITH_INDEX_INDEX_H

#include "index/segment.h"

struct kith_index {
    kith_ruler ruler;
    const kith_isa *isa;
    kith_method method;
    kith_segment *segments; /* in row order */
    size_t n_segments, segments_capacity;
    size_t n_rows, n_removed;
    uint64_t *removed; /* one bit a row */
    size_t removed_capacity;
};

const kith_segment *kith_segment_largest(const kith_segment *segments, size_t n);

/* Checks a caller's matrix, and returns it with its stride filled in. `noun` is "row" or "query",
 * and `n_columns` is 0 if any width will do. */
kith_status kith_matrix_check(const kith_kernels *kernels, const kith_matrix *given,
                              const char *noun, size_t n_columns, kith_job *job,
                              kith_matrix *matrix, kith_error *error);

/* Gives a message to an engine's status. */
kith_status kith_explain(kith_status status, const char *verb, size_t n, const char *noun,
                         kith_error *error);

#endif
