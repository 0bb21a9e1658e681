/* Probing the tables for one query. Buckets and candidates are all over memory, so both are
 * collected while they are fetched, and used a few hundred at a time. */
#include "index/engines/lsh/lsh.h"
#include "index/engines/quantized/rerank.h"

#include <float.h>
#include <math.h>

/* The model of costs, in nanoseconds. */
enum { BUCKET_COST = 40, ENTRY_COST = 3, CODE_LINE_COST = 10 };

enum { WAITING_BUCKETS = 64 };

/* A table as one query sees it. */
typedef struct {
    size_t first_start;
    const uint32_t *positions;
    uint32_t home;
    /* For crossing each plane, cheapest first: the squared margin, and the bit. */
    float costs[KITH_LSH_MAX_BITS];
    uint32_t bits[KITH_LSH_MAX_BITS];
} lsh_table_query;

typedef struct {
    const uint32_t *start, *positions;
} lsh_bucket;

typedef struct {
    const kith_lsh *lsh;
    kith_reranker *reranker;
    size_t id;
    kith_coded_query coded;
    uint64_t *seen;   /* one bit a point */
    float done, next; /* buckets up to the one squared distance are seen, up to the other wanted */
    lsh_bucket buckets[WAITING_BUCKETS];
    size_t n_buckets;
    uint32_t candidates[KITH_BLOCK_POINTS];
    size_t n_candidates;
    double cost;
} lsh_probe;

static void rescan_candidates(lsh_probe *self)
{
    kith_shortlist *list = self->coded.shortlist;
    const size_t first = list->n;
    memcpy(list->positions + first, self->candidates, self->n_candidates * sizeof(uint32_t));
    list->n += self->n_candidates;
    self->cost += CODE_LINE_COST * (double)(self->n_candidates * self->lsh->vectors.width) / 64;
    self->n_candidates = 0;
    kith_coded_rows_check(self->reranker->segment, &self->lsh->vectors, list->positions + first,
                          list->n - first);
    self->reranker->kernels->rescan_codes(&self->lsh->vectors, &self->coded, first);
    kith_reranker_add(self->reranker, self->id, first);
}

static void propose(lsh_probe *self, uint32_t position)
{
    const kith_coded_rows *vectors = &self->lsh->vectors;
    __builtin_prefetch(vectors->codes + position * vectors->width);
    __builtin_prefetch(vectors->codes + (position + 1) * vectors->width - 1);
    __builtin_prefetch(vectors->headers + position);
    uint64_t bit = (uint64_t)1 << position % 64;
    self->candidates[self->n_candidates] = position;
    self->n_candidates += !(self->seen[position / 64] & bit);
    self->seen[position / 64] |= bit;
    if (self->n_candidates == KITH_BLOCK_POINTS)
        rescan_candidates(self);
}

/* Tables from a file may hold anything, so no entry is followed beyond the points. */
static void open_buckets(lsh_probe *self)
{
    const kith_segment *segment = self->reranker->segment;
    const size_t n_points = segment->n_points;
    for (size_t i = 0; i < self->n_buckets; i++)
        __builtin_prefetch(self->buckets[i].positions +
                           kith_min(self->buckets[i].start[0], n_points));
    for (size_t i = 0; i < self->n_buckets; i++) {
        const lsh_bucket one = self->buckets[i];
        const size_t end = kith_min(one.start[1], n_points), start = kith_min(one.start[0], end);
        (void)kith_checksums_check(segment->file, one.start, 2 * sizeof *one.start);
        (void)kith_checksums_check(segment->file, one.positions + start,
                                   (end - start) * sizeof *one.positions);
        for (size_t at = start; at < end; at++)
            propose(self, (uint32_t)kith_min(one.positions[at], n_points - 1));
        self->cost += ENTRY_COST * (double)(end - start);
    }
    self->n_buckets = 0;
}

/* Visits a bucket, and those wanted beyond it across the planes from `plane` on. */
static void visit(lsh_probe *self, const lsh_table_query *table, uint32_t number, float gap_sq,
                  size_t plane)
{
    self->cost += gap_sq > self->done ? BUCKET_COST : 1;
    if (gap_sq > self->done) {
        const uint32_t *start = self->lsh->starts + table->first_start + number;
        __builtin_prefetch(start);
        self->buckets[self->n_buckets++] = (lsh_bucket){start, table->positions};
        if (self->n_buckets == WAITING_BUCKETS)
            open_buckets(self);
    }
    for (; plane < self->lsh->n_bits && gap_sq + table->costs[plane] <= self->next &&
           self->cost <= self->lsh->budget;
         plane++)
        visit(self, table, number ^ table->bits[plane], gap_sq + table->costs[plane], plane + 1);
}

static void prepare_table(const lsh_probe *self, const float *margins, size_t number,
                          lsh_table_query *table)
{
    const kith_lsh *lsh = self->lsh;
    table->first_start = kith_lsh_first_start(lsh, number);
    table->positions = lsh->positions + number * self->reranker->segment->n_points;
    table->home = kith_lsh_bucket(lsh, margins, number);
    for (size_t bit = 0; bit < lsh->n_bits; bit++) {
        float margin = margins[number * lsh->n_bits + bit];
        size_t i = bit;
        for (; i > 0 && table->costs[i - 1] > margin * margin; i--) {
            table->costs[i] = table->costs[i - 1];
            table->bits[i] = table->bits[i - 1];
        }
        table->costs[i] = margin * margin;
        table->bits[i] = (uint32_t)1 << bit;
    }
}

/* In widening rounds, each of which may lower the limit. False if that costs too much, or if the
 * query is farther from the rows than any that was calibrated on. */
static bool probe_buckets(lsh_probe *self, const float *margins)
{
    lsh_table_query tables[KITH_LSH_TABLES] = {0};
    float round_reach = FLT_MIN;
    for (size_t t = 0; t < KITH_LSH_TABLES; t++) {
        prepare_table(self, margins, t, &tables[t]);
        round_reach += tables[t].costs[1] / KITH_LSH_TABLES;
    }
    self->done = -1;
    while (self->next > self->done) {
        for (size_t t = 0; t < KITH_LSH_TABLES; t++)
            visit(self, &tables[t], tables[t].home, 0, 0);
        open_buckets(self);
        rescan_candidates(self);
        if (self->cost > self->lsh->budget)
            return false;
        kith_reranker_finish(self->reranker, self->id);
        float limit = self->coded.shortlist->limit;
        self->done = self->next;
        self->next = fminf(round_reach, self->lsh->share_sq * limit * limit);
        round_reach *= 2;
    }
    return self->reranker->batch->queries[self->id].topk.limit.distance <= self->lsh->farthest;
}

/* Lists the queries that it gives up on, and leaves them as they were. */
static bool search_hashed(const kith_segment *segment, kith_query_batch *batch, size_t *left,
                          size_t *n_left)
{
    const kith_quantized *quantized = segment->state;
    const kith_lsh *lsh = quantized->lsh;
    kith_arena *scratch = batch->scratch;
    const size_t n_words = kith_divide_up(segment->n_points, 64);
    uint64_t *seen = kith_arena_take(scratch, n_words, sizeof *seen);
    float *margins = kith_arena_take(scratch, lsh->n_planes, sizeof *margins);
    uint8_t *codes = kith_arena_take(scratch, kith_coded_query_bytes(2 * lsh->vectors.width), 1);
    kith_neighbour *items =
        kith_arena_take(scratch, batch->queries[0].topk.capacity, sizeof *items);
    kith_reranker reranker;
    if (!kith_reranker_start(quantized, segment, batch, &reranker))
        return false;

    for (size_t id = 0; id < batch->n_queries && kith_job_continues(batch->job); id++) {
        /* Its neighbours lie beyond the ranks that the share was calibrated on. */
        if (batch->row_filter &&
            kith_row_filter_is_selective(batch->row_filter, batch->queries[id].number,
                                         segment->first_row, segment->n_rows)) {
            left[(*n_left)++] = id;
            continue;
        }
        const float *vector = reranker.vectors.values + id * quantized->width;
        lsh_probe self = {lsh, &reranker, id, .seen = memset(seen, 0, n_words * sizeof *seen)};
        self.coded =
            kith_coded_rows_code_query(reranker.kernels, &lsh->vectors, vector, quantized->width,
                                       reranker.vectors.error_bounds[id], codes);
        self.coded.shortlist = &reranker.each[id].shortlist;
        kith_lsh_margins(quantized, vector, 1, margins);

        kith_topk *topk = &batch->queries[id].topk;
        const kith_topk before = *topk;
        memcpy(items, topk->items, before.n * sizeof *items);
        if (!probe_buckets(&self, margins)) {
            *topk = before;
            memcpy(topk->items, items, before.n * sizeof *items);
            left[(*n_left)++] = id;
            self.cost += lsh->budget;
        }
        batch->n_visited += (uint64_t)self.cost;
    }
    return true;
}

bool kith_lsh_search(const kith_segment *segment, kith_query_batch *batch)
{
    /* No k is there to calibrate a radius search for. */
    if (batch->queries[0].topk.k == 0)
        return kith_quantized_search(segment, batch);
    const size_t n_taken = batch->scratch->n_taken;
    size_t left[KITH_MAX_BATCH];
    size_t n_left = 0;
    if (!search_hashed(segment, batch, left, &n_left))
        return false;
    kith_sub_batch exact;
    kith_sub_batch_start(batch, &exact);
    for (size_t i = 0; i < n_left; i++)
        kith_sub_batch_take(&exact, left[i]);
    batch->scratch->n_taken = n_taken;
    const bool ok = n_left == 0 || kith_quantized_search(segment, &exact.batch);
    kith_sub_batch_finish(&exact);
    batch->n_measured = exact.batch.n_measured;
    return ok;
}
