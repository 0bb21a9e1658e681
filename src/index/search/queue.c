#include "index/search/queue.h"

#include "base/matrix.h"
#include "base/memory.h"

/* Larger chunks put closer queries together, which share what they fetch. Each costs 40 bytes. */
static size_t largest_chunk(const kith_segment *order_of)
{
    return kith_max(1 << 17, order_of->n_rows / 4);
}

static bool count_removed(kith_queue *queue)
{
    size_t n_words = queue->index->n_rows / 64 + 1;
    queue->n_removed_before = kith_allocate(n_words, sizeof(size_t));
    for (size_t i = 0, total = 0; queue->n_removed_before && i < n_words; i++) {
        queue->n_removed_before[i] = total;
        total += (size_t)__builtin_popcountll(~queue->index->live[i]);
    }
    return queue->n_removed_before;
}

static size_t number_among_remaining(const kith_queue *queue, size_t row)
{
    if (!queue->n_removed_before)
        return row;
    uint64_t below = ~queue->index->live[row / 64] & (((uint64_t)1 << row % 64) - 1);
    return row - queue->n_removed_before[row / 64] - (size_t)__builtin_popcountll(below);
}

/* In the order of their positions, which already keeps near rows together. */
static kith_status enqueue_own_rows(kith_queue *queue)
{
    const kith_index *index = queue->index;
    if (index->n_removed > 0 && !queue->n_removed_before && !count_removed(queue))
        return KITH_ERR_MEMORY;
    for (size_t n = 0; n < queue->n_entries; queue->next_row++) {
        const kith_segment *segment = &index->segments[queue->segment];
        if (queue->next_row == segment->n_rows) {
            segment = &index->segments[++queue->segment];
            queue->position = queue->next_row = 0;
        }
        queue->position += queue->next_row == kith_segment_start(segment, queue->position + 1);
        size_t row = kith_segment_row(segment, queue->next_row);
        if (!kith_index_is_removed(index, row))
            queue->entries[n++] = (kith_queued_query){
                &segment->storage, kith_segment_storage_row(segment, queue->position),
                number_among_remaining(queue, row), (int64_t)row};
    }
    return KITH_OK;
}

typedef struct {
    const kith_queue *queue;
    const kith_segment *segment;
    uint32_t *bins;
} query_binning;

static bool locate(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const query_binning *self = context;
    const kith_queue *queue = self->queue;
    if (!self->segment->engine->locate(&queue->index->dist, self->segment, queue->queries,
                                       queue->n_earlier + first, queue->n_earlier + end, scratch,
                                       self->bins + first))
        return false;
    /* From positions to as many bins as there are entries. */
    double bins_per_position = (double)queue->n_entries / (double)self->segment->n_points;
    for (size_t i = first; i < end; i++)
        self->bins[i] = (uint32_t)(self->bins[i] * bins_per_position);
    return true;
}

static kith_queued_query entry_for(const kith_queue *queue, size_t i)
{
    return (kith_queued_query){queue->queries, queue->n_earlier + i, queue->n_earlier + i, -1};
}

static kith_status enqueue_queries(kith_queue *queue, kith_job *job)
{
    const size_t n = queue->n_entries;
    const kith_segment *segment = queue->order_of;
    if (!segment->is_ordered || kith_matrix_is_sparse(queue->queries) ||
        n <= segment->engine->batch_queries) {
        for (size_t i = 0; i < n; i++)
            queue->entries[i] = entry_for(queue, i);
        return KITH_OK;
    }

    query_binning self = {queue, segment, kith_arena_take(&queue->scratch, n, sizeof(uint32_t))};
    uint32_t *ends = kith_arena_take(&queue->scratch, n, sizeof *ends);
    if (queue->scratch.failed)
        return KITH_ERR_MEMORY;
    kith_status status = kith_parallel_ranges(
        job, n, 240, 50 + 0.5 * (double)queue->queries->n_columns, locate, &self);
    if (status != KITH_OK)
        return status;
    memset(ends, 0, n * sizeof *ends);
    for (size_t i = 0; i < n; i++)
        ends[self.bins[i]]++;
    for (size_t bin = 1; bin < n; bin++)
        ends[bin] += ends[bin - 1];
    for (size_t i = n; i-- > 0;)
        queue->entries[--ends[self.bins[i]]] = entry_for(queue, i);
    return KITH_OK;
}

kith_status kith_queue_advance(kith_queue *queue, kith_job *job)
{
    queue->n_earlier += queue->n_entries;
    size_t n_left = queue->n_queries - queue->n_earlier;
    if (n_left == 0) {
        queue->n_entries = 0;
        return KITH_OK;
    }
    queue->n_entries =
        kith_divide_up(n_left, kith_divide_up(n_left, largest_chunk(queue->order_of)));
    queue->scratch.n_taken = 0;
    queue->entries = kith_arena_take(&queue->scratch, queue->n_entries, sizeof(kith_queued_query));
    if (!queue->entries)
        return KITH_ERR_MEMORY;
    return queue->queries ? enqueue_queries(queue, job) : enqueue_own_rows(queue);
}

void kith_queue_release(kith_queue *queue)
{
    free(queue->n_removed_before);
    kith_arena_release(&queue->scratch);
}
