/* One query's walk: its own leaf first, then whatever is still within reach. */
#include "index/engines/kdtree/filter.h"
#include "index/engines/kdtree/kdtree.h"

#include <math.h>

typedef struct {
    const kith_kdtree *tree;
    const kith_segment *segment;
    kith_query_batch *batch;
    kith_query *query;
    const double *keys; /* the query along the tree's axes, padded to whole lanes */
    double widest_angle;
    double distance; /* that the reach was worked out for */
    double reach;
    double limit;                       /* for a box's gap */
    const kith_node_summary *summaries; /* may be NULL */
} kdtree_walk;

static void update_limit(kdtree_walk *self)
{
    const kith_distance *dist = self->batch->dist;
    kith_topk *topk = &self->query->topk;
    if (topk->n >= topk->k + topk->k / 2 || isinf(topk->limit.distance))
        kith_topk_tighten(topk);
    if (topk->limit.distance == self->distance)
        return;
    self->distance = topk->limit.distance;
    self->reach = self->tree->unit_vectors
                      ? kith_haversine_reach(dist, self->distance, self->widest_angle)
                      : dist->metric->reach(dist, self->distance);
    /* Along each axis a box's gap is no more than any of its points' differences, also after
     * rounding. */
    self->limit = kith_distance_sum_limit(dist, self->reach);
}

/* The norm of the way from the query to the box, squared for the 2-norm. */
static inline __attribute__((always_inline)) double
gap_to(const kdtree_walk *self, kith_node node, kith_norm norm, size_t n_axes, bool is_weighted)
{
    const kith_distance *dist = self->batch->dist;
    const double *low = self->tree->boxes + node.index * 2 * n_axes;
    const double *high = low + n_axes;
    double total = 0;
    for (size_t axis = 0; axis < n_axes; axis++) {
        double key = self->keys[axis];
        double nearest = key > low[axis] ? key : low[axis];
        nearest = nearest < high[axis] ? nearest : high[axis];
        double gap = is_weighted ? (key - nearest) * dist->weights[axis] : key - nearest;
        gap = norm == KITH_NORM_2 ? gap * gap : fabs(gap);
        if (is_weighted && dist->mismatches && key != nearest)
            gap += dist->mismatches[axis];
        total = norm != KITH_NORM_MAX ? total + gap : gap > total ? gap : total;
    }
    return total;
}

/* For a costly metric, the tree's own norm is a far cheaper first test. */
static void screen_and_measure(kdtree_walk *self, size_t first, size_t n)
{
    const kith_distance *dist = self->batch->dist;
    const kith_segment *segment = self->segment;
    kith_matrix rows = segment->storage;
    uint32_t picks[KITH_MAX_PICKS];
    for (size_t i = 0; i < n; i++)
        picks[i] =
            (uint32_t)(self->tree->unit_vectors ? first + i
                                                : kith_segment_storage_row(segment, first + i));
    for (size_t i = 0; !self->tree->unit_vectors && i < n; i++)
        kith_segment_check(segment, first + i);
    if (self->tree->unit_vectors)
        rows = kith_matrix_dense(self->tree->unit_vectors, KITH_FLOAT32, segment->n_points,
                                 KITH_SPHERE_AXES);
    double gaps[KITH_MAX_PICKS];
    dist->kernels->distances(
        &(kith_pairs){self->keys, dist->weights, dist->mismatches, &rows, picks, n},
        dist->metric->norm, gaps);
    for (size_t i = 0; i < n; i++)
        if (gaps[i] <= self->reach) {
            kith_segment_measure(segment, first + i, kith_consecutive, 1, self->batch, self->query);
            update_limit(self);
        }
}

static void visit_leaf(kdtree_walk *self, size_t leaf)
{
    const size_t end = kith_splits_position(&self->tree->splits, leaf + 1);
    for (size_t first = kith_splits_position(&self->tree->splits, leaf); first < end;
         first += KITH_MAX_PICKS) {
        size_t n = kith_min(end - first, KITH_MAX_PICKS);
        if (self->batch->dist->metric->is_costly)
            screen_and_measure(self, first, n);
        else
            kith_segment_measure(self->segment, first, kith_consecutive, n, self->batch,
                                 self->query);
    }
    update_limit(self);
}

static inline __attribute__((always_inline)) void walk_tree(kdtree_walk *self, kith_norm norm,
                                                            size_t n_axes, bool is_weighted)
{
    const kith_splits *splits = &self->tree->splits;
    kith_node waiting[KITH_KDTREE_DEPTH];
    size_t n_waiting = 0;
    waiting[n_waiting++] = kith_splits_root(splits);
    while (n_waiting > 0) {
        kith_node node = waiting[--n_waiting];
        while (isinf(self->limit) || gap_to(self, node, norm, n_axes, is_weighted) <= self->limit) {
            if (self->summaries &&
                !kith_node_may_pass(&self->summaries[node.index], self->batch->row_filter,
                                    self->query->number))
                break;
            if (kith_node_is_leaf(node)) {
                visit_leaf(self, node.first_leaf);
                break;
            }
            kith_cut cut = splits->cuts[kith_node_middle(node)];
            bool is_right = self->keys[cut.axis] > cut.value;
            if (self->keys[cut.axis] == cut.value) /* such points are on both sides */
                is_right = gap_to(self, kith_node_child(node, true), norm, n_axes, is_weighted) <
                           gap_to(self, kith_node_child(node, false), norm, n_axes, is_weighted);
            waiting[n_waiting++] = kith_node_child(node, !is_right);
            node = kith_node_child(node, is_right);
        }
    }
}

static void search_one(kdtree_walk *self)
{
    const kith_distance *dist = self->batch->dist;
    const size_t n_axes = self->tree->n_axes;
    update_limit(self);
    /* Plain points in the plane and in space are common enough for code of their own. */
    bool is_plain = dist->metric->norm == KITH_NORM_2 && !dist->weights;
    if (is_plain && n_axes == 2)
        walk_tree(self, KITH_NORM_2, 2, false);
    else if (is_plain && n_axes == 3)
        walk_tree(self, KITH_NORM_2, 3, false);
    else if (is_plain)
        walk_tree(self, KITH_NORM_2, n_axes, false);
    else
        walk_tree(self, dist->metric->norm, n_axes, dist->weights != NULL);
}

static void search_singly(const kith_segment *segment, kith_query_batch *batch)
{
    const kith_kdtree *tree = segment->state;
    uint64_t n_measured_at_last_check = 0;
    const kith_node_summary *summaries = kith_node_summaries(segment, &tree->splits, batch, 0);
    for (size_t i = 0; i < batch->n_queries; i++) {
        kith_query *query = &batch->queries[i];
        const double *values = query->prepared.values;
        kdtree_walk self = {
            tree, segment, batch, query, values, .distance = NAN, .summaries = summaries};
        double unit[KITH_LANES] = {0};
        if (tree->unit_vectors) {
            kith_haversine_unit_vector(batch->dist, values, KITH_FLOAT64, unit);
            self.keys = unit;
            self.widest_angle = fmax(tree->widest_angle, fmax(fabs(values[0]), fabs(values[1])));
        }
        const uint64_t n_expected =
            batch->n_measured + 4 * (query->topk.k + tree->splits.leaf_points) * tree->n_axes;
        search_one(&self);
        if (!summaries && batch->memo && batch->n_measured > n_expected)
            summaries =
                kith_node_summaries(segment, &tree->splits, batch, batch->n_measured - n_expected);
        /* A look at the clock would be a good part of a quick query. */
        if (batch->n_measured - n_measured_at_last_check > 10000) {
            n_measured_at_last_check = batch->n_measured;
            if (!kith_job_continues(batch->job))
                break;
        }
    }
}

bool kith_kdtree_search(const kith_segment *segment, kith_query_batch *batch)
{
    kith_sub_batch others;
    kith_sub_batch_start(batch, &others);
    const bool ok = kith_kdtree_search_groups(segment, batch, &others);
    others.batch.n_measured = batch->n_measured;
    if (ok)
        search_singly(segment, &others.batch);
    batch->n_measured = others.batch.n_measured;
    kith_sub_batch_finish(&others);
    return ok;
}
