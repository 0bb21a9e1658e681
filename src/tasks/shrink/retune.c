/* Tuning k for rows that were pruned.
 *
 * Leave-one-out among them would mislead: edited rows are too easy, condensed ones too hard, and
 * centres are no real rows. So the queries are a sample of all rows, each with its own part left
 * out. A row that was kept is no neighbour of itself. A centre of m rows, without the query, is
 * m / (m - 1) times as far from it. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "index/metric.h"
#include "tasks/shrink/shrink.h"
#include "tasks/tasks.h"
#include "tasks/validate/grid.h"

enum {
    MAX_QUERIES = 4000,
    MAX_K = 31,           /* each row that is left stands for several, so more are of no use */
    SPARE_NEIGHBOURS = 2, /* a query's own row, and the one at which linear weights end */
};

/* Moves the query's own row, which has m members, to where it would be without the query. */
static void move_back(kith_neighbours list, size_t own, double m, kith_metric metric)
{
    size_t i = 0;
    while (i < list.k && (size_t)list.rows[i] != own)
        i++;
    if (i == list.k)
        return;
    double stretch = m > 1 ? m / (m - 1) : 0;
    /* Cosine distance goes with the square of a small angle. */
    stretch *= kith_metric_traits(metric)->is_squared ? stretch : 1;
    double distance = m > 1 ? list.distances[i] * stretch : INFINITY;
    for (; i + 1 < list.k && list.distances[i + 1] < distance; i++) {
        list.rows[i] = list.rows[i + 1];
        list.distances[i] = list.distances[i + 1];
    }
    list.rows[i] = (int64_t)own;
    list.distances[i] = distance;
}

/* The last of each list goes, since a row that was moved back may belong beyond it. `n_members`
 * starts zeroed. */
static void leave_out(const kith_pruned_rows *rows, const size_t *query_rows, size_t *n_members,
                      kith_neighbours *lists)
{
    for (size_t row = 0; row < rows->all.matrix.n_rows; row++)
        if (rows->owners[row] != SIZE_MAX)
            n_members[rows->owners[row]]++;
    for (size_t query = 0, to = 0; query < lists->n_queries; query++) {
        kith_neighbours list = kith_neighbours_of(lists, query);
        size_t own = rows->owners[query_rows[query]];
        if (own != SIZE_MAX)
            move_back(list, own, (double)n_members[own], rows->space.metric);
        for (size_t i = 0; i + 1 < list.k; i++, to++) {
            lists->rows[to] = list.rows[i];
            lists->distances[to] = list.distances[i];
        }
    }
    lists->k--;
}

static kith_status pick(const kith_neighbours *lists, const kith_rows *left,
                        const kith_targets *truth, bool with_weighting, kith_parameters *parameters,
                        const kith_run *run, kith_error *error)
{
    kith_tune_options options = {
        .grid = {.ks = kith_default_ks,
                 .n_ks = 1,
                 .weightings = with_weighting ? kith_tuned_weightings(parameters->metric)
                                              : &parameters->weighting,
                 .n_weightings = with_weighting ? KITH_N_TUNED_WEIGHTINGS : 1},
        .parameters = *parameters,
        .run.n_threads = run->n_threads};
    kith_grid *grid = &options.grid;
    while (grid->n_ks < KITH_N_DEFAULT_KS && grid->ks[grid->n_ks] < lists->k)
        grid->n_ks++;
    kith_scores scores[KITH_N_TUNED_WEIGHTINGS * KITH_N_DEFAULT_KS];
    KITH_TRY(kith_tune_neighbours(lists, &left->targets, left->matrix.n_rows, truth, &options,
                                  scores, error));
    size_t best = 0;
    for (size_t i = 1; i < grid->n_weightings * grid->n_ks; i++)
        best = scores[i].brier < scores[best].brier ? i : best;
    parameters->k = grid->ks[best % grid->n_ks];
    parameters->weighting = grid->weightings[best / grid->n_ks];
    return KITH_OK;
}

kith_status kith_retune(const kith_pruned_rows *rows, bool with_weighting,
                        kith_parameters *parameters, const kith_run *run, kith_error *error)
{
    const size_t n_rows = rows->all.matrix.n_rows, n_left = rows->left.matrix.n_rows;
    parameters->k = 1;
    parameters->smoothing = 0; /* it was tuned for the full model's vote */
    if (n_left == 1)
        return KITH_OK;

    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_neighbours lists = {.n_queries = kith_min(n_rows, MAX_QUERIES),
                             .k = kith_min(MAX_K + SPARE_NEIGHBOURS, n_left)};
    lists.rows = kith_arena_take(&scratch, lists.n_queries * lists.k, sizeof *lists.rows);
    lists.distances = kith_arena_take(&scratch, lists.n_queries * lists.k, sizeof *lists.distances);
    size_t *query_rows = kith_arena_take(&scratch, lists.n_queries, sizeof *query_rows);
    size_t *n_members = kith_arena_zeroed(&scratch, n_left, sizeof *n_members);
    if (scratch.failed)
        return kith_fail_memory(error, "to tune k");
    kith_draw_rows(n_rows, lists.n_queries, parameters->seed, query_rows);
    KITH_SCOPED_ROWS queries = {0};
    KITH_TRY(kith_rows_take(&rows->all, query_rows, lists.n_queries, &queries, error));
    KITH_TRY(kith_search_once(&rows->left.matrix, (kith_index_options){rows->space, .run = *run},
                              &queries.matrix, &lists, error));
    leave_out(rows, query_rows, n_members, &lists);
    return pick(&lists, &rows->left, &queries.targets, with_weighting, parameters, run, error);
}
