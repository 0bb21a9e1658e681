/* Median splits that put near points at near positions.
 *
 * Every leaf but the last holds the same number of points, and a node gives half of its leaves to
 * each child. The tree's shape thus follows from the number of leaves, and needs no pointers.
 * Splits only guide the order of a search: what it skips is decided by boxes around real points. */
#ifndef KITH_INDEX_ENGINES_SPLITS_H
#define KITH_INDEX_ENGINES_SPLITS_H

#include "base/memory.h"
#include "base/parallel.h"
#include "index/transfer.h"

typedef struct {
    double value;
    float tie_value; /* points at the value are split by this one, along a second axis */
    uint16_t axis, tie_axis;
} kith_cut;

typedef struct {
    size_t n_points, leaf_points, n_leaves;
    kith_cut *cuts; /* by the first leaf on their right */
} kith_splits;

typedef struct {
    size_t index; /* in pre-order; below 2 * n_leaves - 1 */
    size_t first_leaf, end_leaf;
} kith_node;

/* Without cuts. */
static inline kith_splits kith_splits_of(size_t n_points, size_t leaf_points)
{
    return (kith_splits){n_points, leaf_points, kith_divide_up(n_points, leaf_points), NULL};
}

static inline kith_node kith_splits_root(const kith_splits *splits)
{
    return (kith_node){0, 0, splits->n_leaves};
}

static inline bool kith_node_is_leaf(kith_node node)
{
    return node.end_leaf - node.first_leaf == 1;
}

static inline size_t kith_node_middle(kith_node node)
{
    return (node.first_leaf + node.end_leaf) / 2;
}

static inline kith_node kith_node_child(kith_node node, bool is_right)
{
    size_t middle = kith_node_middle(node);
    if (is_right)
        return (kith_node){node.index + 2 * (middle - node.first_leaf), middle, node.end_leaf};
    return (kith_node){node.index + 1, node.first_leaf, middle};
}

/* The position at which a leaf starts, or the number of points for the one after the last. */
static inline size_t kith_splits_position(const kith_splits *splits, size_t leaf)
{
    return kith_min(leaf * splits->leaf_points, splits->n_points);
}

/* Splits the rows of `keys`, each node along the axis that, times its weight, varies most.
 * `weights` may be NULL. The cuts and `order` are taken from `memory`. */
kith_status kith_splits_build(const kith_matrix *keys, const double *weights, size_t leaf_points,
                              kith_job *job, kith_arena *memory, kith_splits *splits,
                              uint32_t **order);

/* The cuts. The other fields must be set. */
void kith_splits_transfer(kith_transfer *transfer, size_t n_axes, kith_splits *splits);

/* For each row of `keys`, the first position of the leaf that it falls in. */
void kith_splits_locate(const kith_splits *splits, const kith_matrix *keys, uint32_t *positions);

#endif
