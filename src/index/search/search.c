/* A search: threads take batches of queries through every segment. If there are too few queries
 * to go round, each thread takes them all through its own part of the rows. */
#include "index/search/search.h"

#include <math.h>

/* For a batch's queries and their lists, so that a huge k or width means small batches. */
enum { BATCH_BYTES = 8 << 20, LONG_BATCH_BYTES = 32 << 20 };

typedef struct {
    const kith_index *index;
    kith_search_request request; /* with its queries checked, and the removed rows in its filter */
    size_t n_queries;
    const kith_segment *segments; /* of this pass */
    size_t n_segments;
    kith_filter_plan *plans; /* for each of them, if there is a filter */
    kith_job job;
    kith_queue queue;
    kith_results results;
    size_t n_parts;
    kith_topk *merged; /* if there are several parts, each query's list; under the mutex */
    atomic_uint_least64_t n_measured;
    size_t n_threads;
} search_state;

/* The plain scan is the standard, and takes no shortcut. */
static bool is_plain(const kith_index *index)
{
    return kith_algorithm_engine(index->method.algorithm)->is_plain;
}

/* Points the queries at copies that are sparse or dense, as the index is. */
static bool convert_queries(kith_query_batch *batch)
{
    const bool is_sparse = batch->dist->is_sparse;
    size_t n_values = 0;
    for (size_t i = 0; is_sparse && i < batch->n_queries; i++)
        n_values +=
            kith_matrix_count_sparse(batch->queries[i].matrix, batch->queries[i].matrix_row);
    kith_matrix *copy = kith_arena_take(batch->scratch, 1, sizeof *copy);
    if (copy)
        *copy = kith_matrix_allocate(batch->queries[0].matrix, batch->n_queries, is_sparse,
                                     n_values, batch->scratch);
    if (!copy || batch->scratch->failed)
        return false;
    for (size_t i = 0; i < batch->n_queries; i++) {
        kith_query *query = &batch->queries[i];
        kith_matrix_put_row(query->matrix, query->matrix_row, copy, i);
        query->matrix = copy;
        query->matrix_row = i;
    }
    return true;
}

static bool take_sparse_work(const kith_index *index, kith_query_batch *batch)
{
    size_t longest = 0;
    for (size_t s = 0; s < index->n_segments; s++)
        longest = kith_max(longest, index->segments[s].longest_row);
    for (size_t i = 0; i < batch->n_queries; i++)
        longest = kith_max(longest, kith_matrix_count_sparse(batch->queries[i].matrix,
                                                             batch->queries[i].matrix_row));
    batch->sparse_work = kith_arena_take(
        batch->scratch, kith_sparse_work_size(batch->dist, 2 * longest), sizeof(double));
    return batch->sparse_work;
}

static bool index_excluded(kith_query_batch *batch)
{
    size_t n_slots = 0;
    for (size_t i = 0; i < batch->n_queries; i++) {
        kith_query *query = &batch->queries[i];
        query->excluded = kith_row_set_of(batch->row_filter, query->number);
        n_slots += query->excluded.n_slots;
    }
    uint32_t *slots = kith_arena_take(batch->scratch, n_slots, sizeof *slots);
    for (size_t i = 0; slots && i < batch->n_queries; i++) {
        kith_row_set *set = &batch->queries[i].excluded;
        set->slots = slots;
        kith_row_set_fill(set);
        slots += set->n_slots;
    }
    return slots;
}

static bool load_batch(search_state *self, size_t first, size_t end, kith_arena *scratch,
                       kith_query_batch *batch)
{
    const kith_distance *dist = &self->index->dist;
    size_t n = end - first;
    size_t capacity = kith_topk_capacity(self->results.neighbours.k);
    kith_query *queries = kith_arena_take(scratch, n, sizeof *queries);
    kith_neighbour *items = kith_arena_take(scratch, n, capacity * sizeof *items);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < n; i++) {
        const kith_queued_query *entry = &self->queue.entries[first + i];
        /* Entries are in the index's order, so their rows and results are all over memory. */
        if (!kith_matrix_is_sparse(entry->matrix))
            __builtin_prefetch(kith_matrix_row(entry->matrix, entry->matrix_row));
        kith_results_prefetch(&self->results, entry->number);
        queries[i] = (kith_query){
            .matrix = entry->matrix,
            .matrix_row = entry->matrix_row,
            .number = self->request.first_query + entry->number,
            .own_row = entry->own_row,
            .topk = kith_results_start_list(&self->results, entry->number, items + i * capacity)};
    }
    bool is_filtered = !kith_row_filter_is_empty(&self->request.filter);
    *batch = (kith_query_batch){.dist = dist,
                                .row_filter = is_filtered ? &self->request.filter : NULL,
                                .queries = queries,
                                .n_queries = n,
                                .n_parts = 1,
                                .job = &self->job,
                                .scratch = scratch};
    if (is_filtered && self->request.filter.excluded_starts && !index_excluded(batch))
        return false;
    if (kith_matrix_is_sparse(queries[0].matrix) != dist->is_sparse && !convert_queries(batch))
        return false;
    return dist->is_sparse ? take_sparse_work(self->index, batch) : kith_query_batch_prepare(batch);
}

/* One segment's engine may want longer batches than another's can take. */
static bool search_segment(const kith_segment *segment, kith_query_batch *batch)
{
    const size_t most = kith_max(segment->engine->batch_queries, KITH_MAX_BATCH);
    const size_t n_taken = batch->scratch->n_taken;
    bool ok = true;
    for (size_t first = 0; ok && first < batch->n_queries; first += most) {
        kith_query_batch part = *batch;
        part.queries += first;
        part.n_queries = kith_min(most, batch->n_queries - first);
        ok = segment->engine->search(segment, &part);
        batch->n_measured = part.n_measured;
        batch->scratch->n_taken = n_taken;
    }
    return ok;
}

static bool search_segments(search_state *self, const kith_query_batch *shared)
{
    const size_t n_taken = shared->scratch->n_taken;
    bool ok = true;
    for (size_t s = 0; ok && s < self->n_segments; s++) {
        const kith_segment *segment = &self->segments[s];
        kith_sub_batch left;
        left.batch = *shared;
        if (self->plans) {
            kith_filter_plan_search(&self->plans[s], segment, shared, &left);
            left.batch.memo = &self->plans[s].memo;
        }
        shared->scratch->n_taken = n_taken;
        if (segment->engine->can_split_rows || shared->part == 0)
            ok = search_segment(segment, &left.batch);
        if (self->plans)
            kith_sub_batch_finish(&left);
        atomic_fetch_add_explicit(&self->n_measured, left.batch.n_measured, memory_order_relaxed);
    }
    return ok;
}

static bool is_zero_vector(const kith_distance *dist, const kith_query *query)
{
    const kith_stored_row stored = kith_matrix_stored(query->matrix, query->matrix_row);
    for (size_t i = 0; i < stored.n; i++)
        if (kith_stored_value(stored, i) != 0 &&
            kith_distance_weight(dist, kith_stored_column(stored, i)) != 0)
            return false;
    return true;
}

static void push_rows_in_order(const search_state *self, double distance,
                               const kith_query_batch *batch, kith_query *query)
{
    if (distance == 0 && self->request.filter.without_duplicates)
        return;
    const kith_segment *last = &self->segments[self->n_segments - 1];
    for (size_t row = self->segments->first_row; row < last->first_row + last->n_rows; row++) {
        const kith_neighbour neighbour = {distance, (int64_t)row};
        if (!kith_neighbour_is_before(neighbour, query->topk.limit))
            return;
        if (kith_query_admits(batch, query, row))
            kith_topk_push(&query->topk, neighbour);
    }
}

/* A zero vector is equally far from every row: 1 by angle, and 0 by inner product. No bound can
 * rule out a tie, so such queries take the rows in order, and the engines see only the others. */
static bool search_batch(search_state *self, const kith_query_batch *batch)
{
    const kith_metric_properties *traits = &batch->dist->metric->traits;
    if (!(traits->is_angular || traits->is_signed) || is_plain(self->index))
        return search_segments(self, batch);
    kith_sub_batch others;
    kith_sub_batch_start(batch, &others);
    for (size_t i = 0; i < batch->n_queries; i++)
        if (!is_zero_vector(batch->dist, &batch->queries[i]))
            kith_sub_batch_take(&others, i);
        else if (batch->part == 0)
            push_rows_in_order(self, traits->is_angular, batch, &batch->queries[i]);
    const bool ok = others.batch.n_queries == 0 || search_segments(self, &others.batch);
    kith_sub_batch_finish(&others);
    return ok;
}

static bool search_queries(void *context, size_t first, size_t end, kith_arena *scratch)
{
    search_state *self = context;
    kith_query_batch batch;
    if (!load_batch(self, first, end, scratch, &batch))
        return false;
    for (size_t i = 0; i < batch.n_queries; i++)
        kith_results_resume(&self->results, self->queue.entries[first + i].number,
                            &batch.queries[i].topk);
    bool ok = search_batch(self, &batch);
    bool is_complete = kith_job_continues(&self->job);
    for (size_t i = 0; i < batch.n_queries; i++) {
        kith_topk *topk = &batch.queries[i].topk;
        if (ok && is_complete)
            ok = kith_results_deliver(&self->results, &self->queue.entries[first + i], topk);
        kith_results_drop_list(topk);
    }
    kith_job_advance(&self->job, batch.n_queries);
    return ok;
}

static bool search_part(void *context, size_t part, size_t end, kith_arena *scratch)
{
    (void)end;
    search_state *self = context;
    kith_query_batch batch;
    if (!load_batch(self, 0, self->queue.n_entries, scratch, &batch))
        return false;
    batch.part = part;
    batch.n_parts = self->n_parts;
    bool ok = search_batch(self, &batch);
    kith_lock(&self->results.mutex);
    for (size_t i = 0; i < batch.n_queries; i++) {
        kith_topk *topk = &batch.queries[i].topk;
        for (size_t h = 0; h < topk->n; h++)
            kith_topk_push(&self->merged[i], topk->items[h]);
        ok = ok && !topk->out_of_memory;
        kith_results_drop_list(topk);
    }
    kith_unlock(&self->results.mutex);
    return ok;
}

static kith_status share_rows(search_state *self, double nanoseconds)
{
    size_t n = self->queue.n_entries;
    size_t capacity = kith_topk_capacity(self->results.neighbours.k);
    self->merged = kith_arena_take(self->queue.scratch, n, sizeof *self->merged);
    kith_neighbour *items = kith_arena_take(self->queue.scratch, n, capacity * sizeof *items);
    if (self->queue.scratch->failed)
        return KITH_ERR_MEMORY;
    for (size_t i = 0; i < n; i++) {
        self->merged[i] = kith_results_start_list(&self->results, self->queue.entries[i].number,
                                                  items + i * capacity);
        kith_results_resume(&self->results, self->queue.entries[i].number, &self->merged[i]);
    }

    self->n_parts = self->n_threads;
    kith_status status =
        kith_parallel_ranges(&self->job, self->n_parts, 1, nanoseconds, search_part, self);
    for (size_t i = 0; i < n; i++) {
        if (status == KITH_OK &&
            !kith_results_deliver(&self->results, &self->queue.entries[i], &self->merged[i]))
            status = KITH_ERR_MEMORY;
        kith_results_drop_list(&self->merged[i]);
    }
    return status;
}

static kith_status search_next_chunk(search_state *self)
{
    KITH_TRY(kith_queue_advance(&self->queue, &self->job));
    const kith_index *index = self->index;
    size_t k = self->results.neighbours.k;
    size_t n = self->queue.n_entries;
    double nanoseconds = 0;
    /* An approximate engine stops by the limit that all earlier rows set, which no part knows. */
    bool can_share = true;
    for (const kith_segment *one = self->segments; one < self->segments + self->n_segments; one++) {
        nanoseconds += one->engine->nanoseconds(one, k);
        can_share &= !one->engine->is_approximate;
    }
    self->n_threads = kith_job_threads(&self->job, (double)n * nanoseconds);

    const kith_engine *engine = self->queue.order_of->engine;
    size_t query_bytes = (index->dist.is_sparse ? 0 : 16 * index->dist.n_padded) + 64 * k + 64;
    size_t batch_bytes = engine->batch_queries > KITH_MAX_BATCH ? LONG_BATCH_BYTES : BATCH_BYTES;
    size_t largest_batch = kith_min(engine->batch_queries, batch_bytes / query_bytes + 1);
    if (self->n_threads > 1 && n < 2 * self->n_threads && n <= largest_batch &&
        engine->can_split_rows && can_share)
        return share_rows(self, (double)n * nanoseconds);

    size_t n_batches = kith_round_up(kith_divide_up(n, largest_batch), self->n_threads);
    return kith_parallel_ranges(&self->job, n, kith_divide_up(n, n_batches), nanoseconds,
                                search_queries, self);
}

static kith_status plan_filter(search_state *self, kith_arena *memory)
{
    if (kith_row_filter_is_empty(&self->request.filter))
        return KITH_OK;
    self->plans = kith_arena_zeroed(memory, self->n_segments, sizeof *self->plans);
    if (!self->plans)
        return KITH_ERR_MEMORY;
    for (size_t s = 0; s < self->n_segments && !is_plain(self->index); s++)
        KITH_TRY(kith_filter_plan_make(&self->segments[s], &self->request, self->n_queries,
                                       self->results.neighbours.k, &self->job, memory,
                                       &self->plans[s]));
    return KITH_OK;
}

/* Takes every query through some segments. */
static kith_status run_pass(search_state *self, const kith_segment *segments, size_t n_segments)
{
    self->segments = segments;
    self->n_segments = n_segments;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    KITH_SCOPED(kith_arena_release) kith_arena plans = {0};
    self->queue = (kith_queue){self->index, &self->request, self->n_queries,
                               kith_segment_largest(segments, n_segments), .scratch = &scratch};
    kith_status status = plan_filter(self, &plans);
    while (!status && self->queue.n_earlier + self->queue.n_entries < self->n_queries)
        status = search_next_chunk(self);
    for (size_t s = 0; self->plans && s < n_segments; s++)
        free(self->plans[s].memo.summary);
    self->plans = NULL;
    self->segments = NULL;
    self->queue = (kith_queue){0};
    self->results.has_earlier = true;
    return status;
}

/* One pass; or in blocks, one for each block of the first segment, and one for any others. */
static kith_status run_passes(search_state *self)
{
    /* Indexing a row costs about as much as measuring it this often. */
    enum { FEW_QUERIES = 16 };
    const kith_index *index = self->index;
    const kith_segment *whole = index->segments;
    uint64_t n_measured;
    KITH_TRY(kith_search_pairs(index, &self->request, &self->job, &self->results, &n_measured));
    if (n_measured > 0) {
        self->n_measured = n_measured;
        self->n_threads = self->job.run.n_threads;
        return KITH_OK;
    }
    if (!whole->block_rows || self->n_queries <= FEW_QUERIES)
        return run_pass(self, index->segments, index->n_segments);

    kith_method method = index->method;
    if (kith_algorithm_is_approximate(method.algorithm))
        method.algorithm = KITH_AUTO;
    const bool has_others = index->n_segments > 1;
    self->job.n_total *= kith_divide_up(whole->n_rows, whole->block_rows) + has_others;
    for (size_t first = 0; first < whole->n_rows; first += whole->block_rows) {
        const kith_matrix rows = kith_matrix_slice(
            &whole->storage, first, kith_min(whole->block_rows, whole->n_rows - first));
        self->results.has_later = has_others || first + rows.n_rows < whole->n_rows;
        KITH_SCOPED(kith_segment_release) kith_segment block = {0};
        KITH_TRY(kith_segment_build(&index->dist, &rows, first, &method, true, &self->job, &block));
        KITH_TRY(run_pass(self, &block, 1));
    }
    self->results.has_later = false;
    return has_others ? run_pass(self, whole + 1, index->n_segments - 1) : KITH_OK;
}

/* Makes removal one more test of the row filter. False if out of memory. */
static bool leave_out_removed(const kith_index *index, kith_arena *arena, kith_row_filter *filter)
{
    if (index->n_removed == 0)
        return true;
    if (!filter->allowed) {
        filter->allowed = index->live;
        return true;
    }
    const size_t n_words = kith_divide_up(index->n_rows, 64);
    uint64_t *both = kith_arena_take(arena, n_words, sizeof *both);
    for (size_t i = 0; both && i < n_words; i++)
        both[i] = filter->allowed[i] & index->live[i];
    filter->allowed = both;
    return both;
}

kith_status kith_search(const kith_index *index, const kith_search_request *request,
                        kith_neighbours *lists, kith_error *error)
{
    const bool is_signed = index->dist.metric->traits.is_signed;
    if ((lists->k == 0 || request->is_capped) && !(request->radius >= (is_signed ? -INFINITY : 0)))
        return kith_fail(error, KITH_ERR_ARGUMENT, "the radius is %g: it must be %s",
                         request->radius, is_signed ? "a number" : "at least 0");
    const size_t n_queries = kith_index_count_queries(index, request->queries);
    search_state self = {index, *request, n_queries, .n_parts = 1, .n_threads = 1};
    kith_job_start(&self.job, &request->run, n_queries);
    kith_matrix queries;
    if (request->queries) {
        KITH_TRY(kith_index_check(index, request->queries, true, request->first_query, &self.job,
                                  &queries, error));
        self.request.queries = &queries;
    }

    lists->n_queries = n_queries;
    KITH_SCOPED(kith_arena_release) kith_arena arena = {0};
    bool is_ready = kith_results_open(*lists, request, &self.results) &&
                    leave_out_removed(index, &arena, &self.request.filter);
    kith_status status = is_ready ? run_passes(&self) : KITH_ERR_MEMORY;
    if (request->stats)
        *request->stats = (kith_search_stats){self.n_measured, self.n_threads, self.n_parts};
    status = kith_error_from_status(status, "search for", n_queries, "queries", error);
    status = status ? status : kith_results_check(&self.results, index, request, error);
    status = kith_results_close(&self.results, status, error);
    *lists = self.results.neighbours;
    return status;
}
