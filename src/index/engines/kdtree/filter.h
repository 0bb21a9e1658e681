/* What a search's filter needs to know of each node of a tree, to rule out whole regions of rows
 * that it leaves out: another city's, say, or a later year's. */
#ifndef KITH_INDEX_ENGINES_KDTREE_FILTER_H
#define KITH_INDEX_ENGINES_KDTREE_FILTER_H

#include "index/engines/splits.h"
#include "index/segment.h"

/* Of the node's rows that the bitmap allows. */
typedef struct {
    size_t least_group, greatest_group; /* the first is the greater if there are no such rows */
    double least_key;
} kith_node_summary;

/* By node; or NULL while they would not pay. `n_wasted` counts the points that the caller's last
 * query measured beyond what one without a filter would. */
const kith_node_summary *kith_node_summaries(const kith_segment *segment, const kith_splits *splits,
                                             const kith_query_batch *batch, size_t n_wasted);

static inline bool kith_node_may_pass(const kith_node_summary *node, const kith_row_filter *filter,
                                      size_t query)
{
    if (node->least_group > node->greatest_group ||
        (filter->row_keys && !(node->least_key < filter->query_keys[query])))
        return false;
    if (!filter->row_groups)
        return true;
    const size_t group = filter->query_groups[query];
    return filter->within_group ? node->least_group <= group && group <= node->greatest_group
                                : node->least_group != group || node->greatest_group != group;
}

#endif
