#include "model/model.h"
#include "model/vote.h"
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
    kith_rows training = kith_rows_view(fold->training);
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_model_derive(fold->parent, &training, &model, error));
    KITH_TRY(kith_model_fit_transforms(model, &parameters, fold->sample, &run, error));
    KITH_TRY(kith_model_build_index(model, 0, &run, error));

    KITH_SCOPED_QUERIES queries = {0};
    KITH_TRY(kith_queries_open(model, fold->queries, &run, &queries, error));
    size_t depth = kith_vote_depth(kith_grid_largest_k(search), KITH_WEIGHTS_LINEAR,
                                   model->rows.matrix.n_rows - fold->most_excluded);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = kith_queries_search(&queries, depth, &search->job);
    batches.filter = fold->filter;
    kith_status status = KITH_OK;
    while (kith_queries_next(&queries, &batches, &status, error)) {
        kith_targets truth = kith_targets_from(fold->queries->targets, batches.first);
        KITH_TRY(kith_accumulator_add(totals, &batches.lists, &model->rows.targets,
                                      model->vote.row_weights, &truth, error));
    }
    return status;
}
