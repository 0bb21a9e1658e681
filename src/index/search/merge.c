/* Joins the answers of separate indexes, through the merge that joins one index's segments. */
#include "base/error.h"
#include "base/memory.h"
#include "index/check.h"
#include "index/topk.h"

#include <kith/search.h>

#include <inttypes.h>

static kith_status gather(const kith_neighbours *parts, size_t n_parts, size_t query,
                          kith_topk *topk, kith_error *error)
{
    for (size_t p = 0; p < n_parts; p++) {
        size_t end = kith_neighbours_start(&parts[p], query + 1);
        for (size_t i = kith_neighbours_start(&parts[p], query); i < end; i++) {
            /* Adding 0 clears the sign of -0, whose bits would sort last. */
            kith_neighbour neighbour = {parts[p].distances[i] + 0.0, parts[p].rows[i]};
            if (!(neighbour.distance >= 0) || neighbour.row < 0)
                return kith_fail(error, KITH_ERR_ARGUMENT,
                                 "part %zu gives query %zu row %" PRId64
                                 " at distance %g: both must be at least 0",
                                 p, query, neighbour.row, neighbour.distance);
            kith_topk_push(topk, neighbour);
        }
    }
    if (topk->n < topk->k)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but the parts give query %zu only %zu neighbours", topk->k,
                         query, topk->n);
    kith_topk_finish(topk);
    return KITH_OK;
}

kith_status kith_neighbours_merge(const kith_neighbours *parts, size_t n_parts, size_t k,
                                  int64_t *rows, double *distances, kith_error *error)
{
    if (n_parts == 0 || k == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu and there are %zu parts: both must be at least 1", k, n_parts);
    const size_t n_queries = parts[0].n_queries;
    for (size_t p = 1; p < n_parts; p++)
        if (parts[p].n_queries != n_queries)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "part %zu answers %zu queries, but part 0 answers %zu", p,
                             parts[p].n_queries, n_queries);
    kith_neighbour *items =
        k <= SIZE_MAX / 2 ? kith_allocate(kith_topk_capacity(k), sizeof *items) : NULL;
    if (!items)
        return kith_error_from_status(KITH_ERR_MEMORY, "merge", k, "neighbours", error);

    kith_status status = KITH_OK;
    for (size_t query = 0; status == KITH_OK && query < n_queries; query++) {
        kith_topk topk = kith_topk_nearest(k, items);
        status = gather(parts, n_parts, query, &topk, error);
        for (size_t i = 0; status == KITH_OK && i < k; i++) {
            rows[query * k + i] = items[i].row;
            distances[query * k + i] = items[i].distance;
        }
    }
    free(items);
    return status;
}
