#include "index/engines/kdtree/kdtree.h"

#include "base/matrix.h"
#include "index/metrics/haversine.h"

#include <math.h>

typedef struct {
    const kith_distance *dist;
    const kith_segment *segment;
    kith_kdtree *tree;
} kdtree_builder;

static bool can_serve(const kith_distance *dist)
{
    const kith_metric_properties *traits = &dist->metric->traits;
    return !dist->is_sparse && !traits->is_angular && !traits->is_categorical;
}

static const void *point_at(const kith_segment *segment, size_t position)
{
    return kith_matrix_row(&segment->storage, kith_segment_storage_row(segment, position));
}

static bool map_to_sphere(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const kdtree_builder *self = context;
    for (size_t position = first; position < end; position++) {
        double unit[KITH_SPHERE_AXES];
        kith_haversine_unit_vector(self->dist, point_at(self->segment, position),
                                   self->segment->storage.type, unit);
        for (size_t axis = 0; axis < KITH_SPHERE_AXES; axis++)
            self->tree->unit_vectors[position * KITH_SPHERE_AXES + axis] = (float)unit[axis];
    }
    return true;
}

static kith_status find_unit_vectors(kdtree_builder *self, kith_job *job)
{
    return kith_parallel_ranges(job, self->segment->n_points, 4096, 40, map_to_sphere, self);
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

static kith_status split_points(kdtree_builder *self, kith_job *job, uint32_t **order)
{
    const kith_distance *dist = self->dist;
    kith_kdtree *tree = self->tree;
    /* Wider rows get larger leaves, so that the boxes stay within 16 bytes a row. */
    size_t leaf_points = kith_max(tree->n_axes <= 2 ? 16 : 24, kith_round_up(2 * tree->n_axes, 4));
    if (tree->unit_vectors) {
        kith_matrix unit_vectors = kith_matrix_dense(tree->unit_vectors, KITH_FLOAT32,
                                                     self->segment->n_points, KITH_SPHERE_AXES);
        return kith_splits_build(&unit_vectors, NULL, leaf_points, job, &tree->splits, order);
    }
    double *weights = kith_allocate(dist->n_columns, sizeof *weights);
    if (!weights)
        return KITH_ERR_MEMORY;
    for (size_t j = 0; j < dist->n_columns; j++)
        weights[j] = kith_distance_difference(dist, j, 0, 1);
    kith_status status =
        kith_splits_build(&self->segment->storage, weights, leaf_points, job, &tree->splits, order);
    free(weights);
    return status;
}

static void box_leaf(const kdtree_builder *self, size_t leaf, double *low, double *high)
{
    const kith_kdtree *tree = self->tree;
    const size_t first = kith_splits_position(&tree->splits, leaf);
    const size_t end = kith_splits_position(&tree->splits, leaf + 1);
    for (size_t axis = 0; axis < tree->n_axes; axis++) {
        double lowest = INFINITY;
        double highest = -INFINITY;
        for (size_t position = first; position < end; position++) {
            double value = tree->unit_vectors
                               ? tree->unit_vectors[position * KITH_SPHERE_AXES + axis]
                               : kith_value_get(point_at(self->segment, position),
                                                self->segment->storage.type, axis);
            lowest = value < lowest ? value : lowest;
            highest = value > highest ? value : highest;
        }
        low[axis] = lowest;
        high[axis] = highest;
    }
}

static const double *box_node(const kdtree_builder *self, kith_node node)
{
    const size_t n = self->tree->n_axes;
    double *box = self->tree->boxes + node.index * 2 * n;
    if (kith_node_is_leaf(node)) {
        box_leaf(self, node.first_leaf, box, box + n);
        return box;
    }
    const double *left = box_node(self, kith_node_child(node, false));
    const double *right = box_node(self, kith_node_child(node, true));
    for (size_t axis = 0; axis < n; axis++) {
        box[axis] = left[axis] < right[axis] ? left[axis] : right[axis];
        box[n + axis] = left[n + axis] > right[n + axis] ? left[n + axis] : right[n + axis];
    }
    return box;
}

static kith_status build(const kith_distance *dist, kith_job *job, kith_segment *segment)
{
    segment->description = "KD-tree";
    segment->is_ordered = true;
    kith_kdtree *tree = segment->state = calloc(1, sizeof *tree);
    if (!tree)
        return KITH_ERR_MEMORY;
    kdtree_builder self = {dist, segment, tree};
    bool ok = true;
    kith_status status = KITH_OK;
    tree->n_axes = dist->n_columns;
    if (dist->metric->traits.is_on_sphere) {
        tree->n_axes = KITH_SPHERE_AXES;
        tree->widest_angle = widest_angle(&segment->storage);
        tree->unit_vectors = kith_segment_allocate(segment, segment->n_points,
                                                   KITH_SPHERE_AXES * sizeof(float), &ok);
        status = ok ? find_unit_vectors(&self, job) : KITH_ERR_MEMORY;
    }

    uint32_t *order = NULL;
    if (status == KITH_OK)
        status = split_points(&self, job, &order);
    if (status != KITH_OK) {
        free(order);
        return status;
    }
    status = kith_segment_arrange(job, order, segment);
    if (status == KITH_OK && tree->unit_vectors)
        status = find_unit_vectors(&self, job);
    if (status != KITH_OK)
        return status;

    segment->n_state_bytes += tree->splits.n_leaves * sizeof(kith_cut);
    tree->boxes = kith_segment_allocate(segment, 2 * tree->splits.n_leaves,
                                        2 * tree->n_axes * sizeof(double), &ok);
    if (!ok)
        return KITH_ERR_MEMORY;
    box_node(&self, kith_splits_root(&tree->splits));
    return KITH_OK;
}

static void release(void *state)
{
    kith_kdtree *tree = state;
    free(tree->splits.cuts);
    free(tree->boxes);
    free(tree->unit_vectors);
    free(tree);
}

static double nanoseconds(const kith_distance *dist, const kith_segment *segment, size_t k)
{
    (void)segment;
    return (double)(k + 10) * (double)dist->n_columns * (10 + 2 * dist->metric->column_nanoseconds);
}

static bool locate(const kith_distance *dist, const kith_segment *segment,
                   const kith_matrix *queries, size_t first, size_t end, kith_arena *scratch,
                   uint32_t *positions)
{
    (void)scratch;
    const kith_kdtree *tree = segment->state;
    for (size_t i = first; i < end; i++) {
        const void *keys = kith_matrix_row(queries, i);
        double unit[KITH_SPHERE_AXES];
        if (tree->unit_vectors)
            kith_haversine_unit_vector(dist, keys, queries->type, unit);
        size_t position = tree->unit_vectors
                              ? kith_splits_locate(&tree->splits, unit, KITH_FLOAT64)
                              : kith_splits_locate(&tree->splits, keys, queries->type);
        positions[i - first] = (uint32_t)position;
    }
    return true;
}

const kith_engine kith_kdtree_engine = {.algorithm = KITH_KDTREE,
                                        .batch_queries = KITH_MAX_BATCH,
                                        .can_serve = can_serve,
                                        .build = build,
                                        .release = release,
                                        .nanoseconds = nanoseconds,
                                        .locate = locate,
                                        .search = kith_kdtree_search};
