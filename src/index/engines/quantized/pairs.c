/* Every point's neighbours among the others, with each pair multiplied once.
 *
 * First the blocks search their own runs of a few blocks, which gives every point a limit. Then
 * each block is scanned, as queries, against the blocks after its run. A pair that may be within
 * the row's limit waits on a short list of that row's, and the row measures those itself. So each
 * pair is bounded once and offered to both points, and limits only fall: no neighbour is lost, in
 * whatever order threads come. */
#include "index/engines/quantized/rerank.h"

#include <math.h>

enum { BLOCK = KITH_BLOCK_POINTS };

typedef struct {
    const kith_segment *segment;
    const kith_quantized *quantized;
    const kith_row_filter *filter;
    kith_job *job;
    size_t k, n_blocks, run_blocks;
    size_t most_waiting;
    /* For each point, under its block's mutex. */
    kith_topk *lists;
    kith_shortlist *waiting;
    float *limits; /* as in `waiting`, but together */
    pthread_mutex_t *mutexes;
    atomic_uint_least64_t n_measured;
} pair_search;

/* One block as queries. */
typedef struct {
    pair_search *all;
    size_t block, first;
    kith_query_batch batch;
    kith_reranker reranker;
    const kith_coded_query *coded[BLOCK];
    kith_prepared_query prepared; /* room for a row that measures its list */
    uint32_t *taken;
} pair_worker;

static size_t first_row_of(const kith_segment *segment, size_t position)
{
    return kith_segment_row(segment, kith_segment_start(segment, position));
}

static void set_limit(pair_search *self, size_t position)
{
    kith_topk_tighten(&self->lists[position]);
    self->limits[position] = self->waiting[position].limit = kith_vectorizer_limit(
        self->segment->dist, &self->quantized->vectorizer, self->lists[position].limit.distance);
}

/* Measures a point's waiting list from the lowest bound up, until at most n_left entries remain. */
static void settle(pair_worker *self, size_t position, size_t n_left)
{
    pair_search *all = self->all;
    const kith_segment *segment = all->segment;
    const kith_kernels *kernels = segment->dist->kernels;
    kith_shortlist *list = &all->waiting[position];
    kernels->take_lowest(list, 0, -INFINITY, self->taken);
    if (list->n <= n_left)
        return;
    kith_query query = {
        .prepared = self->prepared, .number = first_row_of(segment, position), .own_row = -1};
    kith_segment_check(segment, position);
    kith_distance_load_query(segment->dist, &segment->storage,
                             kith_segment_storage_row(segment, position), &query.prepared);
    while (list->n > n_left) {
        const size_t n = kernels->take_lowest(list, all->k / 2 + 2, INFINITY, self->taken);
        query.topk = all->lists[position];
        kith_segment_measure(segment, 0, self->taken, n, &self->batch, &query);
        all->lists[position] = query.topk;
        set_limit(all, position);
        kernels->take_lowest(list, 0, -INFINITY, self->taken);
    }
}

/* Gives the rows the entries from `first` on that are within their limits, and keeps those within
 * the query's. */
static void share_entries(pair_worker *self, size_t id, size_t first)
{
    pair_search *all = self->all;
    kith_shortlist *own = &self->reranker.each[id].shortlist;
    size_t n_kept = first;
    for (size_t i = first; i < own->n; i++) {
        const float bound = own->bounds[n_kept] = own->bounds[i];
        const uint32_t position = own->positions[n_kept] = own->positions[i];
        n_kept += bound <= own->limit;
        kith_shortlist *list = &all->waiting[position];
        list->bounds[list->n] = bound;
        list->positions[list->n] = (uint32_t)(self->first + id);
        list->n += bound <= list->limit;
        if (list->n == all->most_waiting)
            settle(self, position, all->most_waiting / 2);
    }
    own->n = n_kept;
}

/* Drops the entries from `first` on that are a cache's padding, or that the filter leaves out. */
static void drop_unwanted(pair_worker *self, size_t id, size_t first, size_t end_position)
{
    kith_shortlist *list = &self->reranker.each[id].shortlist;
    while (list->n > first && list->positions[list->n - 1] >= end_position)
        list->n--;
    if (self->batch.row_filter)
        kith_reranker_drop_excluded(&self->reranker, id, first);
}

static void scan_block(pair_worker *self, size_t block, bool is_shared)
{
    pair_search *all = self->all;
    const kith_quantized *quantized = all->quantized;
    const size_t first = block * BLOCK, end = kith_min(first + BLOCK, all->segment->n_points),
                 n = self->batch.n_queries;
    const kith_panels panels = {KITH_CODING_DOT,
                                quantized->panels +
                                    first / quantized->shape.rows * quantized->panel_bytes,
                                kith_divide_up(end - first, quantized->shape.rows),
                                quantized->n_groups,
                                (uint32_t)first,
                                NULL};
    (void)kith_checksums_check(all->segment->file, panels.bytes,
                               panels.n_panels * quantized->panel_bytes);
    float limits[BLOCK] = {0};
    if (is_shared) {
        pthread_mutex_lock(&all->mutexes[block]);
        memcpy(limits, all->limits + first, (end - first) * sizeof *limits);
        pthread_mutex_unlock(&all->mutexes[block]);
    }
    size_t n_before[BLOCK];
    for (size_t id = 0; id < n; id++)
        n_before[id] = self->reranker.each[id].shortlist.n;
    self->reranker.kernels->scan_pairs(&panels, limits, self->coded, n);
    for (size_t id = 0; id < n; id++)
        drop_unwanted(self, id, n_before[id], end);
    if (is_shared) {
        pthread_mutex_lock(&all->mutexes[block]);
        for (size_t id = 0; id < n; id++)
            share_entries(self, id, n_before[id]);
        pthread_mutex_unlock(&all->mutexes[block]);
    }
    for (size_t id = 0; id < n; id++)
        if (self->reranker.each[id].shortlist.n >= self->reranker.each[id].n_to_rerank)
            kith_reranker_measure_best(&self->reranker, id);
}

static bool start_worker(pair_search *all, size_t block, kith_arena *scratch, pair_worker *self)
{
    const kith_distance *dist = all->segment->dist;
    *self = (pair_worker){all, block, block * BLOCK,
                          .batch = {.dist = dist, .row_filter = all->filter}};
    self->prepared.values = kith_arena_take(scratch, dist->n_padded, sizeof(double));
    self->taken =
        kith_arena_take(scratch, all->most_waiting + KITH_SHORTLIST_PAD, sizeof *self->taken);
    return !scratch->failed;
}

static void move_entries(kith_shortlist *from, kith_shortlist *to)
{
    memcpy(to->bounds + to->n, from->bounds, from->n * sizeof *to->bounds);
    memcpy(to->positions + to->n, from->positions, from->n * sizeof *to->positions);
    to->n += from->n;
    from->n = 0;
}

/* The queries take over what their points have found. Other threads may go on adding to the points'
 * lists. */
static bool start_queries(pair_worker *self, kith_arena *scratch)
{
    pair_search *all = self->all;
    const size_t n = kith_min(BLOCK, all->segment->n_points - self->first);
    size_t positions[BLOCK];
    for (size_t id = 0; id < n; id++)
        kith_segment_check(all->segment, positions[id] = self->first + id);
    if (!kith_segment_own_batch(all->segment, positions, n, all->k, all->job, scratch,
                                &self->batch) ||
        !kith_reranker_start(all->quantized, all->segment, &self->batch, &self->reranker))
        return false;
    self->batch.row_filter = all->filter;
    pthread_mutex_lock(&all->mutexes[self->block]);
    for (size_t id = 0; id < n; id++) {
        kith_query *query = &self->batch.queries[id];
        kith_topk *found = &all->lists[self->first + id];
        query->number = (size_t)query->own_row;
        query->own_row = -1;
        for (size_t i = 0; i < found->n; i++)
            kith_topk_push(&query->topk, found->items[i]);
        kith_topk_tighten(&query->topk);
        kith_reranker_update_limit(&self->reranker, id);
        move_entries(&all->waiting[self->first + id], &self->reranker.each[id].shortlist);
        found->n = 0;
        self->coded[id] = &self->reranker.each[id].coded;
    }
    pthread_mutex_unlock(&all->mutexes[self->block]);
    return true;
}

/* Most of a shortlist would not pass a later limit, so it goes on waiting if the point's list has
 * room. */
static void finish_queries(pair_worker *self)
{
    pair_search *all = self->all;
    for (size_t id = 0; id < self->batch.n_queries; id++)
        kith_reranker_measure_best(&self->reranker, id);
    pthread_mutex_lock(&all->mutexes[self->block]);
    for (size_t id = 0; id < self->batch.n_queries; id++) {
        kith_shortlist *waiting = &all->waiting[self->first + id],
                       *left = &self->reranker.each[id].shortlist;
        if (waiting->n + left->n >= all->most_waiting)
            kith_reranker_finish(&self->reranker, id);
        move_entries(left, waiting);
        kith_topk *found = &all->lists[self->first + id], *own = &self->batch.queries[id].topk;
        for (size_t i = 0; i < found->n; i++)
            kith_topk_push(own, found->items[i]);
        kith_neighbour *items = memcpy(found->items, own->items, own->n * sizeof *items);
        *found = *own;
        found->items = items;
        set_limit(all, self->first + id);
    }
    pthread_mutex_unlock(&all->mutexes[self->block]);
    all->n_measured += self->batch.n_measured;
}

static size_t run_end(const pair_search *self, size_t block)
{
    return kith_min((block / self->run_blocks + 1) * self->run_blocks, self->n_blocks);
}

static bool search_own_run(void *context, size_t block, size_t end, kith_arena *scratch)
{
    (void)end;
    pair_worker self;
    if (!start_worker(context, block, scratch, &self) || !start_queries(&self, scratch))
        return false;
    scan_block(&self, block, false);
    for (size_t other = block - block % self.all->run_blocks; other < run_end(context, block);
         other++)
        if (other != block)
            scan_block(&self, other, false);
    finish_queries(&self);
    return true;
}

static bool search_later_blocks(void *context, size_t block, size_t end, kith_arena *scratch)
{
    (void)end;
    pair_search *all = context;
    pair_worker self;
    if (run_end(all, block) == all->n_blocks)
        return true;
    if (!start_worker(all, block, scratch, &self) || !start_queries(&self, scratch))
        return false;
    for (size_t other = run_end(all, block); other < all->n_blocks && kith_job_continues(all->job);
         other++)
        scan_block(&self, other, true);
    finish_queries(&self);
    /* Early blocks have the most to scan. */
    kith_job_advance(all->job, BLOCK * (2 * (all->n_blocks - block) - 1) / all->n_blocks);
    return true;
}

static bool settle_block(void *context, size_t block, size_t end, kith_arena *scratch)
{
    (void)end;
    pair_search *all = context;
    pair_worker self;
    if (!start_worker(all, block, scratch, &self))
        return false;
    for (size_t position = self.first;
         position < kith_min(self.first + BLOCK, all->segment->n_points); position++)
        settle(&self, position, 0);
    all->n_measured += self.batch.n_measured;
    return true;
}

/* It halves the tiles' work, at some cost for each neighbour, and neither skips a block by its box
 * nor gains by a short projection. */
static kith_status is_worthwhile(const kith_segment *segment, size_t k, kith_job *job, bool *answer)
{
    enum { N_QUERIES = 10, MOST_K = 48, LEAST_BYTES_PER_NEIGHBOUR = 1 << 16 };
    const kith_quantized *quantized = segment->state;
    const size_t n = segment->n_points;
    const size_t width = quantized->vectorizer.width;
    *answer = quantized->coding == KITH_CODING_DOT && !quantized->block_lengths && k <= MOST_K &&
              n >= 8 * (size_t)BLOCK && width >= 32 && 3 * quantized->width > width &&
              n * width >= LEAST_BYTES_PER_NEIGHBOUR * (k + 4);
    if (!*answer || !quantized->boxes)
        return KITH_OK;
    size_t positions[N_QUERIES];
    for (size_t i = 0; i < N_QUERIES; i++)
        kith_segment_check(segment, positions[i] = n * (2 * i + 1) / (2 * (size_t)N_QUERIES));
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_query_batch batch;
    if (!kith_segment_own_batch(segment, positions, N_QUERIES, k, job, &scratch, &batch) ||
        !kith_quantized_search(segment, &batch))
        return KITH_ERR_MEMORY;
    *answer = batch.n_visited > n * N_QUERIES * 3 / 4;
    return KITH_OK;
}

static bool code_block(void *context, size_t block, size_t end, kith_arena *scratch)
{
    (void)end;
    const kith_segment *segment = context;
    const kith_quantized *quantized = segment->state;
    const size_t n_rows = quantized->shape.rows;
    const kith_code_vectors vectors = kith_code_vectors_take(quantized, n_rows, scratch);
    uint8_t *codes = kith_arena_take(scratch, quantized->width, 1);
    for (size_t first = block * BLOCK;
         !scratch->failed && first < kith_min((block + 1) * BLOCK, segment->n_points);
         first += n_rows) {
        const size_t n = kith_min(n_rows, segment->n_points - first);
        kith_code_vectors_load(segment, first, n, &vectors);
        kith_code_vectors_pack(segment->dist->kernels, quantized, &vectors, n, codes,
                               quantized->panels + first / n_rows * quantized->panel_bytes);
    }
    return !scratch->failed;
}

/* The pairs that a projection leaves would be rescanned for either point, so that work would not
 * halve. This gives a copy of the segment panels of the whole vectors. */
static kith_status drop_projection(kith_job *job, kith_arena *memory, kith_segment *copy)
{
    kith_quantized *quantized = copy->state =
        kith_arena_copy(memory, copy->state, 1, sizeof *quantized);
    if (!quantized)
        return KITH_ERR_MEMORY;
    quantized->projection = (kith_code_projection){0};
    quantized->whole = (kith_coded_rows){0};
    kith_quantized_set_coding(copy, false);
    quantized->panels = kith_arena_take(
        memory, kith_divide_up(copy->n_points, quantized->shape.rows), quantized->panel_bytes);
    if (!quantized->panels)
        return KITH_ERR_MEMORY;
    return kith_parallel_ranges(job, kith_divide_up(copy->n_points, BLOCK), 1,
                                BLOCK * (double)quantized->width, code_block, copy);
}

static bool allocate_lists(pair_search *self, kith_arena *memory)
{
    const size_t n = self->segment->n_points, n_items = kith_topk_capacity(self->k),
                 n_entries = self->most_waiting + KITH_SHORTLIST_PAD;
    self->lists = kith_arena_take(memory, n, sizeof *self->lists);
    self->waiting = kith_arena_take(memory, n, sizeof *self->waiting);
    self->limits = kith_arena_take(memory, n, sizeof *self->limits);
    self->mutexes = kith_arena_take(memory, self->n_blocks, sizeof(pthread_mutex_t));
    kith_neighbour *items = kith_arena_take(memory, n, n_items * sizeof *items);
    float *bounds = kith_arena_take(memory, n, n_entries * sizeof *bounds);
    uint32_t *positions = kith_arena_take(memory, n, n_entries * sizeof *positions);
    for (size_t i = 0; !memory->failed && i < n; i++) {
        self->lists[i] = kith_topk_nearest(self->k, items + i * n_items);
        self->waiting[i] =
            (kith_shortlist){bounds + i * n_entries, positions + i * n_entries, 0, INFINITY};
    }
    return !memory->failed;
}

static kith_status search_blocks(pair_search *self)
{
    const double pair_nanoseconds = 0.005 * BLOCK * BLOCK * (double)self->quantized->width,
                 block_nanoseconds = 200.0 * BLOCK * (double)self->k;
    KITH_TRY(kith_parallel_ranges(self->job, self->n_blocks, 1,
                                  block_nanoseconds + pair_nanoseconds, search_own_run, self));
    KITH_TRY(kith_parallel_ranges(self->job, self->n_blocks, 1,
                                  pair_nanoseconds * (double)self->n_blocks, search_later_blocks,
                                  self));
    return kith_parallel_ranges(self->job, self->n_blocks, 1, block_nanoseconds / 10, settle_block,
                                self);
}

kith_status kith_quantized_search_pairs(const kith_segment *segment, kith_job *job,
                                        kith_arena *memory, kith_pair_lists *found)
{
    bool is_quicker;
    KITH_TRY(is_worthwhile(segment, found->k, job, &is_quicker));
    if (!is_quicker)
        return KITH_OK;
    const size_t n_blocks = kith_divide_up(segment->n_points, BLOCK);
    kith_segment whole = *segment;
    if (((const kith_quantized *)segment->state)->projection.width)
        KITH_TRY(drop_projection(job, memory, &whole));
    pair_search self = {&whole,
                        whole.state,
                        found->filter,
                        job,
                        found->k,
                        n_blocks,
                        kith_min(n_blocks / 16 + 1, 16),
                        .most_waiting = 4 * found->k + 16};
    if (!allocate_lists(&self, memory))
        return KITH_ERR_MEMORY;
    for (size_t block = 0; block < n_blocks; block++)
        pthread_mutex_init(&self.mutexes[block], NULL);
    const kith_status status = search_blocks(&self);
    for (size_t block = 0; block < n_blocks; block++)
        pthread_mutex_destroy(&self.mutexes[block]);
    found->lists = self.lists;
    found->n_measured = self.n_measured;
    return status;
}
