/* Every point's neighbours among the others, with each pair multiplied once.
 *
 * Each block is scanned, as queries, against itself and then against the later blocks. A pair that
 * may be within the limit of either point goes on that point's shortlist.
 *
 * Measuring a pair costs as much as multiplying fifty, so a list is measured only at the end, or
 * when it is full. Until then its limit is a guess at the k-th distance, from the codes. Limits
 * only fall, so every pair that was not measured is beyond the last one. If the k-th exact distance
 * is within that, no neighbour was lost. Otherwise the point is searched for in the usual way. So
 * no guess, and no order of the threads, can change the answer. */
#include "base/system/limits.h"
#include "base/system/locks.h"
#include "index/engines/quantized/pair_codes.h"
#include "index/engines/quantized/pair_order.h"

#include <float.h>
#include <math.h>

enum { BLOCK = KITH_BLOCK_POINTS };

typedef struct {
    kith_shortlist list;
    size_t n_to_trim; /* the list's length at which to guess again */
} pair_candidates;

typedef struct {
    const kith_segment *given;
    const kith_segment *segment; /* its view in the order of the blocks */
    const kith_row_filter *filter;
    kith_job *job;
    size_t k, n_blocks, longest_list;
    kith_pair_codes codes;
    /* For each point, what it has found. */
    pair_candidates *candidates; /* guarded by its block's mutex, as is the next */
    kith_topk *found;
    kith_mutex *mutexes;
    atomic_bool *is_claimed; /* by a thread that is to measure its list */
    size_t *unproven;        /* the points whose guesses were too low */
    atomic_size_t n_unproven;
    atomic_uint_least64_t n_measured;
} pair_search;

typedef struct {
    pair_search *all;
    /* One block as queries. */
    size_t block, first, n;
    kith_coded_query coded[BLOCK];
    pair_candidates candidates[BLOCK]; /* with room for one more block */
    /* Scratch for one list. */
    float *estimates;
    uint32_t *taken;
    double *values;
    float shared_bounds[BLOCK];
    uint32_t shared_positions[BLOCK];
} pair_worker;

/* To the filter, a point is its first row. */
static kith_query query_of(const kith_segment *segment, size_t position)
{
    return (kith_query){&segment->storage, kith_segment_storage_row(segment, position),
                        .number = kith_segment_row(segment, kith_segment_start(segment, position)),
                        .own_row = -1};
}

static float exact_limit(const pair_search *self, size_t position)
{
    const kith_quantized *quantized = self->segment->state;
    return kith_vectorizer_limit(self->segment->dist, &quantized->vectorizer,
                                 self->found[position].limit.distance);
}

/* Measures a point's list from the lowest bound up, until at most n_left entries remain. */
static void measure_down_to(const pair_worker *self, size_t position, size_t n_left,
                            kith_shortlist *list)
{
    pair_search *all = self->all;
    const kith_distance *dist = all->segment->dist;
    kith_query query = query_of(all->segment, position);
    kith_query_batch batch = {dist, all->filter, &query, .n_queries = 1};
    query.prepared.values = self->values;
    query.topk = all->found[position];
    kith_distance_load_query(dist, query.matrix, query.matrix_row, &query.prepared);
    for (size_t n_wanted = all->k; list->n > n_left; n_wanted = all->k / 4 + 2 + list->n / 8) {
        const size_t n = dist->kernels->take_lowest(list, n_wanted, INFINITY, self->taken);
        for (size_t first = 0; first < n; first += KITH_MAX_PICKS)
            kith_segment_measure(all->segment, 0, self->taken + first,
                                 kith_min(n - first, KITH_MAX_PICKS), &batch, &query);
        kith_topk_tighten(&query.topk);
        all->found[position] = query.topk;
        list->limit = fminf(list->limit, exact_limit(all, position));
    }
    all->n_measured += batch.n_measured;
}

/* ---- Guessing limits ---- */

/* What a pair's bound leaves out of the distance between its codes. Between blocks, the earlier
 * point was the query. */
static float pair_error(const pair_search *self, size_t own, size_t other)
{
    const kith_pair_codes *codes = &self->codes;
    return other / BLOCK < own / BLOCK ? codes->query_errors[other] + codes->row_errors[own]
                                       : codes->query_errors[own] + codes->row_errors[other];
}

/* Rounding errors seldom line up with a difference, so the true distance is near that of the codes:
 * the nearer, the more columns there are. Merging hides a little of it, as a rule. */
static void guess_limit(const pair_worker *self, size_t position, pair_candidates *candidates)
{
    const pair_search *all = self->all;
    const kith_score_kernels *kernels = &all->segment->dist->kernels->scores;
    const float margin = 1.05F + 4 / sqrtf((float)all->codes.tiles.width);
    kith_shortlist *list = &candidates->list;
    for (size_t i = 0; i < list->n; i++) {
        const float estimate =
            list->bounds[i] + margin * pair_error(all, position, list->positions[i]);
        self->estimates[i] = estimate < FLT_MAX ? estimate : FLT_MAX;
    }
    if (list->n >= all->k) {
        const kith_shortlist estimates = {.bounds = self->estimates, .n = list->n};
        const float kth = kernels->kth_lowest(&estimates, all->k);
        const float hidden_sq = 0.3F * all->codes.merged_squares[position];
        list->limit = fminf(list->limit, sqrtf(kth * kth + hidden_sq));
    }
    kernels->trim(list);
    candidates->n_to_trim = kith_min(2 * list->n + 8, all->longest_list);
}

static bool is_full(const pair_search *self, const kith_shortlist *list)
{
    return list->n > self->longest_list * 3 / 4;
}

static void add_candidate(const pair_worker *self, size_t position, float bound, uint32_t other)
{
    pair_candidates *candidates = &self->all->candidates[position];
    kith_shortlist *list = &candidates->list;
    list->bounds[list->n] = bound;
    list->positions[list->n] = other;
    list->n += bound <= list->limit;
    if (list->n < candidates->n_to_trim)
        return;
    guess_limit(self, position, candidates);
    if (is_full(self->all, list))
        measure_down_to(self, position, self->all->longest_list / 2, list);
}

/* ---- Scanning ---- */

static kith_panels block_panels(const pair_search *self, size_t block)
{
    const kith_quantized *tiles = &self->codes.tiles;
    const size_t first = block * BLOCK, n = kith_min(BLOCK, self->segment->n_points - first);
    return (kith_panels){
        tiles->coding, tiles->panels + first / tiles->shape.rows * tiles->panel_bytes,
        kith_divide_up(n, tiles->shape.rows), tiles->n_groups, .first_position = (uint32_t)first};
}

/* Drops the entries from `first` on that are padding, or that the filter leaves out. */
static void drop_unwanted(const pair_search *self, size_t position, size_t first,
                          kith_shortlist *list)
{
    while (list->n > first && list->positions[list->n - 1] >= self->segment->n_points)
        list->n--;
    if (self->filter) {
        const kith_query query = query_of(self->segment, position);
        kith_shortlist_drop_excluded(self->segment, &(kith_query_batch){.row_filter = self->filter},
                                     &query, first, list);
    }
}

/* Adds the entries from `first` on to their points' lists, if they are within the `limits` that
 * those had, and keeps the ones within the query's own. */
static void share_entries(pair_worker *self, size_t id, size_t first, const float *limits)
{
    kith_shortlist *own = &self->candidates[id].list;
    float *bounds = self->shared_bounds;
    uint32_t *positions = self->shared_positions;
    size_t n_kept = first, n_shared = 0;
    for (size_t i = first; i < own->n; i++) {
        const float bound = bounds[n_shared] = own->bounds[n_kept] = own->bounds[i];
        const uint32_t position = positions[n_shared] = own->positions[n_kept] = own->positions[i];
        n_kept += bound <= own->limit;
        n_shared += bound <= limits[position % BLOCK];
    }
    own->n = n_kept;
    for (size_t i = 0; i < n_shared; i++)
        add_candidate(self, positions[i], bounds[i], (uint32_t)(self->first + id));
}

static size_t own_capacity(const pair_search *self)
{
    return self->longest_list + BLOCK + KITH_SHORTLIST_PAD;
}

static void shorten_own_list(pair_worker *self, size_t id)
{
    pair_search *all = self->all;
    guess_limit(self, self->first + id, &self->candidates[id]);
    if (!is_full(all, &self->candidates[id].list))
        return;
    kith_lock(&all->mutexes[self->block]);
    measure_down_to(self, self->first + id, all->longest_list / 2, &self->candidates[id].list);
    kith_unlock(&all->mutexes[self->block]);
}

static void scan_block(pair_worker *self, size_t block)
{
    pair_search *all = self->all;
    const size_t n = self->n;
    const bool is_shared = block != self->block;
    float limits[BLOCK] = {0};
    if (is_shared) {
        kith_lock(&all->mutexes[block]);
        for (size_t i = 0; i < kith_min(BLOCK, all->segment->n_points - block * BLOCK); i++)
            limits[i] = all->candidates[block * BLOCK + i].list.limit;
        kith_unlock(&all->mutexes[block]);
    }
    const kith_coded_query *coded[BLOCK];
    size_t n_before[BLOCK];
    for (size_t id = 0; id < n; id++) {
        coded[id] = &self->coded[id];
        n_before[id] = self->candidates[id].list.n;
    }
    const kith_panels panels = block_panels(all, block);
    all->segment->dist->kernels->scan_pairs(&panels, limits, coded, n);
    for (size_t id = 0; id < n; id++)
        drop_unwanted(all, self->first + id, n_before[id], &self->candidates[id].list);
    if (is_shared) {
        kith_lock(&all->mutexes[block]);
        for (size_t id = 0; id < n; id++)
            share_entries(self, id, n_before[id], limits);
        kith_unlock(&all->mutexes[block]);
    }
    for (size_t id = 0; id < n; id++)
        if (self->candidates[id].list.n >= self->candidates[id].n_to_trim)
            shorten_own_list(self, id);
}

static bool take_scratch(kith_arena *scratch, pair_worker *self)
{
    const size_t capacity = own_capacity(self->all);
    self->estimates = kith_arena_take(scratch, capacity, sizeof *self->estimates);
    self->taken = kith_arena_take(scratch, capacity, sizeof *self->taken);
    self->values = kith_arena_take(scratch, self->all->segment->dist->n_padded, sizeof(double));
    return !scratch->failed;
}

/* The queries take over their points' lists. Other threads may go on adding to those. */
static bool start_worker(pair_search *all, size_t block, kith_arena *scratch, pair_worker *self)
{
    const size_t first = block * BLOCK, n = kith_min(BLOCK, all->segment->n_points - first);
    const size_t capacity = own_capacity(all);
    *self = (pair_worker){all, block, first, .n = n};
    float *bounds = kith_arena_take(scratch, n, capacity * sizeof *bounds);
    uint32_t *positions = kith_arena_take(scratch, n, capacity * sizeof *positions);
    if (!take_scratch(scratch, self))
        return false;
    for (size_t id = 0; id < n; id++) {
        self->coded[id] = all->codes.queries[first + id];
        self->coded[id].shortlist = &self->candidates[id].list;
    }
    kith_lock(&all->mutexes[block]);
    for (size_t id = 0; id < n; id++) {
        kith_shortlist *from = &all->candidates[first + id].list, *to = self->coded[id].shortlist;
        self->candidates[id] = all->candidates[first + id];
        to->bounds = memcpy(bounds + id * capacity, from->bounds, from->n * sizeof *bounds);
        to->positions =
            memcpy(positions + id * capacity, from->positions, from->n * sizeof *positions);
        from->n = 0;
    }
    kith_unlock(&all->mutexes[block]);
    return true;
}

static void finish_worker(pair_worker *self)
{
    pair_search *all = self->all;
    kith_lock(&all->mutexes[self->block]);
    for (size_t id = 0; id < self->n; id++) {
        const pair_candidates *own = &self->candidates[id];
        pair_candidates *point = &all->candidates[self->first + id];
        point->list.limit = fminf(point->list.limit, own->list.limit);
        point->n_to_trim = kith_max(point->n_to_trim, own->n_to_trim);
        for (size_t i = 0; i < own->list.n; i++)
            add_candidate(self, self->first + id, own->list.bounds[i], own->list.positions[i]);
    }
    kith_unlock(&all->mutexes[self->block]);
}

static bool scan_own_block(void *context, size_t block, size_t end, kith_arena *scratch)
{
    (void)end;
    pair_search *all = context;
    pair_worker self;
    if (!start_worker(all, block, scratch, &self))
        return false;
    scan_block(&self, block);
    finish_worker(&self);
    return true;
}

static bool scan_later_blocks(void *context, size_t block, size_t end, kith_arena *scratch)
{
    (void)end;
    pair_search *all = context;
    pair_worker self;
    if (!start_worker(all, block, scratch, &self))
        return false;
    for (size_t other = block + 1; other < all->n_blocks && kith_job_continues(all->job); other++)
        scan_block(&self, other);
    finish_worker(&self);
    /* Early blocks have the most to scan. */
    kith_job_advance(all->job, BLOCK * (2 * (all->n_blocks - block) - 1) / all->n_blocks);
    return true;
}

/* ---- Proving the lists ---- */

/* The nearest point on the list that no thread has claimed, or `own` if there is none. */
static size_t nearest_unclaimed(const pair_search *self, size_t own)
{
    const kith_shortlist *list = &self->candidates[own].list;
    size_t nearest = own;
    float lowest = INFINITY;
    for (size_t i = 0; i < list->n; i++)
        if (list->bounds[i] < lowest && !self->is_claimed[list->positions[i]]) {
            lowest = list->bounds[i];
            nearest = list->positions[i];
        }
    return nearest;
}

/* Measuring waits for memory. So it goes from each point on to a near one, whose list has many of
 * the same rows. */
static bool measure_lists(void *context, size_t first, size_t end, kith_arena *scratch)
{
    pair_search *all = context;
    pair_worker self = {.all = all};
    if (!take_scratch(scratch, &self))
        return false;
    for (size_t start = first; start < end; start++)
        for (size_t position = start, next; !atomic_exchange(&all->is_claimed[position], true);
             position = next) {
            kith_shortlist *list = &all->candidates[position].list;
            next = nearest_unclaimed(all, position);
            measure_down_to(&self, position, 0, list);
            if (exact_limit(all, position) > list->limit)
                all->unproven[all->n_unproven++] = position;
        }
    return true;
}

static bool search_unproven(void *context, size_t first, size_t end, kith_arena *scratch)
{
    pair_search *self = context;
    const size_t *positions = self->unproven + first, n = end - first;
    kith_query queries[KITH_MAX_BATCH];
    kith_query_batch batch = {self->segment->dist, self->filter,      queries, n, 0, 1,
                              self->job,           .scratch = scratch};
    for (size_t i = 0; i < n; i++) {
        queries[i] = query_of(self->segment, positions[i]);
        queries[i].topk = kith_topk_nearest(self->k, self->found[positions[i]].items);
    }
    if (!kith_query_batch_prepare(&batch) || !kith_quantized_search(self->given, &batch))
        return false;
    for (size_t i = 0; i < n; i++)
        self->found[positions[i]] = queries[i].topk;
    self->n_measured += batch.n_measured;
    return true;
}

/* ---- Setting up ---- */

/* Searching by pairs halves the tiles' work, at some cost for each neighbour. But it neither skips
 * a block by its box, nor gains by a short projection. */
static kith_status is_worthwhile(const kith_segment *segment, size_t k, kith_job *job, bool *answer)
{
    enum { N_QUERIES = 10, MOST_K = 48, LEAST_BYTES_PER_NEIGHBOUR = 1 << 15 };
    const kith_quantized *quantized = segment->state;
    const size_t n = segment->n_points;
    const size_t width = quantized->vectorizer.width;
    *answer = quantized->coding == KITH_CODING_DOT && !quantized->block_lengths && k <= MOST_K &&
              n >= 8 * (size_t)BLOCK && width >= 32 && 3 * quantized->width > width &&
              n * width >= LEAST_BYTES_PER_NEIGHBOUR * (k + 4);
    if (!*answer || !quantized->boxes)
        return KITH_OK;
    kith_search_work work;
    KITH_TRY(kith_quantized_sample_work(segment, N_QUERIES, k, job, &work));
    *answer = work.n_visited > n * N_QUERIES * 3 / 4;
    return KITH_OK;
}

static size_t longest_list_for(size_t k)
{
    return 4 * k + 64;
}

/* Every point has its lists throughout, which can take many times the memory of the results. */
static bool fits_in_memory(const kith_segment *segment, const kith_pair_lists *found)
{
    const size_t point_bytes =
        (longest_list_for(found->k) + KITH_SHORTLIST_PAD) * (sizeof(float) + sizeof(uint32_t)) +
        kith_topk_capacity(found->k) * sizeof(kith_neighbour) + 2 * sizeof(kith_topk) +
        sizeof(pair_candidates) + kith_pair_codes_bytes(segment->state);
    const size_t most_bytes = found->memory_bytes ? found->memory_bytes : kith_memory_budget();
    return segment->n_points <= most_bytes / point_bytes;
}

static bool allocate_lists(pair_search *self, kith_arena *memory)
{
    const size_t n = self->segment->n_points, n_items = kith_topk_capacity(self->k),
                 n_entries = self->longest_list + KITH_SHORTLIST_PAD;
    self->candidates = kith_arena_take(memory, n, sizeof *self->candidates);
    self->mutexes = kith_arena_take(memory, self->n_blocks, sizeof(kith_mutex));
    self->found = kith_arena_take(memory, n, sizeof *self->found);
    self->is_claimed = kith_arena_zeroed(memory, n, sizeof *self->is_claimed);
    self->unproven = kith_arena_take(memory, n, sizeof *self->unproven);
    kith_neighbour *items = kith_arena_take(memory, n, n_items * sizeof *items);
    /* Each list's bounds and positions lie together. */
    float *entries = kith_arena_take(memory, n, n_entries * (sizeof(float) + sizeof(uint32_t)));
    for (size_t i = 0; !memory->failed && i < n; i++) {
        float *bounds = entries + 2 * i * n_entries;
        self->found[i] = kith_topk_nearest(self->k, items + i * n_items);
        self->candidates[i] =
            (pair_candidates){{bounds, (uint32_t *)(bounds + n_entries), 0, INFINITY}, 2 * self->k};
    }
    return !memory->failed;
}

static kith_status search_blocks(pair_search *self)
{
    kith_job *job = self->job;
    const size_t n = self->segment->n_points;
    const double pair_nanoseconds = 0.005 * (double)self->codes.tiles.width;
    KITH_TRY(kith_parallel_ranges(job, self->n_blocks, 1, BLOCK * BLOCK * (pair_nanoseconds + 5),
                                  scan_own_block, self));
    KITH_TRY(kith_parallel_ranges(job, self->n_blocks - 1, 1, BLOCK * (double)n * pair_nanoseconds,
                                  scan_later_blocks, self));
    KITH_TRY(kith_parallel_ranges(job, n, 64, 50 * (double)self->k * pair_nanoseconds,
                                  measure_lists, self));
    return kith_parallel_ranges(job, self->n_unproven, KITH_MAX_BATCH / 4,
                                (double)n * pair_nanoseconds, search_unproven, self);
}

kith_status kith_quantized_search_pairs(const kith_segment *segment, kith_job *job,
                                        kith_arena *memory, kith_pair_lists *found)
{
    bool is_quicker;
    KITH_TRY(is_worthwhile(segment, found->k, job, &is_quicker));
    if (!is_quicker || !fits_in_memory(segment, found))
        return KITH_OK;
    kith_segment view;
    KITH_TRY(kith_order_for_pairs(segment, job, memory, &view));
    pair_search self = {segment,
                        &view,
                        found->filter,
                        job,
                        found->k,
                        kith_divide_up(segment->n_points, BLOCK),
                        .longest_list = longest_list_for(found->k)};
    KITH_TRY(kith_pair_codes_make(&view, job, memory, &self.codes));
    kith_topk *lists = kith_arena_take(memory, segment->n_points, sizeof *lists);
    if (!allocate_lists(&self, memory))
        return KITH_ERR_MEMORY;
    for (size_t block = 0; block < self.n_blocks; block++)
        self.mutexes[block] = (kith_mutex)KITH_MUTEX_INIT;
    const kith_status status = search_blocks(&self);
    for (size_t i = 0; i < segment->n_points; i++)
        lists[segment->rows ? i : view.rows[i]] = self.found[i];
    found->lists = lists;
    found->n_measured = self.n_measured;
    found->n_searched_again = self.n_unproven;
    return status;
}
