/* The inside of a kith_index, and what the files of this folder share. */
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

/* Checks a caller's shape and values, and returns the matrix with its stride filled in. Errors
 * count its rows from `first_row`. Any width will do until the index has one. */
kith_status kith_index_check(const kith_index *index, const kith_matrix *given, bool are_queries,
                             size_t first_row, kith_job *job, kith_matrix *matrix,
                             kith_error *error);

/* Gives a message to an engine's status, as in "no memory to VERB n NOUN". */
kith_status kith_error_from_status(kith_status status, const char *verb, size_t n, const char *noun,
                                   kith_error *error);

typedef struct {
    const kith_matrix *queries; /* NULL for the index's own rows, less the removed ones */
    size_t first_query;         /* the number that the filter and errors give the first of them */
    bool are_own;               /* query i is row i of the index, and no neighbour of itself */
    double radius;
    kith_row_filter filter;
    kith_run run;
    kith_search_stats *stats; /* may be NULL */
} kith_search_request;

/* The one search, under the public functions and the batch iterator.
 *
 * Goes by lists->k, into the caller's arrays; or if that is 0, by the radius, into new ones. If the
 * filter leaves any query fewer than k rows, the lists are closed up and given `starts`. */
kith_status kith_search(const kith_index *index, const kith_search_request *request,
                        kith_neighbours *lists, kith_error *error);

#endif
