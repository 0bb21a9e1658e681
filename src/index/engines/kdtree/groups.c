/* A group of near queries walks the tree as one, a query to each lane of a vector.
 *
 * They need much the same leaves, so they share the branches, which are most of a walk's cost. The
 * walk only narrows the points down to about k a query, and those are measured at its end. */
#include "index/engines/kdtree/kdtree.h"

#include <math.h>

enum {
    FEW_QUERIES = 12, /* fewer are seldom near each other */
    MAX_AXES = 32,
    MAX_K = 128, /* a point costs k steps to rank */
    MAX_LEAF = 2 * MAX_AXES,
    MAX_WAITING = KITH_MAX_GROUP * KITH_KDTREE_DEPTH + KITH_KDTREE_DEPTH,
};

typedef struct {
    kith_group_keys gaps;
    kith_node node;
} waiting_node;

typedef struct {
    const kith_kdtree *tree;
    const kith_segment *segment;
    const kith_group_kernels *kernels;
    kith_query_batch *batch;
    kith_group group;
    size_t capacity; /* of the group's candidates */
    waiting_node *waiting;
    size_t n_waiting;
    double *points; /* room for a leaf's */
    uint32_t *picks;
} group_walk;

/* Only without a filter does every point count towards a query's k. */
static bool can_walk_in_groups(const kith_segment *segment, const kith_query_batch *batch)
{
    const kith_distance *dist = segment->dist;
    const size_t k = batch->queries[0].topk.k;
    return batch->n_queries >= FEW_QUERIES && k > 0 && k <= MAX_K && !batch->row_filter &&
           kith_distance_is_sum(dist) && dist->n_columns <= MAX_AXES;
}

/* False if too many points are as good as tied. */
static bool visit_leaf(group_walk *self, size_t leaf)
{
    const size_t first = kith_splits_position(&self->tree->splits, leaf);
    const size_t n = kith_splits_position(&self->tree->splits, leaf + 1) - first;
    if (self->group.n_candidates + n > self->capacity) {
        self->kernels->narrow(&self->group);
        if (self->group.n_candidates > self->capacity / 2)
            return false;
    }
    self->kernels->scan(kith_segment_doubles(self->segment, first, n, self->points),
                        (uint32_t)first, n, &self->group);
    self->batch->n_visited += n;
    return true;
}

/* Weighs a node's children, whose gaps go to the next two waiting places, left first. */
static kith_group_sides weigh_children(group_walk *self, kith_node node)
{
    waiting_node *next = self->waiting + self->n_waiting;
    next[0].node = kith_node_child(node, false);
    next[1].node = kith_node_child(node, true);
    return self->kernels->weigh(&self->group, kith_kdtree_box(self->tree, next[0].node),
                                kith_kdtree_box(self->tree, next[1].node), &next[0].gaps,
                                &next[1].gaps);
}

/* Goes on to one child, and leaves the other waiting if it is wanted. */
static kith_node take_child(group_walk *self, bool is_right, bool wants_other)
{
    waiting_node *next = self->waiting + self->n_waiting;
    const kith_node child = next[is_right].node;
    if (!is_right)
        next[0] = next[1];
    self->n_waiting += wants_other;
    return child;
}

/* Takes each of these queries to its own leaf, where its limit falls fastest. */
static bool visit_own_leaves(group_walk *self, kith_node node, unsigned queries)
{
    while (!kith_node_is_leaf(node)) {
        const unsigned on_right = weigh_children(self, node).prefer_right & queries;
        if (on_right == 0 || on_right == queries) {
            node = take_child(self, on_right, true);
            continue;
        }
        if (!visit_own_leaves(self, kith_node_child(node, false), queries & ~on_right))
            return false;
        node = kith_node_child(node, true);
        queries = on_right;
    }
    return visit_leaf(self, node.first_leaf);
}

static bool visit_from(group_walk *self, kith_node node)
{
    while (!kith_node_is_leaf(node)) {
        const kith_group_sides sides = weigh_children(self, node);
        const unsigned near = sides.near_left | sides.near_right;
        if (!near)
            return true;
        const bool is_right = sides.prefer_right & near & -near;
        node = take_child(self, is_right, is_right ? sides.near_left : sides.near_right);
    }
    return visit_leaf(self, node.first_leaf);
}

static bool walk(group_walk *self, size_t n_queries)
{
    self->n_waiting = 0;
    if (!visit_own_leaves(self, kith_splits_root(&self->tree->splits), (1U << n_queries) - 1))
        return false;
    while (self->n_waiting > 0) {
        const waiting_node *next = &self->waiting[--self->n_waiting];
        if (self->kernels->is_near(&self->group, &next->gaps) && !visit_from(self, next->node))
            return false;
    }
    return true;
}

static void start_group(group_walk *self, const kith_query *queries, size_t n)
{
    const kith_distance *dist = self->segment->dist;
    const double *values[KITH_MAX_GROUP];
    double limits[KITH_MAX_GROUP];
    for (size_t lane = 0; lane < self->kernels->n_lanes; lane++) {
        const kith_query *query = &queries[kith_min(lane, n - 1)];
        const double distance = query->topk.limit.distance;
        values[lane] = query->prepared.values;
        limits[lane] = isinf(distance)
                           ? INFINITY
                           : kith_distance_sum_limit(dist, dist->metric->reach(dist, distance));
    }
    self->kernels->start(values, limits, &self->group);
}

static void measure_candidates(group_walk *self, kith_query *queries, size_t n_queries)
{
    self->kernels->narrow(&self->group);
    for (size_t lane = 0; lane < n_queries; lane++) {
        const size_t n = self->kernels->list(&self->group, lane, self->picks);
        for (size_t first = 0; first < n; first += KITH_MAX_PICKS)
            kith_segment_measure(self->segment, 0, self->picks + first,
                                 kith_min(n - first, KITH_MAX_PICKS), self->batch, &queries[lane]);
    }
}

static bool prepare(group_walk *self)
{
    const kith_segment *segment = self->segment;
    kith_arena *scratch = self->batch->scratch;
    const size_t n_axes = self->tree->n_axes;
    bool has_own_rows = false; /* which a query finds, and may not keep */
    for (size_t id = 0; id < self->batch->n_queries; id++)
        has_own_rows |= self->batch->queries[id].own_row >= 0;
    const size_t k = self->batch->queries[0].topk.k + has_own_rows;
    const size_t n_lanes = self->kernels->n_lanes;
    self->capacity = 4 * MAX_LEAF + 2 * n_lanes * k;
    const size_t room = self->capacity + KITH_MAX_GROUP;
    self->group = (kith_group){.n_axes = n_axes,
                               .weights = segment->dist->weights,
                               .norm = segment->dist->metric->norm,
                               .k = k,
                               .starts = segment->row_starts};
    self->group.queries = kith_arena_take(scratch, n_axes * n_lanes, sizeof(double));
    self->group.lowest = kith_arena_take(scratch, (2 * k + room) * n_lanes, sizeof(float));
    self->group.positions = kith_arena_take(scratch, 3 * room, sizeof(uint32_t));
    self->waiting = kith_arena_take(scratch, MAX_WAITING, sizeof *self->waiting);
    self->points = kith_arena_take(scratch, MAX_LEAF * n_axes + KITH_LANES, sizeof(double));
    if (scratch->failed)
        return false;
    self->group.keys = self->group.lowest + 2 * k * n_lanes;
    self->group.masks = self->group.positions + room;
    self->picks = self->group.masks + room;
    return true;
}

bool kith_kdtree_search_groups(const kith_segment *segment, kith_query_batch *batch,
                               kith_sub_batch *others)
{
    if (!can_walk_in_groups(segment, batch)) {
        for (size_t id = 0; id < batch->n_queries; id++)
            kith_sub_batch_take(others, id);
        return true;
    }
    group_walk self = {segment->state, segment, &segment->dist->kernels->groups, .batch = batch};
    if (!prepare(&self))
        return false;
    uint64_t next_check = 0;
    for (size_t first = 0; first < batch->n_queries; first += self.kernels->n_lanes) {
        /* A look at the clock would be a good part of a quick walk. */
        if (batch->n_visited >= next_check) {
            next_check = batch->n_visited + 20000;
            if (!kith_job_continues(batch->job))
                break;
        }
        const size_t n = kith_min(batch->n_queries - first, self.kernels->n_lanes);
        start_group(&self, batch->queries + first, n);
        if (walk(&self, n))
            measure_candidates(&self, batch->queries + first, n);
        else
            for (size_t id = first; id < first + n; id++)
                kith_sub_batch_take(others, id);
    }
    return true;
}
