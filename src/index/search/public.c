/* The public searches: they check a caller's request, and speak of rows by their numbers. */
#include "base/scope.h"
#include "index/index.h"

#include <inttypes.h>

typedef struct {
    kith_search_request request;
    size_t n_candidates; /* the rows that every query can have as neighbours */
    kith_arena memory;
} checked_search;

static void close_search(checked_search *self)
{
    kith_arena_release(&self->memory);
}

static kith_status find_excluded(const kith_index *index, const int64_t *numbers, size_t n,
                                 checked_search *self, kith_error *error)
{
    int64_t *rows = kith_arena_take(&self->memory, n, sizeof *rows);
    if (!rows)
        return kith_error_from_status(KITH_ERR_MEMORY, "search for", n, "queries", error);
    const size_t n_numbers = index->n_rows + index->n_erased;
    bool excludes_one = false;
    for (size_t i = 0; i < n; i++) {
        if (numbers[i] < -1 || numbers[i] >= (int64_t)n_numbers)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "query %zu excludes row %" PRId64 ", but rows go from 0 to %zu", i,
                             numbers[i], n_numbers - 1);
        rows[i] = kith_index_find(index, numbers[i]);
        excludes_one |= rows[i] >= 0 && !kith_index_is_removed(index, (size_t)rows[i]);
    }
    self->request.filter.excluded = rows;
    self->n_candidates -= excludes_one;
    return KITH_OK;
}

static kith_status open_search(const kith_index *index, const kith_matrix *queries,
                               const kith_search_options *options, checked_search *self,
                               kith_error *error)
{
    options = options ? options : &(const kith_search_options){0};
    self->request =
        (kith_search_request){.queries = queries, .run = options->run, .stats = options->stats};
    self->n_candidates = index->n_rows - index->n_removed;
    if (queries && options->excluded)
        return find_excluded(index, options->excluded, queries->n_rows, self, error);
    self->n_candidates -= !queries && self->n_candidates > 0;
    return KITH_OK;
}

static kith_status search_by_number(const kith_index *index, const kith_search_request *request,
                                    kith_neighbours *lists, kith_error *error)
{
    KITH_TRY(kith_search(index, request, lists, error));
    for (size_t i = 0; index->n_erased && i < kith_neighbours_start(lists, lists->n_queries); i++)
        lists->rows[i] = kith_index_number(index, lists->rows[i]);
    return KITH_OK;
}

kith_status kith_index_search(const kith_index *index, const kith_matrix *queries, size_t k,
                              const kith_search_options *options, int64_t *rows, double *distances,
                              kith_error *error)
{
    KITH_SCOPED(close_search) checked_search self = {0};
    KITH_TRY(open_search(index, queries, options, &self, error));
    if (self.n_candidates == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but no row is left to be a neighbour",
                         k);
    if (k == 0 || k > self.n_candidates) {
        bool are_others = self.n_candidates < index->n_rows - index->n_removed;
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but the data has %zu %srows: choose k from 1 to %zu", k,
                         self.n_candidates, are_others ? "other " : "", self.n_candidates);
    }
    if (kith_index_count_queries(index, queries) > 0 && (!rows || !distances))
        return kith_fail(error, KITH_ERR_ARGUMENT, "the array for rows or distances is NULL");
    kith_neighbours lists = {.k = k, .rows = rows, .distances = distances};
    return search_by_number(index, &self.request, &lists, error);
}

kith_status kith_index_search_radius_capped(const kith_index *index, const kith_matrix *queries,
                                            double radius, size_t most_neighbours,
                                            const kith_search_options *options,
                                            kith_neighbours *neighbours, kith_error *error)
{
    *neighbours = (kith_neighbours){0};
    KITH_SCOPED(close_search) checked_search self = {0};
    KITH_TRY(open_search(index, queries, options, &self, error));
    self.request.radius = radius;
    self.request.most_neighbours = most_neighbours;
    return search_by_number(index, &self.request, neighbours, error);
}

kith_status kith_index_search_radius(const kith_index *index, const kith_matrix *queries,
                                     double radius, const kith_search_options *options,
                                     kith_neighbours *neighbours, kith_error *error)
{
    return kith_index_search_radius_capped(index, queries, radius, 0, options, neighbours, error);
}
