#include "index/engines/kdtree/filter.h"

#include <math.h>

static kith_node_summary join(kith_node_summary a, kith_node_summary b)
{
    return (kith_node_summary){kith_min(a.least_group, b.least_group),
                               kith_max(a.greatest_group, b.greatest_group),
                               b.least_key < a.least_key ? b.least_key : a.least_key};
}

static kith_node_summary summarise(const kith_segment *segment, const kith_splits *splits,
                                   const kith_row_filter *filter, kith_node node,
                                   kith_node_summary *nodes)
{
    if (!kith_node_is_leaf(node))
        return nodes[node.index] =
                   join(summarise(segment, splits, filter, kith_node_child(node, false), nodes),
                        summarise(segment, splits, filter, kith_node_child(node, true), nodes));
    kith_node_summary leaf = {SIZE_MAX, 0, INFINITY};
    const size_t end = kith_segment_start(segment, kith_splits_position(splits, node.end_leaf));
    for (size_t i = kith_segment_start(segment, kith_splits_position(splits, node.first_leaf));
         i < end; i++) {
        const size_t row = kith_segment_row(segment, i);
        if (filter->allowed && !kith_bit_is_set(filter->allowed, row))
            continue;
        const size_t group = filter->row_groups ? filter->row_groups[row] : 0;
        leaf = join(
            leaf, (kith_node_summary){group, group, filter->row_keys ? filter->row_keys[row] : 0});
    }
    return nodes[node.index] = leaf;
}

/* One thread makes them, and the others go on without meanwhile, as all do if there is no memory.
 */
const kith_node_summary *kith_node_summaries(const kith_segment *segment, const kith_splits *splits,
                                             const kith_query_batch *batch, size_t n_wasted)
{
    kith_filter_memo *memo = batch->memo;
    const kith_row_filter *filter = batch->row_filter;
    if (!memo || !(filter->allowed || filter->row_groups || filter->row_keys))
        return NULL;
    if (n_wasted > 0 && atomic_fetch_add(&memo->n_wasted, n_wasted) + n_wasted > segment->n_rows &&
        !atomic_flag_test_and_set(&memo->is_claimed)) {
        kith_node_summary *nodes = kith_allocate(2 * splits->n_leaves, sizeof *nodes);
        if (nodes)
            summarise(segment, splits, filter, kith_splits_root(splits), nodes);
        memo->summary = nodes;
    }
    return memo->summary;
}
