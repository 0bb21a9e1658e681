/* One query's walk through a KD-tree: its own leaf first, then whatever is still within reach. */
#include "index/engines/kdtree/kdtree.h"

#include "base/matrix.h"
#include "index/metrics/haversine.h"

#include <float.h>
#include <math.h>

/* A tree is no deeper than a position has bits. */
enum { MAX_DEPTH = 32 };

typedef struct {
    const kith_kdtree *tree;
    const kith_segment *segment;
    kith_batch *batch;
    kith_query *query;
    const double *keys; /* the query along the tree's axes, padded to whole lanes */
    double widest_angle;
    double distance; /* that the reach was worked out for */
    double reach;
    double limit; /* for a box's gap */
} walk;

static void update_limit(walk *self)
{
    const kith_ruler *ruler = self->batch->ruler;
    kith_found *found = &self->query->found;
    if (found->n >= found->k + found->k / 2 || isinf(found->limit.distance))
        kith_found_tighten(found);
    if (found->limit.distance == self->distance)
        return;
    self->distance = found->limit.distance;
    self->reach = self->tree->places
                      ? kith_haversine_reach(ruler, self->distance, self->widest_angle)
                      : ruler->metric->reach(ruler, self->distance);
    /* Along each axis a box's gap is no more than any of its points' differences, also after
     * rounding. What is left is the rounding of the sum, and squares that underflow. */
    double limit = ruler->metric->norm == KITH_NORM_2 ? self->reach * self->reach : self->reach;
    self->limit = limit * (1 + (double)(self->tree->n_axes + 4) * DBL_EPSILON) + 0x1p-1000;
}

/* The norm of the way from the query to the box, squared for the 2-norm. */
static inline __attribute__((always_inline)) double
gap_to(const walk *self, kith_node node, kith_norm norm, size_t n_axes, bool is_weighted)
{
    const kith_ruler *ruler = self->batch->ruler;
    const double *low = self->tree->boxes + node.index * 2 * n_axes;
    const double *high = low + n_axes;
    double total = 0;
    for (size_t axis = 0; axis < n_axes; axis++) {
        double key = self->keys[axis];
        double nearest = key > low[axis] ? key : low[axis];
        nearest = nearest < high[axis] ? nearest : high[axis];
        double gap = is_weighted ? (key - nearest) * ruler->weights[axis] : key - nearest;
        gap = norm == KITH_NORM_2 ? gap * gap : fabs(gap);
        if (is_weighted && ruler->mismatches && key != nearest)
            gap += ruler->mismatches[axis];
        total = norm != KITH_NORM_MAX ? total + gap : gap > total ? gap : total;
    }
    return total;
}

/* For metrics that call libm, the tree's own norm is a far cheaper first test. */
static void sift_and_measure(walk *self, size_t first, size_t n)
{
    const kith_ruler *ruler = self->batch->ruler;
    const kith_segment *segment = self->segment;
    kith_matrix rows = segment->storage;
    uint32_t picks[KITH_MAX_PICKS];
    for (size_t i = 0; i < n; i++)
        picks[i] = (uint32_t)(self->tree->places ? first + i
                                                 : kith_segment_storage_row(segment, first + i));
    if (self->tree->places)
        rows =
            kith_matrix_dense(self->tree->places, KITH_FLOAT32, segment->n_points, KITH_PLACE_AXES);
    double gaps[KITH_MAX_PICKS];
    ruler->kernels->distances(
        &(kith_pairs){self->keys, ruler->weights, ruler->mismatches, &rows, picks, n},
        ruler->metric->norm, gaps);
    for (size_t i = 0; i < n; i++)
        if (gaps[i] <= self->reach) {
            kith_segment_measure(segment, first + i, kith_consecutive, 1, self->batch, self->query);
            update_limit(self);
        }
}

static void visit_leaf(walk *self, size_t leaf)
{
    const size_t end = kith_splits_position(&self->tree->splits, leaf + 1);
    for (size_t first = kith_splits_position(&self->tree->splits, leaf); first < end;
         first += KITH_MAX_PICKS) {
        size_t n = kith_min(end - first, KITH_MAX_PICKS);
        if (self->batch->ruler->metric->calls_libm)
            sift_and_measure(self, first, n);
        else
            kith_segment_measure(self->segment, first, kith_consecutive, n, self->batch,
                                 self->query);
    }
    update_limit(self);
}

static inline __attribute__((always_inline)) void walk_tree(walk *self, kith_norm norm,
                                                            size_t n_axes, bool is_weighted)
{
    const kith_splits *splits = &self->tree->splits;
    kith_node waiting[MAX_DEPTH];
    size_t n_waiting = 0;
    waiting[n_waiting++] = kith_splits_root(splits);
    while (n_waiting > 0) {
        kith_node node = waiting[--n_waiting];
        while (isinf(self->limit) || gap_to(self, node, norm, n_axes, is_weighted) <= self->limit) {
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

static void search_one(walk *self)
{
    const kith_ruler *ruler = self->batch->ruler;
    const size_t n_axes = self->tree->n_axes;
    update_limit(self);
    /* Plain points in the plane and in space are common enough for code of their own. */
    bool is_plain = ruler->metric->norm == KITH_NORM_2 && !ruler->weights;
    if (is_plain && n_axes == 2)
        walk_tree(self, KITH_NORM_2, 2, false);
    else if (is_plain && n_axes == 3)
        walk_tree(self, KITH_NORM_2, 3, false);
    else if (is_plain)
        walk_tree(self, KITH_NORM_2, n_axes, false);
    else
        walk_tree(self, ruler->metric->norm, n_axes, ruler->weights != NULL);
}

bool kith_kdtree_search(const kith_segment *segment, kith_batch *batch)
{
    const kith_kdtree *tree = segment->state;
    uint64_t n_measured_at_last_check = 0;
    for (size_t i = 0; i < batch->n_queries; i++) {
        kith_query *query = &batch->queries[i];
        const double *values = query->point.values;
        walk self = {tree, segment, batch, query, values, .distance = NAN};
        double place[KITH_LANES] = {0};
        if (tree->places) {
            kith_haversine_place(batch->ruler, values, KITH_FLOAT64, place);
            self.keys = place;
            self.widest_angle = fmax(tree->widest_angle, fmax(fabs(values[0]), fabs(values[1])));
        }
        search_one(&self);
        /* A look at the clock would be a good part of a quick query. */
        if (batch->n_measured - n_measured_at_last_check > 10000) {
            n_measured_at_last_check = batch->n_measured;
            if (!kith_job_continues(batch->job))
                break;
        }
    }
    return true;
}
