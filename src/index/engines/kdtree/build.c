/* Building the tree, and its row in the table of engines. */
#include "index/engines/kdtree/kdtree.h"

#include <math.h>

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
    const kith_kdtree *tree = segment->state;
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
    const kith_kdtree *tree = segment->state;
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
    const kith_kdtree *tree = segment->state;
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

/* Wider rows get larger leaves, so that the boxes stay within 16 bytes a row. So do very many rows,
 * whose index is then at most half their size as floats. */
static size_t leaf_points(size_t n_points, size_t n_axes)
{
    return kith_max(n_points >= 1 << 20 ? 64 : n_axes <= 3 ? 24 : 32, kith_round_up(2 * n_axes, 4));
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    const kith_distance *dist = segment->dist;
    const size_t n = segment->n_points;
    kith_arena *memory = &segment->memory;
    segment->is_ordered = true;
    kith_kdtree *tree = segment->state = kith_arena_zeroed(memory, 1, sizeof *tree);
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
                               leaf_points(n, tree->n_axes), job, memory, &tree->splits, &order));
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
    kith_kdtree *tree = segment->state =
        kith_transfer_state(transfer, segment->state, sizeof *tree);
    if (!tree)
        return;
    const size_t n = segment->n_points;
    const bool is_on_sphere = segment->dist->metric->traits.is_on_sphere;
    if (transfer->is_opening) {
        segment->is_ordered = true;
        tree->n_axes = is_on_sphere ? KITH_SPHERE_AXES : segment->dist->n_columns;
        tree->splits = kith_splits_of(n, leaf_points(n, tree->n_axes));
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
    const kith_kdtree *tree = segment->state;
    kith_matrix keys = kith_matrix_slice(queries, first, end - first);
    if (tree->unit_vectors) {
        double *units = kith_arena_take(scratch, keys.n_rows, KITH_SPHERE_AXES * sizeof *units);
        if (!units)
            return false;
        for (size_t i = 0; i < keys.n_rows; i++)
            kith_haversine_unit_vector(segment->dist, kith_matrix_row(&keys, i), keys.type,
                                       units + i * KITH_SPHERE_AXES);
        keys = kith_matrix_dense(units, KITH_FLOAT64, keys.n_rows, KITH_SPHERE_AXES);
    }
    kith_splits_locate(&tree->splits, &keys, positions);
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
                                        .search = kith_kdtree_search};
