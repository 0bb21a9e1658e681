#include "index/search/search.h"

#include "base/select.h"

/* Larger chunks put closer queries together, which share what they fetch. Each costs 44 bytes. */
static size_t largest_chunk(const kith_segment *order_of)
{
    return kith_max(1 << 17, order_of->n_rows / 4);
}

/* For each word of the bitmap, the rows removed before it. */
static const size_t *count_removed(const kith_index *index, kith_arena *scratch)
{
    size_t n_words = index->n_rows / 64 + 1;
    size_t *n_before = kith_arena_take(scratch, n_words, sizeof *n_before);
    for (size_t i = 0, total = 0; n_before && i < n_words; i++) {
        n_before[i] = total;
        total += (size_t)__builtin_popcountll(~index->live[i]);
    }
    return n_before;
}

static size_t number_among_remaining(const kith_index *index, const size_t *n_before, size_t row)
{
    uint64_t below = ~index->live[row / 64] & (((uint64_t)1 << row % 64) - 1);
    return row - n_before[row / 64] - (size_t)__builtin_popcountll(below);
}

/* In the order of their positions, which already keeps near rows together. */
static kith_status enqueue_own_rows(kith_queue *queue)
{
    const kith_index *index = queue->index;
    const size_t *n_before = index->n_removed ? count_removed(index, queue->scratch) : NULL;
    if (queue->scratch->failed)
        return KITH_ERR_MEMORY;
    for (size_t n = 0; n < queue->n_entries; queue->next_row++) {
        const kith_segment *segment = &index->segments[queue->segment];
        if (queue->next_row == segment->n_rows) {
            segment = &index->segments[++queue->segment];
            queue->position = queue->next_row = 0;
        }
        queue->position += queue->next_row == kith_segment_start(segment, queue->position + 1);
        size_t row = kith_segment_row(segment, queue->next_row);
        kith_segment_check(segment, queue->position);
        if (!kith_index_is_removed(index, row))
            queue->entries[n++] = (kith_queued_query){
                &segment->storage, kith_segment_storage_row(segment, queue->position),
                n_before ? number_among_remaining(index, n_before, row) : row, (int64_t)row};
    }
    return KITH_OK;
}

typedef struct {
    const kith_queue *queue;
    uint32_t *bins;
} query_binning;

static bool locate(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const query_binning *self = context;
    const kith_queue *queue = self->queue;
    if (!queue->order_of->engine->locate(queue->order_of, queue->request->queries,
                                         queue->n_earlier + first, queue->n_earlier + end, scratch,
                                         self->bins + first))
        return false;
    /* From positions to as many bins as there are entries. */
    double bins_per_position = (double)queue->n_entries / (double)queue->order_of->n_points;
    for (size_t i = first; i < end; i++)
        self->bins[i] = (uint32_t)(self->bins[i] * bins_per_position);
    return true;
}

static kith_status enqueue_queries(kith_queue *queue, kith_job *job)
{
    const kith_search_request *request = queue->request;
    const size_t n = queue->n_entries;
    uint32_t *order = NULL;
    if (queue->order_of->is_ordered && !kith_matrix_is_sparse(request->queries) &&
        n > queue->order_of->engine->batch_queries) {
        query_binning self = {queue, kith_arena_take(queue->scratch, n, sizeof(uint32_t))};
        uint32_t *starts = kith_arena_take(queue->scratch, n + 1, sizeof *starts);
        order = kith_arena_take(queue->scratch, n, sizeof *order);
        if (queue->scratch->failed)
            return KITH_ERR_MEMORY;
        KITH_TRY(kith_parallel_ranges(job, n, 240, 50 + 0.5 * (double)request->queries->n_columns,
                                      locate, &self));
        kith_sort_by_bucket(self.bins, n, n, starts, order);
    }
    for (size_t i = 0; i < n; i++) {
        size_t number = queue->n_earlier + (order ? order[i] : i);
        int64_t own_row = request->are_own ? (int64_t)(request->first_query + number) : -1;
        queue->entries[i] = (kith_queued_query){request->queries, number, number, own_row};
    }
    return KITH_OK;
}

kith_status kith_queue_advance(kith_queue *queue, kith_job *job)
{
    queue->n_earlier += queue->n_entries;
    size_t n_left = queue->n_queries - queue->n_earlier;
    queue->n_entries =
        kith_divide_up(n_left, kith_divide_up(n_left, largest_chunk(queue->order_of)));
    queue->scratch->n_taken = 0;
    queue->entries = kith_arena_take(queue->scratch, queue->n_entries, sizeof(kith_queued_query));
    if (!queue->entries)
        return KITH_ERR_MEMORY;
    return queue->request->queries ? enqueue_queries(queue, job) : enqueue_own_rows(queue);
}
