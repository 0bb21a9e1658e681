/* The parts of a search: the queue of its queries, its filter's lists of rows, and its results. */
#ifndef KITH_INDEX_SEARCH_SEARCH_H
#define KITH_INDEX_SEARCH_SEARCH_H

#include "base/system/locks.h"
#include "index/index.h"

typedef struct {
    const kith_matrix *matrix;
    size_t matrix_row;
    size_t number;   /* which of the results is its own */
    int64_t own_row; /* -1 unless it is a row of the index */
} kith_queued_query;

/* Hands out a search's queries a chunk at a time, so that memory does not grow with their number.
 * Within a chunk, queries that are near each other come together: a batch of them then needs the
 * same rows. Set the first five members, and zero the rest. */
typedef struct {
    const kith_index *index;
    const kith_search_request *request;
    size_t n_queries;
    const kith_segment *order_of; /* whose order the queries are put in */
    kith_arena *scratch;          /* rewound for each chunk */

    kith_queued_query *entries;
    size_t n_entries; /* in this chunk */
    size_t n_earlier;
    size_t segment, position, next_row; /* how far the index's own rows have come */
} kith_queue;

/* Some queries must be left. */
kith_status kith_queue_advance(kith_queue *queue, kith_job *job);

/* A search's filter, for one segment. Starts zeroed. */
typedef struct {
    /* For queries that it leaves few rows, those rows, as kith_segment_measure_rows takes them.
     * NULL if listing them would not pay. */
    const uint32_t *members;
    const struct kith_member_range *ranges;
    size_t first_query, n_queries;
    bool is_shared; /* all queries have the first range */
    kith_filter_memo memo;
} kith_filter_plan;

kith_status kith_filter_plan_make(const kith_segment *segment, const kith_search_request *request,
                                  size_t n_queries, size_t k, kith_job *job, kith_arena *memory,
                                  kith_filter_plan *plan);

/* Searches for the queries whose rows are best measured one by one, and hands the others on. */
void kith_filter_plan_search(const kith_filter_plan *plan, const kith_segment *segment,
                             const kith_query_batch *batch, kith_sub_batch *others);

/* Where finished queries leave their neighbours, from any thread and in any order. */
typedef struct {
    kith_neighbours neighbours; /* with a k, the caller's arrays */
    double radius;
    const double *radii;         /* if not NULL, each query's own */
    kith_neighbour **lists;      /* in a radius search, each query's, until all lengths are known */
    atomic_ptrdiff_t allowance;  /* see kith_topk */
    bool is_capped, is_padded;   /* as in the request */
    bool has_earlier, has_later; /* passes of the search */
    atomic_bool has_short_list;  /* of the last pass. Until closing, one is padded. */
    kith_mutex mutex;
    kith_queued_query
        overflow; /* the first whose distance to a neighbour overflowed, if it has a matrix */
    int64_t overflow_row; /* that neighbour */
} kith_results;

/* False if out of memory. Close it even then. */
bool kith_results_open(kith_neighbours lists, const kith_search_request *request,
                       kith_results *results);

/* An empty list for one query. `items` has room for kith_topk_capacity(k). */
kith_topk kith_results_start_list(kith_results *results, size_t query, kith_neighbour *items);

/* Puts back in a query's list what earlier passes delivered. */
void kith_results_resume(kith_results *results, size_t query, kith_topk *topk);

/* Frees what a list from kith_results_start_list has grown. */
void kith_results_drop_list(kith_topk *topk);

/* Starts fetching the memory that a query's neighbours will be delivered to. */
void kith_results_prefetch(const kith_results *results, size_t query);

/* Takes over the list. False if out of memory. */
bool kith_results_deliver(kith_results *results, const kith_queued_query *entry, kith_topk *topk);

/* Fails if a distance overflowed, or a file has changed or is damaged. `request` is the caller's.
 */
kith_status kith_results_check(const kith_results *results, const kith_index *index,
                               const kith_search_request *request, kith_error *error);

/* Completes `neighbours` if `status` is KITH_OK, and cleans up. */
kith_status kith_results_close(kith_results *results, kith_status status, kith_error *error);

/* Delivers every list of a search without queries, if that is quicker by pairs. Otherwise it
 * measures none. */
kith_status kith_search_pairs(const kith_index *index, const kith_search_request *request,
                              kith_job *job, kith_results *results, uint64_t *n_measured);

#endif
