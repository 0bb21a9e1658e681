/* Finding the share that gives the recall asked for. Sampled points are held out of their own
 * searches, and judged against exact ones. One half sets the share; the other measures it.
 *
 * Rows often come in families, such as one picture and its shifted copies, whose members hash alike
 * more easily than a new query's neighbours do. So the share must also suffice for a larger k, at
 * the points whose neighbours are farthest. */
#include "base/random.h"
#include "base/select.h"
#include "index/engines/lsh/lsh.h"

#include <math.h>

enum { HALF_SAMPLE = 512, AT_ONCE = 32, N_BISECTIONS = 4, EXTRA_K = 40 };

/* The model of an exact search for one query, which memory bounds: nanoseconds for a byte of the
 * blocks in reach. And what both kinds of search spend on a query's neighbours and its columns. */
static const double byte_cost = 0.05, neighbour_cost = 1000, column_cost = 30;

/* With less of a lead than this, the model is too rough to trade exactness for it. */
static const double least_speedup = 1.5;

typedef struct {
    const kith_segment *segment;
    kith_job *job;
    size_t k;
    size_t positions[2 * HALF_SAMPLE];
    double limits[2 * HALF_SAMPLE]; /* the distance of each one's true k-th neighbour */
    /* Of the search that is running. */
    bool is_exact;
    size_t first;
    atomic_uint_least64_t n_found, n_found_sq, cost;
} lsh_calibration;

/* Positions are in an order of their own, so points are drawn by their first rows. */
static void draw_points(lsh_calibration *self)
{
    const kith_segment *segment = self->segment;
    uint64_t lowest[2 * HALF_SAMPLE];
    memset(lowest, 0xff, sizeof lowest);
    for (size_t position = 0; position < segment->n_points; position++) {
        size_t row = kith_segment_row(segment, kith_segment_start(segment, position));
        uint64_t hash = kith_mix(kith_mix(segment->method.lsh.seed) + row);
        size_t i = hash % (2 * (size_t)HALF_SAMPLE);
        if (hash < lowest[i]) {
            lowest[i] = hash;
            self->positions[i] = position;
        }
    }
}

/* What the tiles would read for one query: the blocks whose boxes are within its last limit. */
static double exact_cost(const lsh_calibration *self, size_t i, const kith_code_vectors *vectors)
{
    const kith_segment *segment = self->segment;
    const kith_quantized *quantized = segment->state;
    const double block_cost = byte_cost * KITH_BLOCK_POINTS * (double)quantized->width;
    if (!quantized->boxes)
        return block_cost * (double)quantized->splits.n_leaves;
    float keys[KITH_BOX_AXES];
    kith_code_vectors_load(segment, self->positions[i], 1, vectors);
    kith_code_vectors_keys(quantized, vectors, 0, keys);
    float limit = kith_vectorizer_limit(segment->dist, &quantized->vectorizer, self->limits[i]);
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
    return block_cost * (double)n_blocks;
}

static void score_query(lsh_calibration *self, size_t i, kith_topk *topk,
                        const kith_code_vectors *vectors)
{
    kith_topk_tighten(topk);
    if (self->is_exact) {
        self->limits[i] = topk->limit.distance;
        /* A few are enough for a rough cost. */
        if (i % AT_ONCE == 0)
            self->cost += (uint64_t)(AT_ONCE * exact_cost(self, i, vectors));
        return;
    }
    uint64_t n_found = 0;
    for (size_t h = 0; h < topk->n; h++)
        n_found += topk->items[h].distance <= self->limits[i];
    self->n_found += n_found;
    self->n_found_sq += n_found * n_found;
}

static bool search_sample(void *context, size_t first, size_t end, kith_arena *scratch)
{
    lsh_calibration *self = context;
    const kith_segment *segment = self->segment;
    kith_code_vectors vectors = kith_code_vectors_take(segment->state, 1, scratch);
    kith_query_batch batch;
    if (!kith_segment_own_batch(segment, self->positions + self->first + first, end - first,
                                self->k, self->job, scratch, &batch))
        return false;
    if (!(self->is_exact ? kith_quantized_search : kith_lsh_search)(segment, &batch))
        return false;
    for (size_t i = first; i < end; i++)
        score_query(self, self->first + i, &batch.queries[i - first].topk, &vectors);
    self->cost += self->is_exact ? 0 : batch.n_visited;
    return true;
}

typedef struct {
    double recall, error; /* the mean and its standard error */
    double cost;          /* of a query */
} lsh_outcome;

static kith_status run(lsh_calibration *self, size_t first, size_t n, lsh_outcome *result)
{
    self->first = first;
    self->n_found = self->n_found_sq = self->cost = 0;
    kith_status status = kith_parallel_ranges(self->job, n, AT_ONCE, 1e5, search_sample, self);
    const double k = (double)self->k;
    double recall = (double)self->n_found / k / (double)n;
    double variance = (double)self->n_found_sq / (k * k) / (double)n - recall * recall;
    *result =
        (lsh_outcome){recall, sqrt(fmax(variance, 0) / (double)n), (double)self->cost / (double)n};
    return status;
}

/* Doubles the share until it is enough, then bisects. Leaves it at 1, which is exact, if searches
 * cost more than `most_cost` first. */
static kith_status raise_share(lsh_calibration *self, size_t n, double most_cost, kith_lsh *lsh)
{
    const double wanted = self->segment->method.lsh.recall;
    float low = lsh->share_sq;
    float high = 1;
    for (int n_left = N_BISECTIONS; n_left > 0 && low < high && lsh->share_sq < 1;
         n_left -= high < 1) {
        lsh_outcome tried;
        KITH_TRY(run(self, 0, n, &tried));
        if (tried.recall - tried.error >= wanted)
            high = lsh->share_sq;
        else
            low = tried.cost > most_cost ? high : lsh->share_sq;
        lsh->share_sq = high < 1 ? (low + high) / 2 : 2 * low;
    }
    lsh->share_sq = high;
    return KITH_OK;
}

static kith_status run_exactly(lsh_calibration *self, size_t k, size_t n, lsh_outcome *result)
{
    self->k = k;
    self->is_exact = true;
    kith_status status = run(self, 0, n, result);
    self->is_exact = false;
    return status;
}

/* Puts first the points whose limits are in the top 30%, less any that are far beyond the rest of
 * those, and counts them. Such outliers are too few to set the share. */
static size_t put_remote_first(lsh_calibration *self, double *farthest)
{
    enum { LOW_RANK = HALF_SAMPLE * 70 / 100, HIGH_RANK = HALF_SAMPLE * 97 / 100 };
    uint64_t keys[HALF_SAMPLE];
    for (uint32_t i = 0; i < HALF_SAMPLE; i++)
        keys[i] = kith_key((float)self->limits[i], i);
    kith_select(keys, HALF_SAMPLE, HIGH_RANK);
    kith_select(keys, HIGH_RANK, LOW_RANK);
    const double low = self->limits[(uint32_t)keys[LOW_RANK]];
    const double most = low * (self->segment->dist->metric->traits.is_squared ? 1.5 * 1.5 : 1.5);
    *farthest = fmax(low, fmin(self->limits[(uint32_t)keys[HIGH_RANK]], most));
    size_t n = 0;
    for (size_t i = 0; i < HALF_SAMPLE; i++)
        if (self->limits[i] >= low && self->limits[i] <= *farthest) {
            size_t position = self->positions[i];
            self->positions[i] = self->positions[n];
            self->positions[n] = position;
            self->limits[n++] = self->limits[i];
        }
    return n;
}

kith_status kith_lsh_calibrate(kith_job *job, kith_segment *segment, bool *is_faster)
{
    kith_lsh *lsh = ((kith_quantized *)segment->state)->lsh;
    const size_t k = segment->method.lsh.k;
    lsh_calibration self = {segment, .job = job};
    draw_points(&self);
    lsh_outcome exact;
    lsh->share_sq = 0x1p-12F;
    KITH_TRY(run_exactly(&self, k + EXTRA_K, HALF_SAMPLE, &exact));
    lsh->budget = exact.cost;
    double farthest;
    lsh->farthest = INFINITY; /* or the exact search would hide the remote points' misses */
    KITH_TRY(raise_share(&self, put_remote_first(&self, &farthest), INFINITY, lsh));
    lsh->farthest = farthest;
    if (lsh->share_sq == 1)
        return KITH_OK;

    KITH_TRY(run_exactly(&self, k, 2 * (size_t)HALF_SAMPLE, &exact));
    const double shared =
        neighbour_cost * (double)k + column_cost * (double)segment->dist->n_columns;
    const double most_cost = (exact.cost + shared) / least_speedup - shared;
    KITH_TRY(raise_share(&self, HALF_SAMPLE, most_cost, lsh));
    if (lsh->share_sq == 1)
        return KITH_OK;

    lsh_outcome measured;
    KITH_TRY(run(&self, HALF_SAMPLE, HALF_SAMPLE, &measured));
    *is_faster = measured.cost <= most_cost;
    segment->recall = *is_faster ? measured.recall : 1;
    return KITH_OK;
}
