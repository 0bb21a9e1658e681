/* A KD-tree, for rows of few columns (Friedman, Bentley and Finkel, "An algorithm for finding best
 * matches in logarithmic expected time", 1977).
 *
 * Every node has the tight box of its points, and a query skips the boxes beyond its reach. Leaves
 * are runs of the segment's own rows. Near queries walk in groups where they can. For haversine,
 * the tree is over the points' unit vectors, between which a straight line grows with the arc. */
#ifndef KITH_INDEX_ENGINES_KDTREE_KDTREE_H
#define KITH_INDEX_ENGINES_KDTREE_KDTREE_H

#include "index/engine.h"
#include "index/engines/splits.h"

typedef struct {
    kith_splits splits;
    size_t n_axes;
    double *boxes;       /* for each node, the lows and then the highs */
    float *unit_vectors; /* haversine's, by position; otherwise NULL */
    double widest_angle; /* among haversine's rows */
} kith_kdtree;

/* A tree is no deeper than a position has bits. */
enum { KITH_KDTREE_DEPTH = 32 };

static inline const double *kith_kdtree_box(const kith_kdtree *tree, kith_node node)
{
    return tree->boxes + node.index * 2 * tree->n_axes;
}

/* Searches for the queries that can walk in groups, and hands the others on. False if out of
 * memory. */
bool kith_kdtree_search_groups(const kith_segment *segment, kith_query_batch *batch,
                               kith_sub_batch *others);

/* As in kith_engine. */
bool kith_kdtree_search(const kith_segment *segment, kith_query_batch *batch);

#endif
