#include "index/engines/quantized/rerank.h"

#include <math.h>

void kith_reranker_update_limit(kith_reranker *self, size_t id)
{
    const kith_topk *topk = &self->batch->queries[id].topk;
    const kith_distance *dist = self->batch->dist;
    float limit =
        dist->metric->traits.is_signed
            ? kith_vectorizer_signed_limit(self->each[id].unit, topk->limit.distance)
            : kith_vectorizer_limit(dist, &self->quantized->vectorizer, topk->limit.distance);
    self->each[id].shortlist.limit = limit;
    self->reaches[id] = limit + 2 * self->vectors.error_bounds[id];
}

static void measure_lowest(kith_reranker *self, size_t id, size_t n_wanted, float ceiling)
{
    const kith_segment *segment = self->segment;
    size_t n =
        self->kernels->take_lowest(&self->each[id].shortlist, n_wanted, ceiling, self->taken);
    for (size_t first = 0; first < n; first += 64) {
        size_t n_picks = kith_min(64, n - first);
        for (size_t i = first; i < first + n_picks; i++)
            kith_matrix_prefetch(&segment->storage,
                                 kith_segment_storage_row(segment, self->taken[i]), 512);
        kith_segment_measure(segment, 0, self->taken + first, n_picks, self->batch,
                             &self->batch->queries[id]);
    }
    if (n == 0)
        return;
    kith_topk_tighten(&self->batch->queries[id].topk);
    kith_reranker_update_limit(self, id);
}

/* Measures from the lowest bound up, in growing rounds, until at most n_left entries remain. */
static void measure_down_to(kith_reranker *self, size_t id, size_t n_left)
{
    size_t k = self->batch->queries[id].topk.k;
    for (size_t n_wanted = k ? k : SIZE_MAX / 4; self->each[id].shortlist.n > n_left;
         n_wanted += kith_min(n_wanted, 1024))
        measure_lowest(self, id, n_wanted, INFINITY);
}

void kith_reranker_measure_best(kith_reranker *self, size_t id)
{
    kith_candidates *one = &self->each[id];
    kith_shortlist *list = &one->shortlist;
    size_t k = self->batch->queries[id].topk.k;
    if (k == 0) {
        measure_down_to(self, id, 0);
        return;
    }
    /* A bound is about two error bounds short of the distance. Rows with higher bounds than this
     * are unlikely to lower the limit, so they wait. */
    const kith_coded_query *last = self->quantized->whole.codes ? &one->whole_coded : &one->coded;
    const float row_length = last->is_product ? fminf(fabsf(list->limit), 0x1p50F) : 1;
    measure_lowest(self, id, k,
                   list->limit - 1.5F * row_length * kith_header_error_bound(last->header));
    self->kernels->take_lowest(list, 0, -INFINITY, self->taken);
    measure_down_to(self, id, self->longest_shortlist / 2);
    /* Behind a projection, a stale limit costs many more rows than it does here. */
    size_t n_to_rerank = self->quantized->whole.codes ? list->n + k / 2 + 1 : 3 * list->n + 2 * k;
    one->n_to_rerank = kith_min(n_to_rerank, self->longest_shortlist);
}

void kith_reranker_find_limit(kith_reranker *self, size_t id)
{
    kith_shortlist *list = &self->each[id].shortlist;
    const size_t k = self->batch->queries[id].topk.k;
    if (k == 0 || list->n < 16 * k)
        return;
    measure_lowest(self, id, k, INFINITY);
    self->kernels->take_lowest(list, 0, -INFINITY, self->taken);
}

void kith_reranker_finish(kith_reranker *self, size_t id)
{
    measure_down_to(self, id, 0);
}

static void code_query(kith_reranker *self, size_t id, uint8_t *codes)
{
    const kith_quantized *quantized = self->quantized;
    const kith_code_vectors *vectors = &self->vectors;
    kith_candidates *one = &self->each[id];
    one->coded = self->kernels->code_query(
        quantized->coding, vectors->values + id * quantized->width, quantized->width,
        vectors->error_bounds[id], codes + kith_coded_query_bytes(2 * quantized->whole.width));
    const size_t width = quantized->vectorizer.width;
    if (quantized->whole.codes)
        one->whole_coded = kith_coded_rows_code_query(self->kernels, &quantized->whole,
                                                      vectors->whole + id * width, width,
                                                      vectors->extents[id].error_bound, codes);
    one->coded.shortlist = one->whole_coded.shortlist = &one->shortlist;
    one->coded.is_product = one->whole_coded.is_product = quantized->dist->metric->traits.is_signed;
}

bool kith_reranker_start(const kith_quantized *quantized, const kith_segment *segment,
                         kith_query_batch *batch, kith_reranker *self)
{
    *self = (kith_reranker){quantized, segment, batch->dist->kernels, .batch = batch};
    kith_arena *scratch = batch->scratch;
    const size_t n = batch->n_queries;
    const size_t k = batch->queries[0].topk.k;
    self->longest_shortlist = kith_min(6 * k + 384, segment->n_points);
    const size_t capacity = self->longest_shortlist + KITH_BLOCK_POINTS + KITH_SHORTLIST_PAD;
    const size_t code_bytes = kith_round_up(kith_coded_query_bytes(2 * quantized->whole.width) +
                                                kith_coded_query_bytes(quantized->width),
                                            KITH_CODE_PAD);

    self->vectors = kith_code_vectors_take(quantized, n, scratch);
    self->each = kith_arena_take(scratch, n, sizeof *self->each);
    self->reaches = kith_arena_take(scratch, n, sizeof *self->reaches);
    uint8_t *codes = kith_arena_take(scratch, n, code_bytes);
    float *bounds = kith_arena_take(scratch, n, capacity * sizeof *bounds);
    uint32_t *positions = kith_arena_take(scratch, n + 1, capacity * sizeof *positions);
    if (scratch->failed)
        return false;
    self->taken = positions + n * capacity;

    for (size_t id = 0; id < n; id++) {
        self->each[id] = (kith_candidates){
            .shortlist = {bounds + id * capacity, positions + id * capacity, 0, 0},
            .n_to_rerank = kith_min(k ? 2 * k : 64, self->longest_shortlist)};
        self->vectors.extents[id] = kith_vectorize_query(
            batch->dist, &quantized->vectorizer, batch->queries[id].matrix,
            batch->queries[id].matrix_row, self->vectors.whole + id * quantized->vectorizer.width,
            &self->each[id].unit);
    }
    kith_code_vectors_finish(quantized, n, &self->vectors);
    for (size_t id = 0; id < n; id++) {
        code_query(self, id, codes + id * code_bytes);
        kith_topk_tighten(&batch->queries[id].topk);
        kith_reranker_update_limit(self, id);
    }
    return true;
}
