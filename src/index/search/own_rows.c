/* The neighbours of all of an index's rows at once, for an engine that can then take each pair only
 * once. */
#include "index/search/search.h"

/* Whether a filter only leaves out each row's own group, and identical rows are in one. If one
 * point may then be another's neighbour, the other may be the one's. */
static bool is_symmetric(const kith_row_filter *filter, const kith_segment *segment)
{
    kith_row_filter rest = *filter;
    rest.row_groups = NULL;
    if (!kith_row_filter_is_empty(&rest) || filter->within_group ||
        filter->row_groups != filter->query_groups)
        return false;
    for (size_t position = 0; filter->row_groups && position < segment->n_points; position++)
        for (size_t i = kith_segment_start(segment, position) + 1;
             i < kith_segment_start(segment, position + 1); i++)
            if (filter->row_groups[kith_segment_row(segment, i)] !=
                filter->row_groups[kith_segment_row(segment, i - 1)])
                return false;
    return true;
}

/* A row gets its point's list, less itself. */
static void deliver_point(const kith_segment *segment, size_t position, kith_topk *found,
                          kith_neighbour *items, kith_results *results)
{
    kith_topk_finish(found);
    for (size_t i = kith_segment_start(segment, position);
         i < kith_segment_start(segment, position + 1); i++) {
        const size_t row = kith_segment_row(segment, i);
        kith_topk list = kith_results_start_list(results, row, items);
        for (size_t h = 0; h < found->n; h++)
            if (found->items[h].row != (int64_t)row)
                kith_topk_push(&list, found->items[h]);
        kith_results_deliver(results,
                             &(kith_queued_query){&segment->storage,
                                                  kith_segment_storage_row(segment, position), row,
                                                  (int64_t)row},
                             &list);
    }
}

kith_status kith_search_pairs(const kith_index *index, const kith_search_request *request,
                              kith_job *job, kith_results *results, uint64_t *n_measured)
{
    const kith_segment *segment = index->segments;
    const size_t k = results->neighbours.k;
    *n_measured = 0;
    if (request->queries || k == 0 || request->is_capped || index->n_segments > 1 ||
        !segment->engine->search_pairs || !is_symmetric(&request->filter, segment))
        return KITH_OK;
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    kith_pair_lists found = {k + 1, request->filter.row_groups ? &request->filter : NULL,
                             .memory_bytes = index->memory_bytes};
    kith_neighbour *items = kith_arena_take(&memory, kith_topk_capacity(k), sizeof *items);
    if (!items)
        return KITH_ERR_MEMORY;
    KITH_TRY(segment->engine->search_pairs(segment, job, &memory, &found));
    for (size_t position = 0; found.lists && position < segment->n_points; position++)
        deliver_point(segment, position, &found.lists[position], items, results);
    *n_measured = found.n_measured;
    return KITH_OK;
}
