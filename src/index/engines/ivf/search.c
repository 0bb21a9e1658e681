/* A query takes up to three ways through the cells, and most need only the first.
 *
 * 1. By scores, for the k that was calibrated and with no filter. Nothing is measured until the
 * end, and then only the points whose scores are among the lowest, give or take what rounding is
 * likely to have moved them by.
 * 2. By bounds, if too few of those pass its filter, or too many are too close to tell apart. It
 * gets the nearest points of its cells exactly, as from the quantized engine.
 * 3. By bounds through every cell, if it has a radius, or a filter that leaves few rows. */
#include "index/engines/ivf/ivf.h"
#include "index/engines/quantized/rerank.h"

#include <float.h>
#include <math.h>

/* ---- By scores ---- */

typedef struct {
    kith_shortlist list;
    size_t k, n_to_trim;
    float kth_score;
    bool is_ambiguous; /* the codes cannot tell its neighbours from too many others */
} scored_query;

typedef struct {
    kith_cell_scanner scanner;
    const kith_ivf *ivf;
    const kith_score_kernels *kernels;
    scored_query *each;
    kith_coded_query *coded;
    size_t longest_list; /* before a block is added */
} score_search;

/* Two and a half standard deviations of a neighbour's score. Rounding moves each coordinate by up
 * to half a step, which is the query's or about what a row has at that distance. */
static float score_noise(const score_search *self, size_t id, float reach)
{
    const float root_width = sqrtf((float)self->ivf->quantized.width);
    const float length = kith_ivf_is_product(self->ivf) ? self->ivf->longest : reach;
    const float step = fmaxf(kith_header_step(self->coded[id].header),
                             kith_ivf_is_product(self->ivf) ? 0 : 0.06F * reach / root_width);
    return 2.5F * step * (0.65F * length + 0.1F * root_width * step);
}

/* Keeps the k lowest scores, and those that may belong among them. Gives their reach. */
static float keep_lowest(score_search *self, size_t id, size_t k)
{
    scored_query *one = &self->each[id];
    if (one->list.n < k)
        return INFINITY;
    one->kth_score = self->kernels->kth_lowest(&one->list, k);
    const float reach =
        kith_ivf_score_reach(self->ivf, self->coded[id].header.size, one->kth_score);
    one->list.limit = one->kth_score + score_noise(self, id, reach);
    self->kernels->trim(&one->list);
    one->n_to_trim = kith_min(2 * one->list.n + 8, self->longest_list);
    return reach;
}

static void give_up(score_search *self, size_t id)
{
    self->each[id].is_ambiguous = self->scanner.probes[id].is_finished = true;
    self->each[id].list.n = 0;
    self->each[id].list.limit = NAN;
}

static void add_scored(kith_cell_scanner *scanner, size_t id, size_t first)
{
    (void)first;
    score_search *self = (score_search *)scanner;
    scored_query *one = &self->each[id];
    if (one->list.n < one->n_to_trim)
        return;
    keep_lowest(self, id, one->k);
    if (one->list.n >= self->longest_list)
        give_up(self, id);
}

static float finish_scored(kith_cell_scanner *scanner, size_t id)
{
    score_search *self = (score_search *)scanner;
    return self->each[id].is_ambiguous ? 0 : keep_lowest(self, id, self->each[id].k);
}

static void code_queries(score_search *self, size_t first, size_t end, float *vector,
                         uint8_t *codes, float *scores)
{
    const kith_quantized *quantized = &self->ivf->quantized;
    const size_t n_padded = self->ivf->n_padded;
    for (size_t id = first; id < end; id++) {
        const kith_query *query = &self->scanner.batch->queries[id];
        double unit;
        const kith_extent extent =
            kith_vectorize_query(quantized->dist, &quantized->vectorizer, query->matrix,
                                 query->matrix_row, vector, &unit);
        self->coded[id] =
            self->kernels->code(vector, quantized->width, extent.error_bound, true,
                                codes + id * kith_coded_query_bytes(quantized->width));
        self->coded[id].shortlist = &self->each[id].list;
        self->coded[id].is_product = kith_ivf_is_product(self->ivf);
        self->scanner.coded[id] = &self->coded[id];
    }
    kith_ivf_score_centres(self->ivf, self->coded + first, end - first, scores + first * n_padded);
    for (size_t id = first; id < end; id++)
        self->scanner.probes[id] =
            kith_probe_start(self->ivf, scores + id * n_padded, self->coded[id].header.size,
                             self->scanner.batch->queries[id].own_row >= 0);
}

static bool search_by_scores(const kith_segment *segment, kith_query_batch *batch,
                             score_search *self)
{
    const kith_ivf *ivf = segment->state;
    const kith_score_kernels *kernels = &batch->dist->kernels->scores;
    const size_t n = batch->n_queries, width = ivf->quantized.width,
                 k = segment->method.approximate.k;
    *self = (score_search){{segment, batch, .scan = kernels->scan, add_scored, finish_scored},
                           ivf,
                           kernels,
                           .longest_list = 4 * k + 56};
    const size_t capacity = self->longest_list + KITH_IVF_BLOCK + KITH_SHORTLIST_PAD;
    kith_arena *scratch = batch->scratch;
    self->scanner.probes = kith_arena_take(scratch, n, sizeof(kith_probe));
    self->scanner.coded = kith_arena_take(scratch, n, sizeof(kith_coded_query *));
    self->each = kith_arena_take(scratch, n, sizeof *self->each);
    self->coded = kith_arena_take(scratch, n, sizeof *self->coded);
    float *bounds = kith_arena_take(scratch, n, capacity * sizeof *bounds);
    uint32_t *positions = kith_arena_take(scratch, n, capacity * sizeof *positions);
    float *scores = kith_arena_take(scratch, n, ivf->n_padded * sizeof *scores);
    uint8_t *codes = kith_arena_take(scratch, n, kith_coded_query_bytes(width));
    float *vector = kith_arena_take(scratch, width, sizeof *vector);
    if (scratch->failed)
        return false;
    for (size_t first = 0; first < n; first += KITH_IVF_SCORED_AT_ONCE)
        code_queries(self, first, kith_min(first + KITH_IVF_SCORED_AT_ONCE, n), vector, codes,
                     scores);
    for (size_t id = 0; id < n; id++) {
        /* With a few to spare, a filter that leaves out little seldom needs more. */
        const size_t n_sought =
            k + (batch->queries[id].own_row >= 0) + (batch->row_filter ? k / 4 + 1 : 0);
        self->each[id] =
            (scored_query){{bounds + id * capacity, positions + id * capacity, 0, FLT_MAX},
                           n_sought,
                           .n_to_trim = 2 * n_sought};
    }
    return kith_ivf_probe(&self->scanner);
}

/* Narrows the list to what is worth measuring, if it holds all that the query wants. */
static bool has_enough(score_search *self, size_t id)
{
    const kith_query_batch *batch = self->scanner.batch;
    const kith_query *query = &batch->queries[id];
    scored_query *one = &self->each[id];
    kith_shortlist *list = &one->list;
    if (list->n < one->k || (batch->row_filter && batch->row_filter->without_duplicates))
        return false;
    size_t n = 0, n_sure = 0;
    for (size_t i = 0; i < list->n; i++) {
        const bool is_admitted =
            (!batch->row_filter && query->own_row < 0) ||
            kith_segment_admits(self->scanner.segment, list->positions[i], batch, query);
        n_sure += is_admitted && list->bounds[i] <= one->kth_score;
        list->bounds[n] = list->bounds[i];
        list->positions[n] = list->positions[i];
        n += is_admitted;
    }
    list->n = n;
    if (n_sure > query->topk.k)
        keep_lowest(self, id, query->topk.k);
    return n_sure >= query->topk.k;
}

static void prefetch_rows(const kith_segment *segment, const kith_shortlist *list)
{
    for (size_t i = 0; i < kith_min(list->n, 32); i++)
        kith_matrix_prefetch(&segment->storage,
                             kith_segment_storage_row(segment, list->positions[i]), 256);
}

static void measure_list(const kith_segment *segment, const kith_shortlist *list,
                         kith_query_batch *batch, kith_query *query)
{
    for (size_t first = 0; first < list->n; first += KITH_MAX_PICKS)
        kith_segment_measure(segment, 0, list->positions + first,
                             kith_min(list->n - first, KITH_MAX_PICKS), batch, query);
}

/* ---- By bounds ---- */

typedef struct {
    kith_cell_scanner scanner;
    kith_reranker reranker;
} bound_search;

static void add_bounded(kith_cell_scanner *scanner, size_t id, size_t first)
{
    kith_reranker_add(&((bound_search *)scanner)->reranker, id, first);
}

static float finish_bounded(kith_cell_scanner *scanner, size_t id)
{
    kith_reranker *reranker = &((bound_search *)scanner)->reranker;
    kith_reranker_finish(reranker, id);
    return kith_ivf_reach(scanner->segment->state, reranker->each[id].unit,
                          scanner->batch->queries[id].topk.limit.distance);
}

static bool search_by_bounds(const kith_segment *segment, kith_probe *probes,
                             kith_query_batch *batch)
{
    if (batch->n_queries == 0)
        return true;
    bound_search self = {.scanner = {segment, batch, probes,
                                     .scan = batch->dist->kernels->scan_codes, add_bounded,
                                     finish_bounded}};
    self.scanner.allowed = batch->row_filter ? batch->row_filter->allowed : NULL;
    self.scanner.coded =
        kith_arena_take(batch->scratch, batch->n_queries, sizeof(kith_coded_query *));
    if (!kith_reranker_start(segment->state, segment, batch, &self.reranker))
        return false;
    for (size_t id = 0; id < batch->n_queries; id++)
        self.scanner.coded[id] = &self.reranker.each[id].coded;
    return kith_ivf_probe(&self.scanner);
}

/* ---- Choosing the way ---- */

typedef enum { BY_SCORES, BY_BOUNDS, EXACTLY } search_way;

static search_way way_for(score_search *self, size_t id)
{
    const kith_segment *segment = self->scanner.segment;
    const kith_query_batch *batch = self->scanner.batch;
    /* A selective filter's rows may be listed instead, and the answer must be the same. */
    if (isinf(kith_header_error_bound(self->coded[id].header)) ||
        (batch->row_filter &&
         kith_row_filter_is_selective(batch->row_filter, batch->queries[id].number,
                                      segment->first_row, segment->n_rows)))
        return EXACTLY;
    if (self->each[id].is_ambiguous)
        return BY_BOUNDS;
    self->scanner.probes[id].calibrated_reach = self->scanner.probes[id].reach;
    return has_enough(self, id) ? BY_SCORES : BY_BOUNDS;
}

/* `probes` are by id, and are used up. */
static bool search_others(const kith_segment *segment, const search_way *ways, search_way way,
                          kith_probe *probes, kith_query_batch *batch)
{
    /* For the count of work: where the codes tell little apart, many of the points are measured. */
    enum { AMBIGUOUS_COST = 10 };
    kith_sub_batch some;
    kith_sub_batch_start(batch, &some);
    for (size_t id = 0; id < batch->n_queries; id++)
        if (ways[id] == way) {
            if (probes)
                probes[some.batch.n_queries] = probes[id];
            kith_sub_batch_take(&some, id);
        }
    some.batch.n_visited = 0;
    const bool ok = search_by_bounds(segment, probes, &some.batch);
    kith_sub_batch_finish(&some);
    batch->n_measured = some.batch.n_measured;
    batch->n_visited += AMBIGUOUS_COST * some.batch.n_visited;
    return ok;
}

bool kith_ivf_search(const kith_segment *segment, kith_query_batch *batch)
{
    const size_t n = batch->n_queries;
    if (batch->queries[0].topk.k == 0) /* no k is there to calibrate a radius search for */
        return search_by_bounds(segment, NULL, batch);
    search_way *ways = kith_arena_take(batch->scratch, n, sizeof *ways);
    score_search self;
    if (!search_by_scores(segment, batch, &self))
        return false;
    if (!kith_job_continues(batch->job))
        return true;
    /* Each query's rows are fetched while the last one's are measured. */
    for (size_t id = 0; id <= n; id++) {
        if (id < n && (ways[id] = way_for(&self, id)) == BY_SCORES)
            prefetch_rows(segment, &self.each[id].list);
        if (id > 0 && ways[id - 1] == BY_SCORES)
            measure_list(segment, &self.each[id - 1].list, batch, &batch->queries[id - 1]);
    }
    return search_others(segment, ways, BY_BOUNDS, self.scanner.probes, batch) &&
           search_others(segment, ways, EXACTLY, NULL, batch);
}
