#include "index/engines/kdtree/kdtree.h"

#include "base/matrix.h"
#include "index/metrics/haversine.h"

#include <math.h>

typedef struct {
    const kith_ruler *ruler;
    const kith_segment *segment;
    kith_kdtree *tree;
} builder;

static bool can_serve(const kith_ruler *ruler)
{
    const kith_metric_properties *traits = &ruler->metric->traits;
    return !ruler->is_sparse && !traits->is_angular && !traits->is_categorical;
}

static const void *point_at(const kith_segment *segment, size_t position)
{
    return kith_matrix_row(&segment->storage, kith_segment_storage_row(segment, position));
}

static bool place_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const builder *self = context;
    for (size_t position = first; position < end; position++) {
        double place[KITH_PLACE_AXES];
        kith_haversine_place(self->ruler, point_at(self->segment, position),
                             self->segment->storage.type, place);
        for (size_t axis = 0; axis < KITH_PLACE_AXES; axis++)
            self->tree->places[position * KITH_PLACE_AXES + axis] = (float)place[axis];
    }
    return true;
}

static kith_status find_places(builder *self, kith_job *job)
{
    return kith_parallel_ranges(job, self->segment->n_points, 4096, 40, place_points, self);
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

static kith_status split_points(builder *self, kith_job *job, uint32_t **order)
{
    const kith_ruler *ruler = self->ruler;
    kith_kdtree *tree = self->tree;
    /* Wider rows get larger leaves, so that the boxes stay within 16 bytes a row. */
    size_t leaf_points = kith_max(tree->n_axes <= 2 ? 16 : 24, kith_round_up(2 * tree->n_axes, 4));
    if (tree->places) {
        kith_matrix places =
            kith_matrix_dense(tree->places, KITH_FLOAT32, self->segment->n_points, KITH_PLACE_AXES);
        return kith_splits_build(&places, NULL, leaf_points, job, &tree->splits, order);
    }
    double *weights = kith_allocate(ruler->n_columns, sizeof *weights);
    if (!weights)
        return KITH_ERR_MEMORY;
    for (size_t j = 0; j < ruler->n_columns; j++)
        weights[j] = kith_ruler_difference(ruler, j, 0, 1);
    kith_status status =
        kith_splits_build(&self->segment->storage, weights, leaf_points, job, &tree->splits, order);
    free(weights);
    return status;
}

static void box_leaf(const builder *self, size_t leaf, double *low, double *high)
{
    const kith_kdtree *tree = self->tree;
    const size_t first = kith_splits_position(&tree->splits, leaf);
    const size_t end = kith_splits_position(&tree->splits, leaf + 1);
    for (size_t axis = 0; axis < tree->n_axes; axis++) {
        double lowest = INFINITY;
        double highest = -INFINITY;
        for (size_t position = first; position < end; position++) {
            double value = tree->places ? tree->places[position * KITH_PLACE_AXES + axis]
                                        : kith_value_get(point_at(self->segment, position),
                                                         self->segment->storage.type, axis);
            lowest = value < lowest ? value : lowest;
            highest = value > highest ? value : highest;
        }
        low[axis] = lowest;
        high[axis] = highest;
    }
}

static const double *box_node(const builder *self, kith_node node)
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

static kith_status build(const kith_ruler *ruler, kith_job *job, kith_segment *segment)
{
    segment->description = "KD-tree";
    segment->is_ordered = true;
    kith_kdtree *tree = segment->state = calloc(1, sizeof *tree);
    if (!tree)
        return KITH_ERR_MEMORY;
    builder self = {ruler, segment, tree};
    bool ok = true;
    kith_status status = KITH_OK;
    tree->n_axes = ruler->n_columns;
    if (ruler->metric->traits.is_on_sphere) {
        tree->n_axes = KITH_PLACE_AXES;
        tree->widest_angle = widest_angle(&segment->storage);
        tree->places =
            kith_segment_allocate(segment, segment->n_points, KITH_PLACE_AXES * sizeof(float), &ok);
        status = ok ? find_places(&self, job) : KITH_ERR_MEMORY;
    }

    uint32_t *order = NULL;
    if (status == KITH_OK)
        status = split_points(&self, job, &order);
    if (status != KITH_OK) {
        free(order);
        return status;
    }
    status = kith_segment_arrange(job, order, segment);
    if (status == KITH_OK && tree->places)
        status = find_places(&self, job);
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
    free(tree->places);
    free(tree);
}

static double nanoseconds(const kith_ruler *ruler, const kith_segment *segment, size_t k)
{
    (void)segment;
    return (double)(k + 10) * (double)ruler->n_columns *
           (10 + 2 * ruler->metric->column_nanoseconds);
}

static bool locate(const kith_ruler *ruler, const kith_segment *segment, const kith_matrix *queries,
                   size_t first, size_t end, kith_arena *scratch, uint32_t *positions)
{
    (void)scratch;
    const kith_kdtree *tree = segment->state;
    for (size_t i = first; i < end; i++) {
        const void *keys = kith_matrix_row(queries, i);
        double place[KITH_PLACE_AXES];
        if (tree->places)
            kith_haversine_place(ruler, keys, queries->type, place);
        size_t position = tree->places ? kith_splits_locate(&tree->splits, place, KITH_FLOAT64)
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
