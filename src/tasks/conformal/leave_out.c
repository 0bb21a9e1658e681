#include "tasks/conformal/leave_out.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"

enum {
    BATCH_NEIGHBOURS = 1 << 22,
    /* A row with more copies says little about new rows, and looking past them is slow. */
    MAX_COPIES = 256,
};

static bool is_barred(const size_t *groups, kith_apart apart, size_t query, size_t row,
                      double distance)
{
    size_t own = apart.own[query];
    return row == own || (groups && groups[row] == groups[own]) ||
           (apart.without_copies && distance == 0);
}

/* Appends to `lists`, from query `first` on, the first k entries that are not barred. `found` may
 * be `lists` itself. Returns whether a wider search would have given some query more. */
static bool keep(const kith_neighbours *found, const size_t *groups, kith_apart apart, size_t k,
                 size_t first, kith_neighbours *lists)
{
    bool is_short = false;
    size_t n_kept = (size_t)lists->starts[first], from = 0;
    for (size_t i = 0; i < found->n_queries; i++) {
        size_t start = n_kept, end = kith_neighbours_start(found, i + 1);
        bool is_hopeless = k && apart.without_copies && end - from > MAX_COPIES &&
                           found->distances[from + MAX_COPIES] == 0;
        for (; from < end && !is_hopeless && (!k || n_kept - start < k); from++)
            if (!is_barred(groups, apart, first + i, (size_t)found->rows[from],
                           found->distances[from])) {
                lists->rows[n_kept] = found->rows[from];
                lists->distances[n_kept++] = found->distances[from];
            }
        is_short |= !is_hopeless && n_kept - start < k;
        lists->starts[first + i + 1] = (int64_t)n_kept;
        from = end;
    }
    return is_short;
}

static kith_status allocate(size_t n_queries, size_t k, kith_neighbours *lists, kith_error *error)
{
    size_t n_entries = kith_product(n_queries, k);
    *lists = (kith_neighbours){n_queries, k, NULL, kith_allocate(n_entries, sizeof(int64_t)),
                               kith_allocate(n_entries, sizeof(double))};
    if (lists->rows && lists->distances)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu neighbours of %zu queries", k,
                     n_queries);
}

static kith_status search(const kith_predictor *predictor, const kith_matrix *queries, size_t k,
                          kith_neighbours *lists, kith_error *error)
{
    kith_search_options options = {.run = predictor->run};
    if (k == 0)
        return kith_index_search_radius(predictor->index, queries, predictor->vote.radius, &options,
                                        lists, error);
    kith_status status = allocate(queries->n_rows, k, lists, error);
    return status ? status
                  : kith_index_search(predictor->index, queries, k, &options, lists->rows,
                                      lists->distances, error);
}

/* Nobody knows how many barred rows come first, so the search widens until it has seen enough. */
static kith_status search_past(const kith_predictor *predictor, const kith_matrix *queries,
                               size_t k, size_t n_rows, kith_apart apart, kith_neighbours *lists,
                               kith_error *error)
{
    kith_status status = allocate(queries->n_rows, k, lists, error);
    if (!status && !(lists->starts = kith_allocate_zeroed(queries->n_rows + 1, sizeof(int64_t))))
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu lists", queries->n_rows);
    size_t width = predictor->groups || apart.without_copies ? 2 * k : k + 1;
    for (size_t first = 0; !status && first < queries->n_rows;) {
        width = kith_min(width, n_rows);
        size_t n = kith_min(kith_divide_up(BATCH_NEIGHBOURS, width), queries->n_rows - first);
        kith_matrix batch = kith_matrix_slice(queries, first, n);
        kith_neighbours found = {0};
        status = search(predictor, &batch, width, &found, error);
        if (!status && keep(&found, predictor->groups, apart, k, first, lists) && width < n_rows)
            width *= 4;
        else
            first += n;
        kith_neighbours_free(&found);
    }
    return status;
}

kith_status kith_search_apart(const kith_predictor *predictor, const kith_matrix *queries, size_t k,
                              kith_apart apart, kith_neighbours *lists, kith_error *error)
{
    *lists = (kith_neighbours){0};
    kith_index_info index = kith_index_describe(predictor->index);
    size_t n_rows = index.n_rows - index.n_removed;
    k = kith_min(k, n_rows);
    kith_status status = k && apart.own
                             ? search_past(predictor, queries, k, n_rows, apart, lists, error)
                             : search(predictor, queries, k, lists, error);
    if (!status && !k && apart.own)
        keep(lists, predictor->groups, apart, 0, 0, lists);
    if (status)
        kith_neighbours_free(lists);
    return status;
}
