#include "index/engines/calibration.h"

#include "base/random.h"
#include "base/select.h"
#include "index/engines/quantized/quantized.h"

#include <math.h>

/* Positions are in an order of their own, so points are drawn by their first rows. */
void kith_recall_sample_draw(const kith_segment *sampled, size_t n, kith_job *job,
                             kith_recall_sample *self)
{
    *self = (kith_recall_sample){sampled, .job = job};
    uint64_t lowest[KITH_MAX_SAMPLE];
    memset(lowest, 0xff, sizeof lowest);
    for (size_t position = 0; position < sampled->n_points; position++) {
        size_t row = kith_segment_row(sampled, kith_segment_start(sampled, position));
        uint64_t hash = kith_mix(kith_mix(sampled->method.approximate.seed) + row);
        if (hash < lowest[hash % n]) {
            lowest[hash % n] = hash;
            self->positions[hash % n] = position;
        }
    }
}

/* Of an inner product's blocks, those whose longest rows could be within the query's limit. */
static size_t count_long_blocks(const kith_quantized *quantized, const kith_query *query,
                                float *vector)
{
    double unit;
    kith_vectorize_query(quantized->dist, &quantized->vectorizer, query->matrix, query->matrix_row,
                         vector, &unit);
    const float limit = kith_vectorizer_signed_limit(unit, query->topk.limit.distance);
    size_t n_blocks = 0;
    for (size_t block = 0; block < quantized->splits.n_leaves; block++)
        n_blocks += -quantized->block_lengths[block] <= limit;
    return n_blocks;
}

/* The bytes that the tiles would read for a query: the blocks whose boxes are within its limit. */
static size_t count_exact_bytes(const kith_segment *segment, const kith_query *query,
                                const kith_code_vectors *vectors)
{
    const kith_quantized *quantized = segment->state;
    const size_t block_bytes = KITH_BLOCK_POINTS * quantized->width;
    if (quantized->block_lengths)
        return block_bytes * count_long_blocks(quantized, query, vectors->whole);
    if (!quantized->boxes)
        return block_bytes * quantized->splits.n_leaves;
    float keys[KITH_BOX_AXES];
    kith_code_vectors_set(quantized, query->matrix, query->matrix_row, 0, vectors);
    kith_code_vectors_finish(quantized, 1, vectors);
    kith_code_vectors_keys(quantized, vectors, 0, keys);
    const float limit =
        kith_vectorizer_limit(segment->dist, &quantized->vectorizer, query->topk.limit.distance);
    size_t n_blocks = 0;
    for (size_t block = 0; block < quantized->splits.n_leaves; block++) {
        const kith_box *box = kith_quantized_block_box(quantized, block);
        float gap_sq = 0;
        for (size_t axis = 0; axis < KITH_BOX_AXES; axis++) {
            float gap = keys[axis] < box->low[axis] ? box->low[axis] - keys[axis]
                                                    : keys[axis] - box->high[axis];
            gap_sq += gap > 0 ? gap * gap : 0;
        }
        n_blocks += gap_sq <= limit * limit;
    }
    return block_bytes * n_blocks;
}

typedef struct {
    const kith_recall_sample *calibration;
    const kith_segment *segment;
    double *limits; /* to be set, if the search is the exact one */
    size_t first;
    double copy_ratio;
    atomic_uint_least64_t recalls, recalls_sq, cost; /* sums */
} sample_search;

/* A recall of 1. Sums of integers do not depend on the order of the threads. */
enum { WHOLE_RECALL = 1 << 24 };

/* Of the list's neighbours, those that are far nearer than the true k-th. */
static size_t count_near_copies(const sample_search *self, size_t i, const kith_query *query)
{
    const kith_distance *dist = self->segment->dist;
    const kith_metric_properties *traits = &dist->metric->traits;
    const bool is_squared = traits->is_squared || traits->is_angular || traits->is_signed;
    const double ratio = self->copy_ratio * (is_squared ? self->copy_ratio : 1);
    const double inverse = traits->is_signed
                               ? kith_cosine_inverse_length(dist, query->matrix, query->matrix_row)
                               : INFINITY;
    const double to_itself = -1 / (inverse * inverse);
    size_t n = 0;
    for (size_t h = 0; h < query->topk.n; h++)
        n += fabs(query->topk.items[h].distance - to_itself) <
             ratio * (self->calibration->limits[i] - to_itself);
    return n;
}

static void score_query(sample_search *self, size_t i, kith_query *query,
                        const kith_code_vectors *vectors)
{
    enum { COUNTED_ONE_IN = 32 }; /* a few are enough for a rough cost */
    kith_topk *topk = &query->topk;
    kith_topk_tighten(topk);
    if (self->limits) {
        self->limits[i] = topk->limit.distance;
        if (i % COUNTED_ONE_IN == 0)
            self->cost += COUNTED_ONE_IN * count_exact_bytes(self->segment, query, vectors);
        return;
    }
    uint64_t n_found = 0;
    for (size_t h = 0; h < topk->n; h++)
        n_found += topk->items[h].distance <= self->calibration->limits[i];
    const size_t k = self->calibration->k,
                 n_copies = kith_min(count_near_copies(self, i, query), k - 1);
    const uint64_t recall = WHOLE_RECALL * (n_found - n_copies) / (k - n_copies);
    self->recalls += recall;
    self->recalls_sq += recall * recall;
}

static bool search_sample(void *context, size_t first, size_t end, kith_arena *scratch)
{
    sample_search *self = context;
    const kith_recall_sample *calibration = self->calibration;
    const kith_segment *segment = self->segment;
    const kith_code_vectors vectors = kith_code_vectors_take(segment->state, 1, scratch);
    kith_query_batch batch;
    if (!kith_segment_own_batch(calibration->sampled, calibration->positions + self->first + first,
                                end - first, calibration->k, calibration->job, scratch, &batch) ||
        !(self->limits ? kith_quantized_search : segment->engine->search)(segment, &batch))
        return false;
    for (size_t i = first; i < end; i++)
        score_query(self, self->first + i, &batch.queries[i - first], &vectors);
    self->cost += self->limits ? 0 : batch.n_visited;
    return true;
}

static kith_status run(sample_search *self, size_t n, size_t most_queries)
{
    kith_job *job = self->calibration->job;
    const size_t n_batches = kith_round_up(kith_divide_up(n, most_queries), job->run.n_threads);
    return kith_parallel_ranges(job, n, kith_divide_up(n, n_batches), 1e5, search_sample, self);
}

kith_status kith_recall_search_exactly(kith_recall_sample *self, const kith_segment *exact,
                                       size_t k, size_t n, double *n_bytes)
{
    self->k = k;
    sample_search search = {self, exact, .limits = self->limits};
    KITH_TRY(run(&search, n, KITH_MAX_BATCH));
    *n_bytes = (double)search.cost / (double)n;
    return KITH_OK;
}

static kith_status estimate_recall(const kith_recall_sample *self, const kith_segment *segment,
                                   size_t first, size_t n, double copy_ratio,
                                   kith_recall_estimate *estimate)
{
    sample_search search = {self, segment, .first = first, .copy_ratio = copy_ratio};
    KITH_TRY(run(&search, n, segment->engine->batch_queries));
    const double recall = (double)search.recalls / WHOLE_RECALL / (double)n;
    const double variance =
        (double)search.recalls_sq / WHOLE_RECALL / WHOLE_RECALL / (double)n - recall * recall;
    *estimate = (kith_recall_estimate){recall, sqrt(fmax(variance, 0) / (double)n),
                                       (double)search.cost / (double)n};
    return KITH_OK;
}

kith_status kith_recall_measure(const kith_recall_sample *self, const kith_segment *segment,
                                size_t first, size_t n, kith_recall_estimate *estimate)
{
    return estimate_recall(self, segment, first, n, 0, estimate);
}

/* Doubles the share until it is enough, then bisects. */
kith_status kith_recall_raise_share(const kith_recall_sample *self, const kith_segment *segment,
                                    size_t first, size_t n, kith_share_search search)
{
    float *share = search.share, low = *share, high = search.most;
    for (int n_left = search.n_bisections; n_left > 0 && low < high && *share < search.most;
         n_left -= high < search.most) {
        kith_recall_estimate tried;
        KITH_TRY(estimate_recall(self, segment, first, n, search.copy_ratio, &tried));
        if (tried.recall - search.n_errors * tried.error >= segment->method.approximate.recall)
            high = *share;
        else
            low = tried.cost > search.most_cost ? high : *share;
        *share = high < search.most ? (low + high) / 2 : 2 * low;
    }
    *share = high;
    return KITH_OK;
}

double kith_recall_sample_quantile(const kith_recall_sample *self, size_t n, double share)
{
    double sorted[KITH_MAX_SAMPLE];
    kith_sort_doubles(memcpy(sorted, self->limits, n * sizeof *sorted), n);
    return sorted[(size_t)(share * (double)n)];
}
