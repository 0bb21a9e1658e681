/* A KD-tree, for rows of few columns (Friedman, Bentley and Finkel, "An algorithm for finding best
 * matches in logarithmic expected time", 1977).
 *
 * Every node has the tight box of its points, and a query skips the boxes beyond its reach. Leaves
 * are runs of the segment's own rows, measured by the plain scan's kernel. For haversine, the tree
 * is over the points' unit vectors, between which a straight line grows with the arc. */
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

bool kith_kdtree_search(const kith_segment *segment, kith_query_batch *batch);

#endif
