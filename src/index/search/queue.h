/* Hands out a search's queries a chunk at a time, so that memory does not grow with their number.
 * Within a chunk, queries that are near each other come together: a batch of them then needs the
 * same rows. */
#ifndef KITH_INDEX_SEARCH_QUEUE_H
#define KITH_INDEX_SEARCH_QUEUE_H

#include "index/index.h"

typedef struct {
    const kith_matrix *matrix;
    size_t matrix_row;
    size_t number;   /* which of the results is its own */
    int64_t own_row; /* -1 unless it is a row of the index */
} kith_queued_query;

/* Set the first four members, and zero the rest. */
typedef struct {
    const kith_index *index;
    const kith_matrix *queries; /* NULL for the index's own rows */
    size_t n_queries;
    const kith_segment *order_of; /* whose order the queries are put in */

    kith_queued_query *entries;
    size_t n_entries; /* in this chunk; 0 at the end */
    size_t n_earlier;
    size_t segment, position, next_row; /* how far the index's own rows have come */
    size_t *n_removed_before;           /* for each word of the bitmap */
    kith_arena scratch;
} kith_queue;

kith_status kith_queue_advance(kith_queue *queue, kith_job *job);
void kith_queue_release(kith_queue *queue);

#endif
