/* Scoring the votes of a grid on lists that the caller has found. */
#include <float.h>

#include "base/memory.h"
#include "model/vote.h"
#include "tasks/tasks.h"
#include "tasks/validate/grid.h"

static kith_status check_lists(const kith_neighbours *lists, const kith_targets *targets,
                               size_t n_rows, const kith_targets *truth, kith_error *error)
{
    if (lists->starts || lists->n_queries == 0 || lists->k == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "tuning needs lists of k neighbours each");
    if (!targets->classes != !truth->classes ||
        (truth->classes && targets->n_classes != truth->n_classes))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the queries' targets are of another kind than the rows'");
    for (size_t i = 0; i < lists->n_queries * lists->k; i++) {
        double nearer = i % lists->k ? lists->distances[i - 1] : -DBL_MAX;
        if ((uint64_t)lists->rows[i] >= n_rows ||
            !(lists->distances[i] >= nearer && lists->distances[i] <= DBL_MAX))
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "query %zu must list rows below %zu, at finite distances that ascend",
                             i / lists->k, n_rows);
    }
    KITH_TRY(kith_targets_check(targets, n_rows, error));
    return kith_targets_check(truth, lists->n_queries, error);
}

kith_status kith_tune_neighbours(const kith_neighbours *neighbours, const kith_targets *targets,
                                 size_t n_rows, const kith_targets *truth,
                                 const kith_tune_options *options, kith_scores *scores,
                                 kith_error *error)
{
    if (!options)
        return kith_fail(error, KITH_ERR_ARGUMENT, "tuning needs a grid");
    const kith_grid *grid = &options->grid;
    KITH_TRY(check_lists(neighbours, targets, n_rows, truth, error));
    KITH_SCOPED(kith_grid_search_end) kith_grid_search search = {0};
    KITH_TRY(kith_grid_search_start(options, neighbours->k, &search, error));
    if (search.n_weightings != grid->n_weightings || search.n_ks != grid->n_ks ||
        memcmp(search.ks, grid->ks, search.n_ks * sizeof *search.ks) != 0)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the grid must list distinct weightings, and values of k that ascend");
    KITH_SCOPED_BLOCK double *row_weights = NULL;
    if (search.shared.balanced && targets->classes) {
        if (!(row_weights = kith_allocate(n_rows, sizeof *row_weights)))
            return kith_fail_memory(error, "to weigh %zu rows", n_rows);
        KITH_TRY(
            kith_balance_classes(targets->classes, n_rows, targets->n_classes, row_weights, error));
    }
    KITH_SCOPED(kith_accumulator_free) kith_accumulator totals = {0};
    KITH_TRY(kith_accumulator_create(&search, targets, n_rows, truth, neighbours->n_queries,
                                     &totals, error));
    KITH_SCOPED_BLOCK kith_neighbourhood *voters =
        kith_allocate(neighbours->n_queries, sizeof *voters);
    if (!voters)
        return kith_fail_memory(error, "for the voters of %zu queries", neighbours->n_queries);
    for (size_t query = 0; query < neighbours->n_queries; query++)
        voters[query] = kith_neighbourhood_of(neighbours, query);
    KITH_TRY(kith_accumulator_add(&totals, voters, neighbours->n_queries, targets, row_weights,
                                  truth, error));
    for (size_t vote = 0; vote < search.n_votes; vote++)
        scores[vote] = kith_accumulator_scores(&totals, vote);
    return KITH_OK;
}
