/* A batch's walk through a filter's blocks: near ones first, and none that are out of reach. */
#include "index/engines/quantized/rerank.h"

typedef struct {
    size_t n_futile;   /* blocks in a row that sifting barely thinned */
    size_t n_unsifted; /* blocks still to be measured whole, for that reason */
    bool is_fresh;     /* it has yet to see a block, and its limit says nothing */
} walker;

typedef struct {
    const kith_filter *filter;
    const kith_segment *segment;
    const kith_kernels *kernels;
    kith_batch *batch;
    kith_seekers seekers;
    walker *walkers;
    float *keys;      /* KITH_BOX_AXES for each query */
    kith_views views; /* of one panel's points, if panels are packed on the way */
    uint8_t *panel;
} walk;

static void sift_packing(walk *self, size_t first, size_t end, const kith_probe *const *probes,
                         size_t n_probes)
{
    const kith_filter *filter = self->filter;
    for (; first < end; first += filter->shape.rows) {
        size_t n = kith_min(filter->shape.rows, end - first);
        kith_views_load(self->batch->ruler, filter, self->segment, first, n, &self->views);
        kith_views_pack(self->kernels, filter, &self->views, n, NULL, self->panel);
        kith_panels panel = {filter->coding, self->panel, 1, filter->n_groups, (uint32_t)first};
        self->kernels->sift(&panel, probes, n_probes);
    }
}

/* Packing a block as floats costs about as much as measuring it for this many queries. */
static bool is_packing_worthwhile(const walk *self, size_t n_queries)
{
    return (double)n_queries * self->batch->ruler->metric->column_nanoseconds > 0.5;
}

/* Where the bounds rule nothing out, a query stops paying for them, and tries again ever more
 * rarely. A large k keeps its first blocks whole in any case. */
static void judge_sifting(walker *one, size_t k, size_t n_kept)
{
    one->n_futile = n_kept > KITH_BLOCK_POINTS / 2 ? one->n_futile + 1 : 0;
    size_t n_tolerated = 3 + 8 * k / KITH_BLOCK_POINTS;
    if (one->n_futile > n_tolerated)
        one->n_unsifted = 4 * (one->n_futile - n_tolerated);
}

static void sift_block(walk *self, size_t first, size_t end, const uint16_t *ids, size_t n_ids)
{
    const kith_filter *filter = self->filter;
    const kith_probe *probes[KITH_MAX_BATCH];
    size_t n_before[KITH_MAX_BATCH];
    for (size_t i = 0; i < n_ids; i++) {
        probes[i] = &self->seekers.each[ids[i]].probe;
        n_before[i] = self->seekers.each[ids[i]].shortlist.n;
    }
    if (filter->panels) {
        kith_panels panels = {
            filter->coding, filter->panels + first / filter->shape.rows * filter->panel_bytes,
            kith_divide_up(end - first, filter->shape.rows), filter->n_groups, (uint32_t)first};
        self->kernels->sift(&panels, probes, n_ids);
    } else {
        sift_packing(self, first, end, probes, n_ids);
    }

    const size_t k = self->batch->queries[0].found.k;
    for (size_t i = 0; i < n_ids; i++)
        judge_sifting(&self->walkers[ids[i]], k,
                      kith_seekers_absorb(&self->seekers, ids[i], n_before[i]));
}

static void visit_block(walk *self, size_t block, const uint16_t *ids, size_t n_ids)
{
    kith_batch *batch = self->batch;
    if (block % batch->n_parts != batch->part || !kith_job_continues(batch->job))
        return;
    size_t first = kith_splits_position(&self->filter->splits, block);
    size_t end = kith_splits_position(&self->filter->splits, block + 1);
    batch->n_visited += n_ids * (end - first);

    bool can_sift = self->filter->panels || is_packing_worthwhile(self, n_ids);
    uint16_t sifted[KITH_MAX_BATCH];
    uint16_t scanned[KITH_MAX_BATCH];
    size_t n_sifted = 0;
    size_t n_scanned = 0;
    for (size_t i = 0; i < n_ids; i++) {
        walker *one = &self->walkers[ids[i]];
        if (can_sift && one->n_unsifted == 0)
            sifted[n_sifted++] = ids[i];
        else
            scanned[n_scanned++] = ids[i];
        one->is_fresh = false;
        one->n_unsifted -= one->n_unsifted > 0;
    }
    if (n_scanned > 0)
        kith_scan_points(self->segment, first, end, scanned, n_scanned, batch);
    for (size_t i = 0; i < n_scanned; i++)
        kith_seekers_update_limit(&self->seekers, scanned[i]);
    if (n_sifted > 0)
        sift_block(self, first, end, sifted, n_sifted);
}

static bool is_right_of(const walk *self, kith_cut cut, size_t id)
{
    return self->keys[id * KITH_BOX_AXES + cut.axis] >= cut.value;
}

/* The side that most queries are on goes first. A fresh query on the other side sits that out and
 * comes back for it, so that every query starts in its own block, where its limit falls fastest. */
static void visit(walk *self, kith_node node, const uint16_t *ids, size_t n_ids)
{
    uint16_t near[KITH_MAX_BATCH];
    size_t n =
        self->kernels->near_box(&self->filter->boxes[node.index], self->batch->ruler->metric->norm,
                                self->keys, self->seekers.reaches, ids, n_ids, near);
    if (n == 0)
        return;
    if (kith_node_is_leaf(node)) {
        visit_block(self, node.first_leaf, near, n);
        return;
    }
    kith_cut cut = self->filter->splits.cuts[kith_node_middle(node)];
    size_t n_right = 0;
    for (size_t i = 0; i < n; i++)
        n_right += is_right_of(self, cut, near[i]);
    bool is_right_first = 2 * n_right > n;

    size_t n_going = n;
    for (size_t i = n; i-- > 0;) {
        uint16_t id = near[i];
        if (self->walkers[id].is_fresh && is_right_of(self, cut, id) != is_right_first) {
            near[i] = near[--n_going];
            near[n_going] = id;
        }
    }
    visit(self, kith_node_child(node, is_right_first), near, n_going);
    visit(self, kith_node_child(node, !is_right_first), near, n);
    visit(self, kith_node_child(node, is_right_first), near + n_going, n - n_going);
}

static bool prepare(walk *self)
{
    const kith_filter *filter = self->filter;
    kith_arena *scratch = self->batch->scratch;
    const size_t n = self->batch->n_queries;
    self->walkers = kith_arena_take(scratch, n, sizeof *self->walkers);
    self->keys = kith_arena_take(scratch, n, KITH_BOX_AXES * sizeof *self->keys);
    if (!filter->panels) {
        self->views = kith_views_take(filter, filter->shape.rows, scratch);
        self->panel = kith_arena_take(scratch, filter->panel_bytes, 1);
    }
    if (!kith_seekers_start(filter, self->segment, self->batch, &self->seekers))
        return false;
    for (size_t id = 0; id < n; id++) {
        self->walkers[id] = (walker){.is_fresh = self->batch->queries[id].found.k > 0};
        if (filter->boxes)
            kith_views_keys(filter, &self->seekers.views, id, self->keys + id * KITH_BOX_AXES);
    }
    return true;
}

bool kith_filter_search(const kith_segment *segment, kith_batch *batch)
{
    const kith_filter *filter = segment->state;
    walk self = {filter, segment, batch->ruler->kernels, .batch = batch};
    if (!prepare(&self))
        return false;
    uint16_t ids[KITH_MAX_BATCH];
    for (size_t id = 0; id < batch->n_queries; id++)
        ids[id] = (uint16_t)id;

    if (filter->boxes)
        visit(&self, kith_splits_root(&filter->splits), ids, batch->n_queries);
    else
        for (size_t block = 0; block < filter->splits.n_leaves; block++)
            visit_block(&self, block, ids, batch->n_queries);
    for (size_t id = 0; id < batch->n_queries && kith_job_continues(batch->job); id++)
        kith_seekers_finish(&self.seekers, id);
    return true;
}
