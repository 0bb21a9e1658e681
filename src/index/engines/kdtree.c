/* A KD-tree, for rows of few columns (Friedman, Bentley and Finkel, "An algorithm for finding best
 * matches in logarithmic expected time", 1977).
 *
 * Every node has the tight box of its points, and a query skips the boxes beyond its reach. Leaves
 * are runs of the segment's own rows, measured by the plain scan's kernel. For haversine, the tree
 * is over the points' unit vectors, between which a straight line grows with the arc. */
#include "index/engine.h"
#include "index/engines/kdtree_filter.h"

#include <float.h>
#include <math.h>

typedef struct {
    kith_splits splits;
    size_t n_axes;
    double *boxes;       /* for each node, the lows and then the highs */
    float *unit_vectors; /* haversine's, by position; otherwise NULL */
    double widest_angle; /* among haversine's rows */
} kdtree;

static bool can_serve(const kith_distance *dist)
{
    const kith_metric_properties *traits = &dist->metric->traits;
    return !dist->is_sparse &&
           (traits->is_on_sphere || (dist->metric->reach && !traits->is_angular));
}

static const void *point_at(const kith_segment *segment, size_t position)
{
    return kith_matrix_row(&segment->storage, kith_segment_storage_row(segment, position));
}

static bool map_to_sphere(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const kith_segment *segment = context;
    const kdtree *tree = segment->state;
    for (size_t position = first; position < end; position++) {
        double unit[KITH_SPHERE_AXES];
        kith_haversine_unit_vector(segment->dist, point_at(segment, position),
                                   segment->storage.type, unit);
        for (size_t axis = 0; axis < KITH_SPHERE_AXES; axis++)
            tree->unit_vectors[position * KITH_SPHERE_AXES + axis] = (float)unit[axis];
    }
    return true;
}

static double widest_angle(const kith_matrix *rows)
{
    double widest = 0;
    for (size_t i = 0; i < 2 * rows->n_rows; i++) {
        double angle = fabs(kith_value_get(kith_matrix_row(rows, i / 2), rows->type, i % 2));
        widest = angle > widest ? angle : widest;
    }
    return widest;
}

static void box_leaf(const kith_segment *segment, size_t leaf, double *low, double *high)
{
    const kdtree *tree = segment->state;
    const size_t first = kith_splits_position(&tree->splits, leaf);
    const size_t end = kith_splits_position(&tree->splits, leaf + 1);
    for (size_t axis = 0; axis < tree->n_axes; axis++) {
        double lowest = INFINITY;
        double highest = -INFINITY;
        for (size_t position = first; position < end; position++) {
            double value =
                tree->unit_vectors
                    ? tree->unit_vectors[position * KITH_SPHERE_AXES + axis]
                    : kith_value_get(point_at(segment, position), segment->storage.type, axis);
            lowest = value < lowest ? value : lowest;
            highest = value > highest ? value : highest;
        }
        low[axis] = lowest;
        high[axis] = highest;
    }
}

static const double *box_node(const kith_segment *segment, kith_node node)
{
    const kdtree *tree = segment->state;
    const size_t n = tree->n_axes;
    double *box = tree->boxes + node.index * 2 * n;
    if (kith_node_is_leaf(node)) {
        box_leaf(segment, node.first_leaf, box, box + n);
        return box;
    }
    const double *left = box_node(segment, kith_node_child(node, false));
    const double *right = box_node(segment, kith_node_child(node, true));
    for (size_t axis = 0; axis < n; axis++) {
        box[axis] = left[axis] < right[axis] ? left[axis] : right[axis];
        box[n + axis] = left[n + axis] > right[n + axis] ? left[n + axis] : right[n + axis];
    }
    return box;
}

/* Wider rows get larger leaves, so that the boxes stay within 16 bytes a row. */
static size_t leaf_points(size_t n_axes)
{
    return kith_max(n_axes <= 2 ? 16 : 24, kith_round_up(2 * n_axes, 4));
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    const kith_distance *dist = segment->dist;
    const size_t n = segment->n_points;
    kith_arena *memory = &segment->memory;
    segment->is_ordered = true;
    kdtree *tree = segment->state = kith_arena_zeroed(memory, 1, sizeof *tree);
    KITH_SCOPED_BLOCK double *weights = kith_allocate(dist->n_columns, sizeof *weights);
    if (!tree || !weights)
        return KITH_ERR_MEMORY;
    for (size_t j = 0; j < dist->n_columns; j++)
        weights[j] = kith_distance_difference(dist, j, 0, 1);
    kith_matrix keys = segment->storage;
    if (dist->metric->traits.is_on_sphere) {
        tree->widest_angle = widest_angle(&segment->storage);
        tree->unit_vectors = kith_arena_take(memory, n, KITH_SPHERE_AXES * sizeof(float));
        if (!tree->unit_vectors)
            return KITH_ERR_MEMORY;
        KITH_TRY(kith_parallel_ranges(job, n, 4096, 40, map_to_sphere, segment));
        keys = kith_matrix_dense(tree->unit_vectors, KITH_FLOAT32, n, KITH_SPHERE_AXES);
    }
    tree->n_axes = keys.n_columns;

    uint32_t *order;
    KITH_TRY(kith_splits_build(&keys, tree->unit_vectors ? NULL : weights,
                               leaf_points(tree->n_axes), job, memory, &tree->splits, &order));
    KITH_TRY(kith_segment_arrange(job, order, segment));
    if (tree->unit_vectors)
        KITH_TRY(kith_parallel_ranges(job, n, 4096, 40, map_to_sphere, segment));
    tree->boxes =
        kith_arena_take(memory, 2 * tree->splits.n_leaves, 2 * tree->n_axes * sizeof(double));
    if (!tree->boxes)
        return KITH_ERR_MEMORY;
    box_node(segment, kith_splits_root(&tree->splits));
    return KITH_OK;
}

static void transfer_tree(kith_transfer *transfer, kith_segment *segment)
{
    kdtree *tree = segment->state = kith_transfer_state(transfer, segment->state, sizeof *tree);
    if (!tree)
        return;
    const size_t n = segment->n_points;
    const bool is_on_sphere = segment->dist->metric->traits.is_on_sphere;
    if (transfer->is_opening) {
        segment->is_ordered = true;
        tree->n_axes = is_on_sphere ? KITH_SPHERE_AXES : segment->dist->n_columns;
        tree->splits = kith_splits_of(n, leaf_points(tree->n_axes));
    }
    kith_splits_transfer(transfer, tree->n_axes, &tree->splits);
    KITH_TRANSFER_ARRAY(transfer, KITH_MAPPED, tree->boxes,
                        (2 * tree->splits.n_leaves - 1) * 2 * tree->n_axes);
    if (is_on_sphere) {
        KITH_TRANSFER_VALUE(transfer, tree->widest_angle);
        KITH_TRANSFER_ARRAY(transfer, KITH_MAPPED, tree->unit_vectors, n * KITH_SPHERE_AXES);
    }
}

static double nanoseconds(const kith_segment *segment, size_t k)
{
    const kith_distance *dist = segment->dist;
    return (double)(k + 10) * (double)dist->n_columns * (10 + 2 * dist->metric->column_nanoseconds);
}

static bool locate(const kith_segment *segment, const kith_matrix *queries, size_t first,
                   size_t end, kith_arena *scratch, uint32_t *positions)
{
    (void)scratch;
    const kdtree *tree = segment->state;
    for (size_t i = first; i < end; i++) {
        const void *keys = kith_matrix_row(queries, i);
        double unit[KITH_SPHERE_AXES];
        if (tree->unit_vectors)
            kith_haversine_unit_vector(segment->dist, keys, queries->type, unit);
        size_t position = tree->unit_vectors
                              ? kith_splits_locate(&tree->splits, unit, KITH_FLOAT64)
                              : kith_splits_locate(&tree->splits, keys, queries->type);
        positions[i - first] = (uint32_t)position;
    }
    return true;
}

/* ---- A query's walk: its own leaf first, then whatever is still within reach ---- */

/* A tree is no deeper than a position has bits. */
enum { MAX_DEPTH = 32 };

typedef struct {
    const kdtree *tree;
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
     * rounding. What is left is the rounding of the sum, and squares that underflow. */
    double limit = dist->metric->norm == KITH_NORM_2 ? self->reach * self->reach : self->reach;
    self->limit = limit * (1 + (double)(self->tree->n_axes + 4) * DBL_EPSILON) + 0x1p-1000;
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

/* For metrics that call libm, the tree's own norm is a far cheaper first test. */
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
        if (self->batch->dist->metric->calls_libm)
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
    kith_node waiting[MAX_DEPTH];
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

static bool search(const kith_segment *segment, kith_query_batch *batch)
{
    const kdtree *tree = segment->state;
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
    return true;
}

const kith_engine kith_kdtree_engine = {.algorithm = KITH_KDTREE,
                                        .description = "KD-tree",
                                        .batch_queries = KITH_MAX_BATCH,
                                        .can_serve = can_serve,
                                        .build = build,
                                        .transfer = transfer_tree,
                                        .nanoseconds = nanoseconds,
                                        .locate = locate,
                                        .search = search};
