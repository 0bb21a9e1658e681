#include "index/search/queue.h"

#include "base/matrix.h"
#include "base/memory.h"

/* Larger chunks put closer queries together, which share what they fetch. Each costs 40 bytes. */
static size_t largest_chunk(const kith_segment *guide)
{
    return kith_max(1 << 17, guide->n_rows / 4);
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
static kith_status issue_own_rows(kith_queue *queue)
{
    const kith_index *index = queue->index;
    if (index->n_removed > 0 && !queue->n_removed_before && !count_removed(queue))
        return KITH_ERR_MEMORY;
    for (size_t n = 0; n < queue->n_tickets; queue->next_row++) {
        const kith_segment *segment = &index->segments[queue->segment];
        if (queue->next_row == segment->n_rows) {
            segment = &index->segments[++queue->segment];
            queue->position = queue->next_row = 0;
        }
        queue->position += queue->next_row == kith_segment_start(segment, queue->position + 1);
        size_t row = kith_segment_row(segment, queue->next_row);
        if (!kith_index_is_removed(index, row))
            queue->tickets[n++] =
                (kith_ticket){&segment->storage, kith_segment_storage_row(segment, queue->position),
                              number_among_remaining(queue, row), (int64_t)row};
    }
    return KITH_OK;
}

typedef struct {
    const kith_queue *queue;
    const kith_segment *segment;
    uint32_t *places;
} locating;

static bool locate(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const locating *self = context;
    const kith_queue *queue = self->queue;
    if (!self->segment->engine->locate(&queue->index->ruler, self->segment, queue->queries,
                                       queue->n_issued + first, queue->n_issued + end, scratch,
                                       self->places + first))
        return false;
    /* From positions to as many bins as there are tickets. */
    double bins_per_position = (double)queue->n_tickets / (double)self->segment->n_points;
    for (size_t i = first; i < end; i++)
        self->places[i] = (uint32_t)(self->places[i] * bins_per_position);
    return true;
}

static kith_ticket ticket_for(const kith_queue *queue, size_t i)
{
    return (kith_ticket){queue->queries, queue->n_issued + i, queue->n_issued + i, -1};
}

static kith_status issue_queries(kith_queue *queue, kith_job *job)
{
    const size_t n = queue->n_tickets;
    const kith_segment *segment = queue->guide;
    if (!segment->is_ordered || kith_matrix_is_sparse(queue->queries) ||
        n <= segment->engine->batch_queries) {
        for (size_t i = 0; i < n; i++)
            queue->tickets[i] = ticket_for(queue, i);
        return KITH_OK;
    }

    locating self = {queue, segment, kith_arena_take(&queue->scratch, n, sizeof(uint32_t))};
    uint32_t *ends = kith_arena_take(&queue->scratch, n, sizeof *ends);
    if (queue->scratch.failed)
        return KITH_ERR_MEMORY;
    kith_status status = kith_parallel_ranges(
        job, n, 240, 50 + 0.5 * (double)queue->queries->n_columns, locate, &self);
    if (status != KITH_OK)
        return status;
    memset(ends, 0, n * sizeof *ends);
    for (size_t i = 0; i < n; i++)
        ends[self.places[i]]++;
    for (size_t bin = 1; bin < n; bin++)
        ends[bin] += ends[bin - 1];
    for (size_t i = n; i-- > 0;)
        queue->tickets[--ends[self.places[i]]] = ticket_for(queue, i);
    return KITH_OK;
}

kith_status kith_queue_advance(kith_queue *queue, kith_job *job)
{
    queue->n_issued += queue->n_tickets;
    size_t n_left = queue->n_queries - queue->n_issued;
    if (n_left == 0) {
        queue->n_tickets = 0;
        return KITH_OK;
    }
    queue->n_tickets = kith_divide_up(n_left, kith_divide_up(n_left, largest_chunk(queue->guide)));
    queue->scratch.n_taken = 0;
    queue->tickets = kith_arena_take(&queue->scratch, queue->n_tickets, sizeof(kith_ticket));
    if (!queue->tickets)
        return KITH_ERR_MEMORY;
    return queue->queries ? issue_queries(queue, job) : issue_own_rows(queue);
}

void kith_queue_release(kith_queue *queue)
{
    free(queue->n_removed_before);
    kith_arena_release(&queue->scratch);
}
