/* A batch's walk through a filter's blocks.
 *
 * Measuring a row means fetching it from memory, and most rows that pass an early limit would not
 * pass the last. So survivors wait on a shortlist with their bounds. Now and then the most
 * promising are measured, which lowers the limit and drops many of the others unseen. */
#include "search/filter/filter.h"

#include "base/matrix.h"

#include <math.h>

typedef struct {
    kith_shortlist shortlist;
    kith_probe probe, whole_probe;
    size_t n_to_settle; /* the shortlist's length at which to measure some of it */
    size_t n_futile;    /* blocks in a row that sifting barely thinned */
    size_t n_unsifted;  /* blocks still to be measured whole, for that reason */
    bool is_fresh;      /* it has yet to see a block, and its limit says nothing */
} seeker;

typedef struct {
    const kith_filter *filter;
    const kith_segment *segment;
    const kith_kernels *kernels;
    kith_batch *batch;
    seeker *seekers;
    float *keys;                   /* KITH_BOX_AXES for each query */
    float reaches[KITH_MAX_BATCH]; /* how far from its keys a box may be */
    float slacks[KITH_MAX_BATCH];  /* of its keys */
    size_t longest_shortlist;      /* before a block is added */
    uint32_t *taken;
    kith_views views; /* of one panel's points, if panels are packed on the way */
    uint8_t *panel;
} walk;

static void update_limit(walk *self, size_t id)
{
    kith_found *found = &self->batch->queries[id].found;
    kith_found_tighten(found);
    float limit =
        kith_embedding_limit(self->batch->ruler, &self->filter->embedding, found->limit.distance);
    self->seekers[id].shortlist.limit = limit;
    self->reaches[id] = limit + 2 * self->slacks[id];
}

static void measure_lowest(walk *self, size_t id, size_t n_wanted, float ceiling)
{
    const kith_segment *segment = self->segment;
    size_t n =
        self->kernels->take_lowest(&self->seekers[id].shortlist, n_wanted, ceiling, self->taken);
    size_t n_ahead = kith_min(segment->storage.stride_bytes, 512);
    for (size_t first = 0; first < n; first += 64) {
        size_t n_picks = kith_min(64, n - first);
        for (size_t i = first; i < first + n_picks; i++) {
            const char *row = kith_matrix_row(&segment->storage,
                                              kith_segment_storage_row(segment, self->taken[i]));
            for (size_t offset = 0; offset < n_ahead; offset += 64)
                __builtin_prefetch(row + offset);
        }
        kith_segment_measure(segment, 0, self->taken + first, n_picks, self->batch,
                             &self->batch->queries[id]);
    }
    if (n > 0)
        update_limit(self, id);
}

/* Measures from the lowest bound up, in growing rounds, until at most n_left entries remain. */
static void measure_down_to(walk *self, size_t id, size_t n_left)
{
    size_t k = self->batch->queries[id].found.k;
    for (size_t n_wanted = k ? k : SIZE_MAX / 4; self->seekers[id].shortlist.n > n_left;
         n_wanted += kith_min(n_wanted, 1024))
        measure_lowest(self, id, n_wanted, INFINITY);
}

static void settle(walk *self, size_t id)
{
    seeker *one = &self->seekers[id];
    kith_shortlist *list = &one->shortlist;
    size_t k = self->batch->queries[id].found.k;
    if (k == 0) {
        measure_down_to(self, id, 0);
        return;
    }
    /* A bound is about two slacks short of the distance. Rows with higher bounds than this are
     * unlikely to lower the limit, so they wait. */
    const kith_probe *last = self->filter->whole_codes ? &one->whole_probe : &one->probe;
    measure_lowest(self, id, k, list->limit - 1.5F * kith_label_slack(last->label));
    self->kernels->take_lowest(list, 0, -1, self->taken);
    measure_down_to(self, id, self->longest_shortlist / 2);
    /* Behind a projection, a stale limit costs many more rows than it does here. */
    size_t n_to_settle = self->filter->whole_codes ? list->n + k / 2 + 1 : 3 * list->n + 2 * k;
    one->n_to_settle = kith_min(n_to_settle, self->longest_shortlist);
}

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
static void judge_sifting(seeker *one, size_t k, size_t n_kept)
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
        probes[i] = &self->seekers[ids[i]].probe;
        n_before[i] = self->seekers[ids[i]].shortlist.n;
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
    for (size_t i = 0; i < n_ids; i++) {
        seeker *one = &self->seekers[ids[i]];
        if (filter->whole_codes && one->shortlist.n > n_before[i])
            self->kernels->sift_again(filter->whole_codes, filter->whole_labels,
                                      filter->whole_width, &one->whole_probe, n_before[i]);
        judge_sifting(one, k, one->shortlist.n - n_before[i]);
        if (one->shortlist.n >= one->n_to_settle)
            settle(self, ids[i]);
    }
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
    size_t n_sifted = 0;
    for (size_t i = 0; i < n_ids; i++) {
        seeker *one = &self->seekers[ids[i]];
        one->is_fresh = false;
        if (can_sift && one->n_unsifted == 0) {
            sifted[n_sifted++] = ids[i];
            continue;
        }
        one->n_unsifted -= one->n_unsifted > 0;
        kith_segment_measure(self->segment, first, kith_consecutive, end - first, batch,
                             &batch->queries[ids[i]]);
        update_limit(self, ids[i]);
    }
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
                                self->keys, self->reaches, ids, n_ids, near);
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
        if (self->seekers[id].is_fresh && is_right_of(self, cut, id) != is_right_first) {
            near[i] = near[--n_going];
            near[n_going] = id;
        }
    }
    visit(self, kith_node_child(node, is_right_first), near, n_going);
    visit(self, kith_node_child(node, !is_right_first), near, n);
    visit(self, kith_node_child(node, is_right_first), near + n_going, n - n_going);
}

static void code_query(walk *self, const kith_views *views, size_t id, uint8_t *codes)
{
    const kith_filter *filter = self->filter;
    seeker *one = &self->seekers[id];
    one->probe = self->kernels->code_query(filter->coding, views->vectors + id * filter->width,
                                           filter->width, views->slacks[id],
                                           codes + kith_probe_bytes(filter->whole_width));
    if (filter->whole_codes) {
        size_t width = filter->embedding.width;
        /* Past the codes, it only meets the zeros that pad a row. */
        memset(codes + width, 0, filter->whole_width - width);
        one->whole_probe = self->kernels->code_query(KITH_CODING_WHOLE, views->whole + id * width,
                                                     width, views->extents[id].slack, codes);
    }
    one->probe.shortlist = one->whole_probe.shortlist = &one->shortlist;
    self->slacks[id] = views->slacks[id];
    if (filter->boxes)
        kith_views_keys(filter, views, id, self->keys + id * KITH_BOX_AXES);
}

static bool prepare(walk *self)
{
    const kith_filter *filter = self->filter;
    const kith_batch *batch = self->batch;
    kith_scratch *scratch = batch->scratch;
    const size_t n = batch->n_queries;
    const size_t k = batch->queries[0].found.k;
    self->longest_shortlist = kith_min(6 * k + 384, self->segment->n_points);
    const size_t capacity = self->longest_shortlist + KITH_BLOCK_POINTS + KITH_FLOAT_PAD;
    const size_t code_bytes = kith_round_up(
        kith_probe_bytes(filter->whole_width) + kith_probe_bytes(filter->width), KITH_CODE_PAD);

    kith_views views = kith_views_take(filter, n, scratch);
    uint8_t *codes = kith_scratch_take(scratch, n, code_bytes);
    float *bounds = kith_scratch_take(scratch, n, capacity * sizeof *bounds);
    uint32_t *positions = kith_scratch_take(scratch, n + 1, capacity * sizeof *positions);
    self->seekers = kith_scratch_take(scratch, n, sizeof *self->seekers);
    self->keys = kith_scratch_take(scratch, n, KITH_BOX_AXES * sizeof *self->keys);
    if (!filter->panels) {
        self->views = kith_views_take(filter, filter->shape.rows, scratch);
        self->panel = kith_scratch_take(scratch, filter->panel_bytes, 1);
    }
    if (scratch->failed)
        return false;
    self->taken = positions + n * capacity;

    for (size_t id = 0; id < n; id++)
        kith_views_embed(batch->ruler, filter, batch->queries[id].matrix,
                         batch->queries[id].matrix_row, id, &views);
    kith_views_finish(batch->ruler, filter, n, &views);
    for (size_t id = 0; id < n; id++) {
        self->seekers[id] =
            (seeker){.shortlist = {bounds + id * capacity, positions + id * capacity, 0, 0},
                     .n_to_settle = kith_min(k ? 2 * k : 64, self->longest_shortlist),
                     .is_fresh = k > 0};
        code_query(self, &views, id, codes + id * code_bytes);
        update_limit(self, id);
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
        measure_down_to(&self, id, 0);
    return true;
}
