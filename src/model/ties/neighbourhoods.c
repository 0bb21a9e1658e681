/* A search for k + 1 rows shows whether a tie runs past the k-th. Only those queries are searched
 * again, each within its own k-th distance. No engine can rule out a tied row, so the first search
 * has met all that the second lists. */
#include "model/ties/neighbourhoods.h"

#include "base/memory.h"

enum { MIN_QUERIES = 16, MAX_QUERIES = 4096, MAX_TALLIES = 1 << 20 };

kith_neighbourhoods kith_queries_neighbourhoods(const kith_queries *queries, size_t k,
                                                bool with_edge, kith_job *job)
{
    kith_index_info index = kith_index_describe(queries->model->index);
    with_edge |= kith_model_shares_ties(queries->model);
    size_t depth = k + (with_edge && k > 0 && k < index.n_rows - index.n_removed);
    return (kith_neighbourhoods){queries, k, .search = kith_queries_search(queries, depth, job)};
}

void kith_neighbourhoods_close(kith_neighbourhoods *self)
{
    kith_batches_close(&self->search);
    kith_tallies_release(&self->tallies);
    kith_arena_release(&self->scratch);
    kith_arena_release(&self->memory);
}

/* `within` lists rows, or else distinct points, up to the distance of the tie. */
static void tally_tie(kith_neighbourhoods *self, size_t query, kith_neighbours within,
                      double distance)
{
    const kith_model *model = self->queries->model;
    const kith_admission admission = {&model->rows.targets, &self->search.filter, query,
                                      self->search.are_own ? (int64_t)query : -1};
    kith_tallies *tallies = &self->tallies;
    tallies->first = tallies->n_items;
    for (size_t i = 0; i < within.k; i++) {
        size_t found = (size_t)within.rows[i];
        if (within.distances[i] < distance)
            continue;
        if (model->distinct.index)
            kith_distinct_tally(&model->distinct, &self->order, found, &admission, tallies);
        else if (kith_admits(&admission, found))
            kith_tallies_add(tallies, admission.targets,
                             kith_tally_of_row(admission.targets, found));
    }
    self->items[query - self->first].n_tallies = tallies->n_items - tallies->first;
}

static kith_status tally_ties(kith_neighbourhoods *self, const size_t *tied, const double *radii,
                              size_t n_tied, kith_error *error)
{
    const kith_model *model = self->queries->model;
    const kith_distinct *distinct = &model->distinct;
    kith_matrix points;
    /* A distinct point stands for many rows, which pass or fail one by one. */
    const kith_row_filter filter =
        distinct->index ? (kith_row_filter){0}
                        : kith_row_filter_gather(self->search.filter, tied, n_tied, &self->scratch);
    if (!kith_matrix_gather(&self->queries->points, tied, n_tied, &points, &self->scratch) ||
        (distinct->index && !self->order.rows &&
         !kith_distinct_order(distinct, &model->rows.targets, &self->search.filter, &self->memory,
                              &self->order)))
        return kith_fail_memory(error, "for the ties of %zu queries", n_tied);
    kith_run run = kith_job_nested(self->search.job);
    kith_job job;
    kith_job_start(&job, &run, n_tied);
    KITH_SCOPED(kith_batches_close)
    kith_batches within = {.index = distinct->index ? distinct->index : model->index,
                           .queries = &points,
                           .radii = radii,
                           .filter = filter,
                           .memory_bytes = model->memory_bytes,
                           .job = &job};
    self->tallies.n_items = 0;
    kith_status status = KITH_OK;
    while (kith_batches_next(&within, &status, error))
        for (size_t i = 0, at = within.first; i < within.lists.n_queries; i++, at++)
            tally_tie(self, tied[at], kith_neighbours_of(&within.lists, i), radii[at]);
    KITH_TRY(status);
    if (self->tallies.failed)
        return kith_fail_memory(error, "for the ties of %zu queries", n_tied);

    const kith_tally *next = self->tallies.items;
    for (size_t i = 0; i < n_tied; i++) {
        kith_neighbourhood *near = &self->items[tied[i] - self->first];
        near->tallies = next;
        next += near->n_tallies;
    }
    return KITH_OK;
}

static kith_status advance(kith_neighbourhoods *self, kith_error *error)
{
    const kith_model *model = self->queries->model;
    const kith_batches *search = &self->search;
    size_t most = kith_max(MAX_TALLIES / kith_max(model->rows.targets.n_classes, 1), MIN_QUERIES);
    size_t n = kith_min(kith_min(most, MAX_QUERIES), search->first + search->n - self->first);
    self->scratch.n_taken = 0;
    self->items = kith_arena_take(&self->scratch, n, sizeof *self->items);
    size_t *tied = kith_arena_take(&self->scratch, n, sizeof *tied), n_tied = 0;
    double *radii = kith_arena_take(&self->scratch, n, sizeof *radii);
    if (self->scratch.failed)
        return kith_fail_memory(error, "for the voters of %zu queries", n);
    self->n_items = n;
    for (size_t i = 0; i < n; i++) {
        kith_neighbourhood *near = &self->items[i];
        *near = kith_neighbourhood_of(&search->lists, self->first + i - search->first);
        near->shares_ties = kith_model_shares_ties(model);
        if (kith_has_tie(near, self->k)) {
            tied[n_tied] = self->first + i;
            radii[n_tied++] = near->distances[self->k];
        }
    }
    return n_tied ? tally_ties(self, tied, radii, n_tied, error) : KITH_OK;
}

bool kith_neighbourhoods_next(kith_neighbourhoods *self, kith_status *status, kith_error *error)
{
    self->first += self->n_items;
    self->n_items = 0;
    if (self->first == self->search.first + self->search.n &&
        !kith_queries_next(self->queries, &self->search, status, error))
        return false;
    *status = advance(self, error);
    return !*status;
}
