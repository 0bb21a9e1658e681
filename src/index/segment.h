/* A segment is an immutable run of an index's rows, with the engine that searches them.
 *
 * Engines see points at positions. A point is a row, or several identical rows, and positions
 * follow the order that the engine asked for. */
#ifndef KITH_INDEX_SEGMENT_H
#define KITH_INDEX_SEGMENT_H

#include "base/checksums.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "index/metrics/distance.h"
#include "index/row_filter.h"
#include "index/topk.h"

/* So that a position fits 32 bits. */
enum { KITH_MAX_SEGMENT_ROWS = 1 << 30 };

typedef struct kith_engine kith_engine;

/* How an index's segments are to be built. */
typedef struct {
    kith_algorithm algorithm;
    kith_approximate_options approximate; /* with the defaults filled in */
} kith_method;

typedef struct {
    const kith_distance *dist;
    kith_method method;
    kith_arena memory; /* all that it holds, its engine's state too */
    size_t first_row, n_rows;
    size_t n_points;
    kith_type type;      /* that its rows came in; storage may have a narrower one */
    kith_matrix storage; /* with its stride filled in */
    bool is_copied;      /* into `memory`, in the order of the positions */
    bool stays_borrowed;
    kith_checksums *file; /* if its rows and codes are checked as they are read; else NULL */
    size_t longest_row, n_values; /* if it is sparse: the values of one row, and of all */
    bool is_ordered; /* near points have near positions, and the engine can locate a query */
    /* Row numbers less first_row, by position; NULL if they are the positions. If there are
     * duplicates, position i has rows[row_starts[i]] up to rows[row_starts[i + 1]], ascending. */
    uint32_t *rows, *row_starts;
    const kith_engine *engine;
    void *state;
    const char *description;
    double recall;
    size_t block_rows; /* if not 0, it is only scanned, and searches index this many at a time */
} kith_segment;

typedef struct {
    const kith_matrix *matrix; /* where the raw query is */
    size_t matrix_row;
    kith_prepared_query prepared; /* unless the index is sparse */
    size_t number;                /* to the row filter */
    int64_t own_row;       /* which is no neighbour of it; -1 unless it is a row of the index */
    kith_row_set excluded; /* if the filter has a long list for it */
    kith_topk topk;
} kith_query;

/* What an engine works out about one search's filter, for all its threads. That takes a pass over
 * the segment, so it waits until the filter has wasted as much. */
typedef struct {
    atomic_size_t n_wasted; /* points */
    atomic_flag is_claimed;
    _Atomic(void *) summary; /* the search frees it */
} kith_filter_memo;

enum {
    KITH_MAX_BATCH = 240, /* a multiple of every tile's queries */
    KITH_LONG_BATCH =
        17 * KITH_MAX_BATCH /* for an engine whose queries each want few of the points */
};

/* Queries that one thread takes through the segments together. */
typedef struct {
    const kith_distance *dist;
    const kith_row_filter *row_filter; /* NULL if every row passes */
    kith_query *queries;
    size_t n_queries;
    size_t part, n_parts; /* other threads take the other parts of each segment */
    kith_job *job;
    kith_arena *scratch;
    kith_filter_memo *memo; /* for the present segment; set if there is a filter */
    double *sparse_work;
    uint64_t n_measured, n_visited; /* pairs */
} kith_query_batch;

/* A segment that has no engine yet, and whose points are the rows. */
kith_segment kith_segment_of(const kith_distance *dist, const kith_matrix *rows, size_t first_row,
                             const kith_method *method, bool borrow);

static inline void kith_segment_release(kith_segment *segment)
{
    kith_arena_release(&segment->memory);
}

/* Pixels, counts and flags often come as floats. If all values are whole numbers from 0 to 255,
 * this copies the rows as bytes, which give the same distances from far less memory. */
kith_status kith_segment_narrow(kith_job *job, kith_segment *segment);

/* Identical rows tie, and no bound can rule out a tie: a query near a row with a thousand
 * duplicates would measure them all. So this makes identical rows one point, if many are. */
kith_status kith_segment_group_duplicates(kith_job *job, kith_segment *segment);

/* Moves the point at order[i] to position i, as it copies the rows unless they stay borrowed.
 * `order` is in the segment's memory, or NULL. Until then, positions are storage rows. */
kith_status kith_segment_arrange(kith_job *job, uint32_t *order, kith_segment *segment);

static inline size_t kith_segment_storage_row(const kith_segment *segment, size_t position)
{
    return segment->is_copied || !segment->rows ? position : segment->rows[position];
}

/* Comes before reading a dense point. Damage does no harm here, and fails the search at its end. */
static inline void kith_segment_check(const kith_segment *segment, size_t position)
{
    const kith_matrix *storage = &segment->storage;
    if (segment->file)
        (void)kith_checksums_check(
            segment->file, kith_matrix_row(storage, kith_segment_storage_row(segment, position)),
            kith_row_bytes(storage->type, storage->n_columns));
}

/* A point's rows are kith_segment_row(i) for i from its start to the next point's. */
static inline size_t kith_segment_start(const kith_segment *segment, size_t position)
{
    return segment->row_starts ? segment->row_starts[position] : position;
}

static inline size_t kith_segment_row(const kith_segment *segment, size_t i)
{
    return segment->first_row + (segment->rows ? segment->rows[i] : i);
}

static inline bool kith_query_admits(const kith_query_batch *batch, const kith_query *query,
                                     size_t row)
{
    const kith_row_filter *filter = batch->row_filter;
    if ((int64_t)row == query->own_row || !filter)
        return (int64_t)row != query->own_row;
    return kith_row_filter_selects(filter, query->number, row) &&
           !(query->excluded.n_slots ? kith_row_set_has(&query->excluded, row)
                                     : kith_row_filter_excludes(filter, query->number, row));
}

/* Whether any of a point's rows may be the query's neighbour. Pushing a point applies the row
 * filter in any case: engines ask this only to save measuring. */
bool kith_segment_admits(const kith_segment *segment, size_t position,
                         const kith_query_batch *batch, const kith_query *query);

/* Drops the entries from `first` on of which that is false. */
void kith_shortlist_drop_excluded(const kith_segment *segment, const kith_query_batch *batch,
                                  const kith_query *query, size_t first, kith_shortlist *list);

/* Some of a batch's queries, as a batch of their own. They are moved to its front meanwhile. */
typedef struct {
    kith_query_batch batch;
    uint16_t places[KITH_LONG_BATCH]; /* that they came from */
} kith_sub_batch;

void kith_sub_batch_start(const kith_query_batch *whole, kith_sub_batch *self);

/* Takes the whole batch's query `id`. Ids must ascend; later queries stay where they are. */
void kith_sub_batch_take(kith_sub_batch *self, size_t id);

/* Puts the queries back. */
void kith_sub_batch_finish(kith_sub_batch *self);

/* The n dense points from `first` on, as doubles with no gap between them. They are written to
 * `room`, which has KITH_LANES to spare, unless they are stored so. */
const double *kith_segment_doubles(const kith_segment *segment, size_t first, size_t n,
                                   double *room);

/* Prepares dense queries for the metric. False if out of memory. */
bool kith_query_batch_prepare(kith_query_batch *batch);

/* A batch in which some of a dense segment's points seek k others, to test an engine. False if out
 * of memory. */
bool kith_segment_own_batch(const kith_segment *segment, const size_t *positions, size_t n,
                            size_t k, kith_job *job, kith_arena *scratch, kith_query_batch *batch);

/* Pushes those rows of a point that pass the row filter. Its distance is known. */
void kith_segment_push(const kith_segment *segment, size_t position, double distance,
                       const kith_query_batch *batch, kith_query *query);

/* Measures the points at first + picks[i], at most KITH_MAX_PICKS, and pushes them. */
void kith_segment_measure(const kith_segment *segment, size_t first, const uint32_t *picks,
                          size_t n_picks, kith_query_batch *batch, kith_query *query);

/* Likewise for the rows kith_segment_row(picks[i]), without their duplicates. */
void kith_segment_measure_rows(const kith_segment *segment, const uint32_t *picks, size_t n_picks,
                               kith_query_batch *batch, kith_query *query);

#endif
