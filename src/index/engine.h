/* An engine decides which of a segment's points a query has to measure. */
#ifndef KITH_INDEX_ENGINE_H
#define KITH_INDEX_ENGINE_H

#include "index/segment.h"
#include "index/transfer.h"

/* For each point of a segment, its k nearest rows, which may include its own. */
typedef struct {
    size_t k;
    const kith_row_filter *filter; /* NULL, or symmetric; it knows a query by its row */
    size_t memory_bytes;           /* that the search may take; 0 to ask the system */
    kith_topk *lists;
    uint64_t n_measured;
    size_t n_searched_again; /* points, each against all the others */
} kith_pair_lists;

/* Functions that return a kith_status here give no message: it is KITH_OK, KITH_ERR_MEMORY or
 * KITH_ERR_CANCELLED. */
struct kith_engine {
    kith_algorithm algorithm;
    const char *description; /* unless its build gives a closer one */
    size_t batch_queries;    /* how many are best searched together */
    size_t least_points;
    bool can_split_rows; /* between threads */
    bool is_plain; /* the standard that the others are held to: it serves all, and builds nothing */
    bool is_approximate;
    /* If it is approximate: why an index that asked for it searches exactly. */
    const char *(*why_exact)(const kith_distance *dist, const kith_method *method,
                             const kith_index_info *index);
    bool (*can_serve)(const kith_distance *dist);
    /* Calls kith_segment_arrange once, and sets the segment's state. It may hand the segment over
     * to another engine. */
    kith_status (*build)(kith_job *job, kith_segment *segment);
    /* Saves or opens what `build` made, and the segment's fields that it set. NULL for no cache. */
    void (*transfer)(kith_transfer *transfer, kith_segment *segment);
    /* Roughly, for one query. */
    double (*nanoseconds)(const kith_segment *segment, size_t k);
    /* Likewise if it is approximate, for a query that it has to search exactly. */
    double (*exact_nanoseconds)(const kith_segment *segment, size_t k);
    /* For each query, a position near it. False if out of memory. */
    bool (*locate)(const kith_segment *segment, const kith_matrix *queries, size_t first,
                   size_t end, kith_arena *scratch, uint32_t *positions);
    /* Measures every point that may be a neighbour. False if out of memory. It gets no more queries
     * than the larger of batch_queries and KITH_MAX_BATCH. */
    bool (*search)(const kith_segment *segment, kith_query_batch *batch);
    /* Takes each pair of points once, and its lists from `memory`. Leaves them NULL where `search`
     * is quicker, or where they would not fit. May be NULL. */
    kith_status (*search_pairs)(const kith_segment *segment, kith_job *job, kith_arena *memory,
                                kith_pair_lists *found);
};

extern const kith_engine kith_scan_engine, kith_quantized_engine, kith_kdtree_engine,
    kith_inverted_engine, kith_lsh_engine, kith_ivf_engine, kith_gaps_engine, kith_popcount_engine;

/* The engines that a cache can hold. It names its own by its place here. */
extern const kith_engine *const kith_engines[];
extern const size_t kith_n_engines;

/* The engine that an algorithm asks for. KITH_AUTO's has no functions. */
const kith_engine *kith_algorithm_engine(kith_algorithm algorithm);

/* The exact engine that is likely to be fastest for a segment's points, on every machine. */
const kith_engine *kith_select_exact_engine(const kith_segment *segment);

/* Hands a segment that is not yet arranged to an engine. */
kith_status kith_segment_build_with(const kith_engine *engine, kith_job *job,
                                    kith_segment *segment);

/* Selects an engine and builds it. `rows` has its stride filled in. Release the segment even after
 * a failure. */
kith_status kith_segment_build(const kith_distance *dist, const kith_matrix *rows, size_t first_row,
                               const kith_method *method, bool borrow, kith_job *job,
                               kith_segment *segment);

/* How many points stay in the first-level cache, while a batch's queries take turns. */
size_t kith_scan_run_rows(const kith_segment *segment);

/* Measures the points from `first` up to `end` for some of a batch's queries, by the scan. */
void kith_scan_points(const kith_segment *segment, size_t first, size_t end, const uint16_t *ids,
                      size_t n_ids, kith_query_batch *batch);

#endif
