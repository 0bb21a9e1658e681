/* Joins the answers of separate indexes, through the merge that joins one index's segments. */
#include "base/error.h"
#include "base/memory.h"
#include "index/check.h"
#include "index/topk.h"

#include <kith/search.h>

#include <inttypes.h>

static kith_status gather(const kith_neighbours *parts, size_t n_parts, size_t query,
                          kith_found *found, kith_error *error)
{
    for (size_t p = 0; p < n_parts; p++) {
        size_t end = kith_neighbours_start(&parts[p], query + 1);
        for (size_t i = kith_neighbours_start(&parts[p], query); i < end; i++) {
            /* Adding 0 clears the sign of -0, whose bits would sort last. */
            kith_hit hit = {parts[p].distances[i] + 0.0, parts[p].rows[i]};
            if (!(hit.distance >= 0) || hit.row < 0)
                return kith_fail(error, KITH_ERR_ARGUMENT,
                                 "part %zu gives query %zu row %" PRId64
                                 " at distance %g: both must be at least 0",
                                 p, query, hit.row, hit.distance);
            kith_found_offer(found, hit);
        }
    }
    if (found->n < found->k)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but the parts give query %zu only %zu neighbours", found->k,
                         query, found->n);
    kith_found_finish(found);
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
    kith_hit *hits = k <= SIZE_MAX / 2 ? kith_allocate(kith_found_capacity(k), sizeof *hits) : NULL;
    if (!hits)
        return kith_error_from_status(KITH_ERR_MEMORY, "merge", k, "neighbours", error);

    kith_status status = KITH_OK;
    for (size_t query = 0; status == KITH_OK && query < n_queries; query++) {
        kith_found found = kith_found_nearest(k, hits);
        status = gather(parts, n_parts, query, &found, error);
        for (size_t i = 0; status == KITH_OK && i < k; i++) {
            rows[query * k + i] = hits[i].row;
            distances[query * k + i] = hits[i].distance;
        }
    }
    free(hits);
    return status;
}
