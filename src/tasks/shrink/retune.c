/* Choosing k for rows that were pruned.
 *
 * They cannot judge each other: edited rows are too easy, condensed ones too hard, and centres are
 * no real rows. So a sample of all rows asks them, each with its own part taken out. A row that was
 * kept is no neighbour of itself. A centre of m rows, without the one that asks, is m / (m - 1)
 * times as far from it. */
#include "base/memory.h"
#include "tasks/shrink/reduce.h"
#include "tasks/validate/fold.h"

#include <math.h>

enum { MAX_QUERIES = 4000, SPARE_NEIGHBOURS = 2 /* a row's own, and the edge of linear weights */ };

/* Each row that is left stands for several, so a large k is of no use. */
static const size_t ks[] = {1, 2, 3, 4, 5, 7, 9, 11, 15, 19, 23, 31};
enum { N_KS = sizeof ks / sizeof *ks };

static const kith_weighting weightings[] = {KITH_WEIGHTS_DISTANCE, KITH_WEIGHTS_LINEAR};
enum { N_WEIGHTINGS = sizeof weightings / sizeof *weightings };

typedef struct {
    const kith_reduction *reduction;
    size_t *query_rows, *n_members;
    kith_sample queries;
    kith_neighbours lists;
} poll;

static kith_status search(poll *self, const kith_space *space, kith_error *error)
{
    const kith_run *run = &self->reduction->applied.run;
    kith_index *index;
    kith_status status = kith_index_create(
        &self->reduction->left.matrix,
        &(kith_index_options){*space, .borrow = true, .run.n_threads = run->n_threads}, &index,
        error);
    if (status)
        return status;
    status = kith_index_search(index, &self->queries.examples.rows, self->lists.k,
                               &(kith_search_options){.run = *run}, self->lists.rows,
                               self->lists.distances, error);
    kith_index_free(index);
    return status;
}

/* Moves the query's own row back to where it would be without the query. */
static void set_back(const poll *self, size_t query)
{
    const size_t k = self->lists.k, own = self->reduction->owners[self->query_rows[query]];
    int64_t *rows = self->lists.rows + query * k;
    double *distances = self->lists.distances + query * k;
    size_t i = 0;
    while (i < k && (size_t)rows[i] != own)
        i++;
    if (i == k)
        return;
    double m = (double)self->n_members[own], stretch = m > 1 ? m / (m - 1) : 0;
    /* Cosine distance goes with the square of a small angle. */
    stretch *= self->reduction->applied.metric == KITH_COSINE ? stretch : 1;
    double distance = m > 1 ? distances[i] * stretch : INFINITY;
    for (; i + 1 < k && distances[i + 1] < distance; i++) {
        rows[i] = rows[i + 1];
        distances[i] = distances[i + 1];
    }
    rows[i] = (int64_t)own;
    distances[i] = distance;
}

/* The last of each list goes, since a row that was set back may belong beyond it. */
static void leave_out(poll *self)
{
    const kith_reduction *reduction = self->reduction;
    kith_neighbours *lists = &self->lists;
    for (size_t row = 0; row < reduction->all.matrix.n_rows; row++)
        if (reduction->owners[row] != SIZE_MAX)
            self->n_members[reduction->owners[row]]++;
    for (size_t query = 0, to = 0; query < lists->n_queries; query++) {
        set_back(self, query);
        for (size_t from = query * lists->k; from + 1 < (query + 1) * lists->k; from++, to++) {
            lists->rows[to] = lists->rows[from];
            lists->distances[to] = lists->distances[from];
        }
    }
    lists->k--;
}

static kith_status pick(const poll *self, kith_model_options *applied, kith_error *error)
{
    bool is_open = applied->choose & KITH_CHOOSE_WEIGHTING;
    kith_tune_options options = {
        .grid = {ks, 1, is_open ? weightings : &applied->weighting, is_open ? N_WEIGHTINGS : 1},
        .ties = applied->ties,
        .balanced = applied->balanced,
        .run.n_threads = applied->run.n_threads};
    kith_grid *grid = &options.grid;
    while (grid->n_ks < N_KS && ks[grid->n_ks] < self->lists.k)
        grid->n_ks++;
    kith_examples left = kith_subset_examples(&self->reduction->left);
    kith_scores scores[N_WEIGHTINGS * N_KS];
    kith_status status =
        kith_tune_neighbours(&self->lists, &left.targets, left.rows.n_rows,
                             &self->queries.examples.targets, &options, scores, error);
    if (status)
        return status;
    size_t best = 0;
    for (size_t i = 1; i < grid->n_weightings * grid->n_ks; i++)
        best = scores[i].brier < scores[best].brier ? i : best;
    applied->k = ks[best % grid->n_ks];
    applied->weighting = grid->weightings[best / grid->n_ks];
    return KITH_OK;
}

static kith_status take_poll(poll *self, const kith_space *space, kith_model_options *applied,
                             kith_error *error)
{
    kith_examples all = kith_subset_examples(&self->reduction->all);
    size_t n_queries = self->lists.n_queries;
    kith_draw_rows(all.rows.n_rows, n_queries, applied->seed, self->query_rows);
    kith_status status = kith_sample_take(&all, self->query_rows, n_queries, &self->queries, error);
    if (!status)
        status = search(self, space, error);
    if (status)
        return status;
    leave_out(self);
    return pick(self, applied, error);
}

kith_status kith_reduction_rechoose(kith_reduction *reduction, const kith_space *space,
                                    kith_error *error)
{
    const size_t n_left = reduction->left.matrix.n_rows;
    const size_t n_queries = kith_min(reduction->all.matrix.n_rows, MAX_QUERIES);
    const size_t depth = kith_min(ks[N_KS - 1] + SPARE_NEIGHBOURS, n_left);
    poll self = {reduction, kith_allocate(n_queries, sizeof(size_t)),
                 kith_allocate_zeroed(n_left, sizeof(size_t)),
                 .lists = {n_queries, depth, NULL,
                           kith_allocate(n_queries * depth, sizeof(int64_t)),
                           kith_allocate(n_queries * depth, sizeof(double))}};
    kith_status status = KITH_OK;
    reduction->applied.k = 1;
    if (!self.query_rows || !self.n_members || !self.lists.rows || !self.lists.distances)
        status = kith_dataset_no_memory(reduction->all.dataset, error);
    else if (n_left > 1)
        status = take_poll(&self, space, &reduction->applied, error);
    reduction->applied.choose = 0;
    kith_neighbours_free(&self.lists);
    kith_sample_free(&self.queries);
    free(self.query_rows);
    free(self.n_members);
    return status;
}
