#include "base/memory.h"
#include "model/ties/neighbourhoods.h"
#include "tasks/validate/grid.h"

kith_status kith_fold_score(const kith_fold *fold, size_t space, kith_accumulator *totals,
                            kith_error *error)
{
    kith_grid_search *search = totals->search;
    kith_run run = kith_job_nested(&search->job);
    /* One index serves every k, so an approximate one is built with its own defaults. */
    kith_parameters parameters = kith_grid_parameters(search, space, 0);
    parameters.k = 0;
    parameters.recall = 0;
    parameters.seed = 0;
    parameters.reject = 0;
    kith_rows training = kith_rows_view(fold->training);
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_model_derive(fold->parent, &training, &model, error));
    KITH_TRY(kith_model_fit_transforms(model, &parameters, fold->sample, &run, error));
    KITH_TRY(kith_model_build_index(model, fold->parent->memory_bytes, &run, error));

    KITH_SCOPED_QUERIES queries = {0};
    kith_rows left_out = kith_rows_view(fold->queries);
    left_out.are_left_out = fold->queries != fold->training;
    KITH_TRY(kith_queries_open(model, &left_out, &run, &queries, error));
    /* Weighing the rows picks the classes that a balanced decision does. */
    const kith_targets *targets = &model->rows.targets;
    const size_t n_rows = model->rows.matrix.n_rows;
    KITH_SCOPED_BLOCK double *row_weights = NULL;
    if (parameters.balanced) {
        if (!(row_weights = kith_allocate(n_rows, sizeof *row_weights)))
            return kith_fail_memory(error, "to weigh %zu rows", n_rows);
        KITH_TRY(
            kith_balance_classes(targets->classes, n_rows, targets->n_classes, row_weights, error));
    }
    KITH_SCOPED_NEIGHBOURHOODS voters =
        kith_queries_neighbourhoods(&queries, kith_grid_largest_k(search), true, &search->job);
    voters.search.filter = fold->filter;
    kith_status status = KITH_OK;
    while (kith_neighbourhoods_next(&voters, &status, error)) {
        kith_targets truth = kith_targets_from(fold->queries->targets, voters.first);
        KITH_TRY(kith_accumulator_add(totals, voters.items, voters.n_items, targets, row_weights,
                                      &truth, error));
    }
    return status;
}
