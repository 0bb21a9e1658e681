/* A batch's walk through the blocks of codes: near ones first, and none that are out of reach. */
#include "index/engines/quantized/rerank.h"
#include "index/engines/quantized/screen.h"

#include <math.h>

typedef struct {
    size_t n_unpruned; /* blocks in a row of which the codes ruled out little */
    size_t n_exact;    /* blocks still to be screened in float64, for that reason */
    bool is_fresh;     /* it has yet to see a block, and its limit says nothing */
} query_state;

typedef struct {
    const kith_quantized *quantized;
    const kith_segment *segment;
    const kith_kernels *kernels;
    kith_query_batch *batch;
    kith_reranker reranker;
    kith_screen screen;
    query_state *states;
    float *keys;               /* KITH_BOX_AXES for each query */
    kith_code_vectors vectors; /* of one panel's points, if panels are packed on the way */
    uint8_t *panel;
    float sizes[KITH_BLOCK_POINTS];
} block_walk;

static void pack_and_scan(block_walk *self, size_t first, size_t end,
                          const kith_coded_query *const *coded_queries, size_t n_coded)
{
    const kith_quantized *quantized = self->quantized;
    for (; first < end; first += quantized->shape.rows) {
        size_t n = kith_min(quantized->shape.rows, end - first);
        kith_code_vectors_load(self->segment, first, n, &self->vectors);
        kith_code_vectors_pack(self->kernels, quantized, &self->vectors, n, NULL, self->panel);
        kith_panels panel = {quantized->coding,   self->panel,     1,
                             quantized->n_groups, (uint32_t)first, NULL};
        self->kernels->scan_codes(&panel, coded_queries, n_coded);
    }
}

/* Packing a block as floats costs about as much as measuring it for this many queries. */
static bool is_packing_worthwhile(const block_walk *self, size_t n_queries)
{
    return (double)n_queries * self->batch->dist->metric->column_nanoseconds > 0.5;
}

/* Where the bounds rule nothing out, a query stops paying for them, and tries again ever more
 * rarely. A large k keeps its first blocks whole in any case. */
static void track_pruning(query_state *one, size_t k, size_t n_kept)
{
    one->n_unpruned = n_kept > KITH_BLOCK_POINTS / 2 ? one->n_unpruned + 1 : 0;
    size_t n_tolerated = 3 + 8 * k / KITH_BLOCK_POINTS;
    if (one->n_unpruned > n_tolerated)
        one->n_exact = 4 * (one->n_unpruned - n_tolerated);
}

/* The panels' sizes, with NaN for the points that no query may have: the tiles then pass over them
 * at no cost. A cache's padding cannot be trusted to say so itself. NULL if the panels' own will
 * do.
 */
static const float *mask_sizes(block_walk *self, const kith_panels *panels, size_t end,
                               size_t n_queries)
{
    enum { MANY_QUERIES = 6 }; /* fewer drop their survivors for less than a mask costs */
    const kith_segment *segment = self->segment;
    const kith_row_filter *filter = self->batch->row_filter;
    const uint64_t *allowed =
        filter && n_queries >= MANY_QUERIES && !segment->row_starts ? filter->allowed : NULL;
    const size_t n_rows = self->quantized->shape.rows, n = end - panels->first_position;
    if (!allowed && n % n_rows == 0)
        return NULL;
    for (size_t i = 0; i < panels->n_panels; i++)
        memcpy(self->sizes + i * n_rows,
               panels->bytes + i * self->quantized->panel_bytes + n_rows * sizeof(uint32_t),
               n_rows * sizeof(float));
    for (size_t i = 0; allowed && i < n; i++)
        self->sizes[i] += (float[]){
            NAN,
            0}[kith_bit_is_set(allowed, kith_segment_row(segment, panels->first_position + i))];
    for (size_t i = n; i < panels->n_panels * n_rows; i++)
        self->sizes[i] = NAN;
    return self->sizes;
}

static void scan_block_codes(block_walk *self, size_t first, size_t end, const uint16_t *ids,
                             size_t n_ids)
{
    const kith_quantized *quantized = self->quantized;
    const kith_coded_query *coded_queries[KITH_MAX_BATCH];
    size_t n_before[KITH_MAX_BATCH];
    for (size_t i = 0; i < n_ids; i++) {
        coded_queries[i] = &self->reranker.each[ids[i]].coded;
        n_before[i] = self->reranker.each[ids[i]].shortlist.n;
    }
    if (quantized->panels) {
        kith_panels panels =
            kith_quantized_panels(self->segment, first / quantized->shape.rows, first, end);
        panels.sizes = mask_sizes(self, &panels, end, n_ids);
        self->kernels->scan_codes(&panels, coded_queries, n_ids);
    } else {
        pack_and_scan(self, first, end, coded_queries, n_ids);
    }

    const size_t k = self->batch->queries[0].topk.k;
    for (size_t i = 0; i < n_ids; i++) {
        const kith_shortlist *list = &self->reranker.each[ids[i]].shortlist;
        if (quantized->whole.codes && n_before[i] == 0 && list->limit == INFINITY)
            kith_reranker_find_limit(&self->reranker, ids[i]);
        const bool has_more = list->n > n_before[i];
        track_pruning(&self->states[ids[i]], k,
                      has_more ? kith_reranker_add(&self->reranker, ids[i], n_before[i]) : 0);
    }
}

static void visit_block(block_walk *self, size_t block, const uint16_t *ids, size_t n_ids)
{
    kith_query_batch *batch = self->batch;
    if (block % batch->n_parts != batch->part || !kith_job_continues(batch->job))
        return;
    size_t first = kith_splits_position(&self->quantized->splits, block);
    size_t end = kith_splits_position(&self->quantized->splits, block + 1);
    batch->n_visited += n_ids * (end - first);

    bool can_scan_codes = self->quantized->panels || is_packing_worthwhile(self, n_ids);
    uint16_t by_codes[KITH_MAX_BATCH];
    uint16_t by_rows[KITH_MAX_BATCH];
    size_t n_by_codes = 0;
    size_t n_by_rows = 0;
    for (size_t i = 0; i < n_ids; i++) {
        query_state *one = &self->states[ids[i]];
        if (can_scan_codes && one->n_exact == 0)
            by_codes[n_by_codes++] = ids[i];
        else
            by_rows[n_by_rows++] = ids[i];
        one->is_fresh = false;
        one->n_exact -= one->n_exact > 0;
    }
    if (n_by_rows > 0)
        kith_screen_points(&self->screen, self->segment, first, end, by_rows, n_by_rows, batch);
    for (size_t i = 0; i < n_by_rows; i++)
        kith_reranker_update_limit(&self->reranker, by_rows[i]);
    if (n_by_codes > 0)
        scan_block_codes(self, first, end, by_codes, n_by_codes);
}

static bool is_right_of(const block_walk *self, kith_cut cut, size_t id)
{
    return self->keys[id * KITH_BOX_AXES + cut.axis] >= cut.value;
}

/* The side that most queries are on goes first. A fresh query on the other side sits that out and
 * comes back for it, so that every query starts in its own block, where its limit falls fastest. */
static void visit(block_walk *self, kith_node node, const uint16_t *ids, size_t n_ids)
{
    uint16_t near[KITH_MAX_BATCH];
    size_t n = self->kernels->near_box(&self->quantized->boxes[node.index],
                                       self->batch->dist->metric->norm, self->keys,
                                       self->reranker.reaches, ids, n_ids, near);
    if (n == 0)
        return;
    if (kith_node_is_leaf(node)) {
        visit_block(self, node.first_leaf, near, n);
        return;
    }
    kith_cut cut = self->quantized->splits.cuts[kith_node_middle(node)];
    size_t n_right = 0;
    for (size_t i = 0; i < n; i++)
        n_right += is_right_of(self, cut, near[i]);
    bool is_right_first = 2 * n_right > n;

    size_t n_going = n;
    for (size_t i = n; i-- > 0;) {
        uint16_t id = near[i];
        if (self->states[id].is_fresh && is_right_of(self, cut, id) != is_right_first) {
            near[i] = near[--n_going];
            near[n_going] = id;
        }
    }
    visit(self, kith_node_child(node, is_right_first), near, n_going);
    visit(self, kith_node_child(node, !is_right_first), near, n);
    if (n_going < n)
        visit(self, kith_node_child(node, is_right_first), near + n_going, n - n_going);
}

/* A query's vector has length 1, so its dot product with a row is at most the row's length. The
 * shortest rows come second, since they win where all products are negative. */
static void visit_by_length(block_walk *self)
{
    const size_t n_blocks = self->quantized->splits.n_leaves;
    for (size_t turn = 0; turn < n_blocks; turn++) {
        const size_t block = turn == 0 ? 0 : turn == 1 ? n_blocks - 1 : turn - 1;
        uint16_t near[KITH_MAX_BATCH];
        size_t n = 0;
        for (size_t id = 0; id < self->batch->n_queries; id++) {
            const float length = self->quantized->block_lengths[block] *
                                 (1 + self->reranker.vectors.extents[id].error_bound);
            if (-length <= self->reranker.each[id].shortlist.limit)
                near[n++] = (uint16_t)id;
        }
        if (n > 0)
            visit_block(self, block, near, n);
    }
}

static bool prepare(block_walk *self)
{
    const kith_quantized *quantized = self->quantized;
    kith_arena *scratch = self->batch->scratch;
    const size_t n = self->batch->n_queries;
    self->states = kith_arena_take(scratch, n, sizeof *self->states);
    self->keys = kith_arena_take(scratch, n, KITH_BOX_AXES * sizeof *self->keys);
    if (!quantized->panels) {
        self->vectors = kith_code_vectors_take(quantized, quantized->shape.rows, scratch);
        self->panel = kith_arena_take(scratch, quantized->panel_bytes, 1);
    }
    if (!kith_reranker_start(quantized, self->segment, self->batch, &self->reranker))
        return false;
    for (size_t id = 0; id < n; id++) {
        self->states[id] = (query_state){.is_fresh = self->batch->queries[id].topk.k > 0};
        if (quantized->boxes)
            kith_code_vectors_keys(quantized, &self->reranker.vectors, id,
                                   self->keys + id * KITH_BOX_AXES);
    }
    return true;
}

bool kith_quantized_search(const kith_segment *segment, kith_query_batch *batch)
{
    const kith_quantized *quantized = segment->state;
    block_walk self = {quantized, segment, batch->dist->kernels, .batch = batch};
    if (!prepare(&self))
        return false;
    uint16_t ids[KITH_MAX_BATCH];
    for (size_t id = 0; id < batch->n_queries; id++)
        ids[id] = (uint16_t)id;

    if (quantized->boxes)
        visit(&self, kith_splits_root(&quantized->splits), ids, batch->n_queries);
    else if (quantized->block_lengths)
        visit_by_length(&self);
    else
        for (size_t block = 0; block < quantized->splits.n_leaves; block++)
            visit_block(&self, block, ids, batch->n_queries);
    for (size_t id = 0; id < batch->n_queries && kith_job_continues(batch->job); id++)
        kith_reranker_finish(&self.reranker, id);
    return true;
}

kith_status kith_quantized_sample_work(const kith_segment *segment, size_t n, size_t k,
                                       kith_job *job, kith_search_work *work)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    size_t *positions = kith_arena_take(&scratch, n, sizeof *positions);
    for (size_t i = 0; positions && i < n; i++) {
        positions[i] = segment->n_points * (2 * i + 1) / (2 * n);
        kith_segment_check(segment, positions[i]);
    }
    kith_query_batch batch;
    if (!positions || !kith_segment_own_batch(segment, positions, n, k, job, &scratch, &batch) ||
        !kith_quantized_search(segment, &batch))
        return KITH_ERR_MEMORY;
    *work = (kith_search_work){batch.n_visited, batch.n_measured};
    return kith_job_continues(job) ? KITH_OK : KITH_ERR_CANCELLED;
}
