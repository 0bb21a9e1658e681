#include "tasks/validate/fold.h"

#include "model/vote.h"

static kith_status fit_space(const kith_fold *fold, kith_parameters parameters, const kith_run *run,
                             kith_model **model, kith_error *error)
{
    /* One index serves every k, so an approximate one is built with LSH's own defaults. */
    parameters.k = 0;
    parameters.recall = 0;
    parameters.seed = 0;
    kith_rows training = kith_rows_view(fold->training);
    kith_status status = kith_model_derive(fold->parent, &training, model, error);
    if (!status)
        status = kith_model_fit_transforms(*model, &parameters, fold->sample, run, error);
    return status ? status : kith_model_build_index(*model, 0, run, error);
}

static kith_status search_and_vote(const kith_fold *fold, const kith_queries *queries,
                                   kith_accumulator *totals, kith_error *error)
{
    const kith_model *model = queries->model;
    size_t depth = kith_vote_depth(kith_grid_largest_k(totals->search), KITH_WEIGHTS_LINEAR,
                                   model->rows.matrix.n_rows - fold->most_excluded);
    kith_batches batches = kith_queries_search(queries, depth, &totals->search->job);
    batches.filter = fold->filter;
    kith_status status = KITH_OK;
    while (!status && kith_queries_next(queries, &batches, &status, error)) {
        kith_targets truth = kith_targets_from(&fold->queries->targets, batches.first);
        status = kith_accumulator_add(totals, &batches.lists, &model->rows.targets,
                                      model->vote.row_weights, &truth, error);
    }
    kith_batches_close(&batches);
    return status;
}

kith_status kith_fold_score(const kith_fold *fold, size_t space, kith_accumulator *totals,
                            kith_error *error)
{
    kith_run run = kith_job_nested(&totals->search->job);
    kith_model *model = NULL;
    kith_queries queries = {0};
    kith_status status =
        fit_space(fold, kith_grid_parameters(totals->search, space, 0), &run, &model, error);
    if (!status)
        status = kith_queries_open(model, fold->queries, &run, &queries, error);
    if (!status)
        status = search_and_vote(fold, &queries, totals, error);
    kith_queries_close(&queries);
    kith_model_free(model);
    return status;
}
