#include "index/search/search.h"

#include <inttypes.h>
#include <math.h>

/* A distance that overflows is infinite, though in truth it is only known to be above this. */
static const double least_overflowing = 1e150;

static double radius_of(const kith_results *results, size_t query)
{
    if (results->neighbours.k > 0 && !results->is_capped)
        return INFINITY;
    return results->radii ? results->radii[query] : results->radius;
}

kith_topk kith_results_start_list(kith_results *results, size_t query, kith_neighbour *items)
{
    /* Within a larger radius, such a row may be a neighbour: it must be seen to be reported. */
    const double radius = radius_of(results, query);
    const double limit = radius < least_overflowing ? radius : INFINITY;
    const size_t k = results->neighbours.k;
    kith_topk list = k > 0 ? kith_topk_nearest(k, items) : kith_topk_within(limit);
    list.limit.distance = limit;
    list.allowance = &results->allowance;
    return list;
}

void kith_results_prefetch(const kith_results *results, size_t query)
{
    const kith_neighbours *neighbours = &results->neighbours;
    const size_t k = neighbours->k;
    for (size_t i = 0; k > 0 && i < kith_min(k + 7, KITH_SORTED_K); i += 8) {
        __builtin_prefetch(neighbours->rows + query * k + kith_min(i, k - 1), true, 2);
        __builtin_prefetch(neighbours->distances + query * k + kith_min(i, k - 1), true, 2);
    }
}

void kith_results_resume(kith_results *results, size_t query, kith_topk *topk)
{
    const kith_neighbours *neighbours = &results->neighbours;
    if (!results->has_earlier)
        return;
    if (topk->k == 0) {
        topk->items = results->lists[query];
        topk->n = topk->capacity = (size_t)neighbours->starts[query + 1];
        results->lists[query] = NULL;
    }
    for (size_t i = query * topk->k; i < (query + 1) * topk->k && neighbours->rows[i] >= 0; i++)
        kith_topk_push(topk, (kith_neighbour){neighbours->distances[i], neighbours->rows[i]});
}

void kith_results_drop_list(kith_topk *topk)
{
    if (topk->k == 0)
        free(topk->items);
    topk->items = NULL;
}

bool kith_results_open(kith_neighbours lists, const kith_search_request *request,
                       kith_results *results)
{
    *results = (kith_results){lists,
                              request->radius,
                              request->radii,
                              .is_capped = request->is_capped,
                              .is_padded = request->is_padded,
                              .mutex = KITH_MUTEX_INIT};
    results->allowance =
        request->most_neighbours ? (ptrdiff_t)request->most_neighbours : PTRDIFF_MAX;
    if (lists.k > 0)
        return true;
    results->neighbours.starts = kith_allocate_zeroed(lists.n_queries + 1, sizeof(int64_t));
    results->lists = kith_allocate_zeroed(lists.n_queries, sizeof(kith_neighbour *));
    return results->neighbours.starts && results->lists;
}

static void note_overflow(kith_results *results, const kith_queued_query *entry,
                          const kith_topk *topk)
{
    size_t i = 0;
    while (!isinf(topk->items[i].distance))
        i++;
    kith_lock(&results->mutex);
    if (!results->overflow.matrix || entry->number < results->overflow.number) {
        results->overflow = *entry;
        results->overflow_row = topk->items[i].row;
    }
    kith_unlock(&results->mutex);
}

static void write_list(const kith_neighbour *items, size_t n, size_t start,
                       kith_neighbours *neighbours)
{
    for (size_t i = 0; i < n; i++) {
        neighbours->rows[start + i] = items[i].row;
        neighbours->distances[start + i] = items[i].distance;
    }
}

static void finish_list(kith_results *results, const kith_queued_query *entry, kith_topk *topk)
{
    kith_topk_finish(topk);
    if (topk->n > 0 && (isinf(topk->items[0].distance) || isinf(topk->items[topk->n - 1].distance)))
        note_overflow(results, entry, topk);
    const double radius = radius_of(results, entry->number);
    while (topk->n > 0 && topk->items[topk->n - 1].distance > radius)
        topk->n--;
}

bool kith_results_deliver(kith_results *results, const kith_queued_query *entry, kith_topk *topk)
{
    const size_t query = entry->number, k = topk->k;
    if (!results->has_later)
        finish_list(results, entry, topk);
    else if (k > 0)
        kith_topk_finish(topk);
    if (k > 0) {
        write_list(topk->items, topk->n, query * k, &results->neighbours);
        for (size_t i = topk->n; i < k; i++)
            write_list(&(kith_neighbour){INFINITY, -1}, 1, query * k + i, &results->neighbours);
        if (topk->n < k && !results->has_later)
            results->has_short_list = true;
        return true;
    }
    results->neighbours.starts[query + 1] = (int64_t)topk->n;
    results->lists[query] = topk->items;
    topk->items = NULL;
    return !topk->out_of_memory;
}

static kith_status join_lists(kith_results *results, kith_error *error)
{
    kith_neighbours *neighbours = &results->neighbours;
    int64_t *starts = neighbours->starts;
    for (size_t query = 0; query < neighbours->n_queries; query++)
        starts[query + 1] += starts[query];
    size_t n_neighbours = (size_t)starts[neighbours->n_queries];
    neighbours->rows = kith_allocate(n_neighbours, sizeof(int64_t));
    neighbours->distances = kith_allocate(n_neighbours, sizeof(double));
    if (!neighbours->rows || !neighbours->distances)
        return kith_fail_memory(error, "for the %zu neighbours within %g", n_neighbours,
                                results->radius);
    for (size_t query = 0; query < neighbours->n_queries; query++)
        write_list(results->lists[query], (size_t)(starts[query + 1] - starts[query]),
                   (size_t)starts[query], neighbours);
    return KITH_OK;
}

static kith_status remove_padding(kith_neighbours *neighbours, kith_error *error)
{
    int64_t *starts = kith_allocate_zeroed(neighbours->n_queries + 1, sizeof *starts);
    if (!starts)
        return kith_fail_memory(error, "for %zu lists of neighbours", neighbours->n_queries);
    for (size_t query = 0, n = 0; query < neighbours->n_queries; query++) {
        size_t end = (query + 1) * neighbours->k;
        for (size_t i = query * neighbours->k; i < end && neighbours->rows[i] >= 0; i++, n++) {
            neighbours->rows[n] = neighbours->rows[i];
            neighbours->distances[n] = neighbours->distances[i];
        }
        starts[query + 1] = (int64_t)n;
    }
    neighbours->starts = starts;
    return KITH_OK;
}

kith_status kith_results_close(kith_results *results, kith_status status, kith_error *error)
{
    if (results->neighbours.k > 0)
        return !status && results->has_short_list && !results->is_padded
                   ? remove_padding(&results->neighbours, error)
                   : status;
    if (status == KITH_OK)
        status = join_lists(results, error);
    for (size_t query = 0; results->lists && query < results->neighbours.n_queries; query++)
        free(results->lists[query]);
    free(results->lists);
    if (status != KITH_OK)
        kith_neighbours_free(&results->neighbours);
    return status;
}

void kith_neighbours_free(kith_neighbours *neighbours)
{
    if (!neighbours)
        return;
    free(neighbours->starts);
    free(neighbours->rows);
    free(neighbours->distances);
    *neighbours = (kith_neighbours){0};
}

static kith_status gather(const kith_neighbours *parts, size_t n_parts, size_t query,
                          kith_topk *topk, kith_error *error)
{
    for (size_t p = 0; p < n_parts; p++) {
        size_t end = kith_neighbours_start(&parts[p], query + 1);
        for (size_t i = kith_neighbours_start(&parts[p], query); i < end; i++) {
            /* Adding 0 clears the sign of -0, whose bits would sort before those of 0. */
            kith_neighbour neighbour = {parts[p].distances[i] + 0.0, parts[p].rows[i]};
            if (isnan(neighbour.distance) || neighbour.row < 0)
                return kith_fail(
                    error, KITH_ERR_ARGUMENT,
                    "part %zu gives query %zu row %" PRId64
                    " at distance %g: a row must be at least 0, and a distance a number",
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

/* Through the same top-k that joins the segments of one index. */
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
    KITH_SCOPED_BLOCK kith_neighbour *items =
        k <= SIZE_MAX / 2 ? kith_allocate(kith_topk_capacity(k), sizeof *items) : NULL;
    if (!items)
        return kith_error_from_status(KITH_ERR_MEMORY, "merge", k, "neighbours", error);

    for (size_t query = 0; query < n_queries; query++) {
        kith_topk topk = kith_topk_nearest(k, items);
        KITH_TRY(gather(parts, n_parts, query, &topk, error));
        write_list(items, k, query * k, &(kith_neighbours){.rows = rows, .distances = distances});
    }
    return KITH_OK;
}
