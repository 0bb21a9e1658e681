/* The public searches: they check a caller's request, and speak of rows by their numbers. */
#include "base/scope.h"
#include "index/index.h"

#include <inttypes.h>

typedef struct {
    kith_search_request request;
    size_t n_candidates; /* the largest k; any other shortfall is padded */
    kith_arena memory;
} checked_search;

static void close_search(checked_search *self)
{
    kith_arena_release(&self->memory);
}

static kith_status find_excluded(const kith_index *index, const kith_search_options *options,
                                 size_t n_queries, checked_search *self, kith_error *error)
{
    const int64_t *numbers = options->excluded, *starts = options->excluded_starts;
    for (size_t query = 0; starts && query < n_queries; query++)
        if (starts[query] < 0 || starts[query + 1] < starts[query])
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "the rows that query %zu excludes end before they start", query);
    const size_t n = starts && n_queries ? (size_t)starts[n_queries] : n_queries;
    int64_t *rows = kith_arena_take(&self->memory, n, sizeof *rows);
    if (!rows)
        return kith_error_from_status(KITH_ERR_MEMORY, "exclude", n, "rows", error);
    const size_t n_numbers = index->n_rows + index->n_erased;
    bool excludes_one = false;
    for (size_t query = 0; query < n_queries; query++) {
        const size_t end = starts ? (size_t)starts[query + 1] : query + 1;
        for (size_t i = starts ? (size_t)starts[query] : query; i < end; i++) {
            if (numbers[i] < -1 || numbers[i] >= (int64_t)n_numbers)
                return kith_fail(error, KITH_ERR_ARGUMENT,
                                 "query %zu excludes row %" PRId64 ", but rows go from 0 to %zu",
                                 query, numbers[i], n_numbers - 1);
            rows[i] = kith_index_find(index, numbers[i]);
            excludes_one |= rows[i] >= 0 && !kith_index_is_removed(index, (size_t)rows[i]);
        }
    }
    self->request.filter.excluded = rows;
    self->request.filter.excluded_starts = starts;
    self->n_candidates -= excludes_one && !starts && self->request.queries;
    return KITH_OK;
}

static kith_status find_allowed(const kith_index *index, const uint64_t *by_number,
                                checked_search *self, kith_error *error)
{
    self->request.filter.allowed = by_number;
    if (!by_number || index->n_erased == 0)
        return KITH_OK;
    uint64_t *by_row = kith_arena_zeroed(&self->memory, index->n_rows / 64 + 1, sizeof *by_row);
    if (!by_row)
        return kith_error_from_status(KITH_ERR_MEMORY, "filter", index->n_rows, "rows", error);
    for (size_t row = 0; row < index->n_rows; row++)
        by_row[row / 64] |=
            (uint64_t)kith_bit_is_set(by_number, (size_t)kith_index_number(index, (int64_t)row))
            << row % 64;
    self->request.filter.allowed = by_row;
    return KITH_OK;
}

static kith_status open_search(const kith_index *index, const kith_matrix *queries,
                               const kith_search_options *options, checked_search *self,
                               kith_error *error)
{
    options = options ? options : &(const kith_search_options){0};
    self->request = (kith_search_request){
        .queries = queries, .is_padded = true, .run = options->run, .stats = options->stats};
    self->n_candidates = index->n_rows - index->n_removed;
    self->n_candidates -= !queries && self->n_candidates > 0;
    if (options->excluded)
        KITH_TRY(
            find_excluded(index, options, kith_index_count_queries(index, queries), self, error));
    return find_allowed(index, options->allowed, self, error);
}

static kith_status search_by_number(const kith_index *index, const kith_search_request *request,
                                    kith_neighbours *lists, kith_error *error)
{
    KITH_TRY(kith_search(index, request, lists, error));
    for (size_t i = 0; index->n_erased && i < kith_neighbours_start(lists, lists->n_queries); i++)
        if (lists->rows[i] >= 0)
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
