/* Fitting a model: tune what is open (validate/), then fit the transforms and the index (model/).
 */
#include "base/memory.h"
#include "tasks/tasks.h"

enum { DEFAULT_SEARCH_K = 5 };

static kith_status fit(const kith_model *old, const kith_fit_options *options, kith_model *model,
                       kith_error *error)
{
    bool is_pruned = old->shrinkage.pruning != KITH_PRUNE_NONE;
    bool keeps = old->is_fitted && (options->keeps_fit || is_pruned);
    kith_parameters parameters =
        kith_parameters_merge(keeps ? &old->applied : &old->asked, &options->parameters);
    if (kith_parameters_open(&parameters) && !kith_rows_are_labelled(&model->rows)) {
        kith_parameters k = {.k = kith_min(DEFAULT_SEARCH_K, model->rows.matrix.n_rows)};
        parameters = kith_parameters_merge(&parameters, &k);
    }
    /* What was left to Kith stays so for a later fit, unless that would be on pruned rows. */
    model->asked =
        keeps && !is_pruned ? kith_parameters_merge(&old->asked, &options->parameters) : parameters;

    /* A search gives distances in the table's own units. */
    if (parameters.scale == KITH_SCALE_AUTO && !kith_rows_are_labelled(&model->rows) &&
        !options->scales_as_labelled)
        parameters.scale = KITH_SCALE_NONE;

    kith_status status = kith_model_check_parameters(model, &parameters, error);
    if (!status && kith_parameters_open(&parameters))
        status = kith_auto_tune(model, &parameters, &options->run, &model->choice, error);
    if (status)
        return status;

    kith_run quiet = kith_run_without_progress(&options->run);
    if (keeps && parameters.metric == old->applied.metric && parameters.scale == old->applied.scale)
        status = kith_model_keep_transforms(model, &parameters, old, error);
    else
        status = kith_model_fit_transforms(model, &parameters, NULL, &quiet, error);
    return status ? status : kith_model_build_index(model, options->memory_bytes, &quiet, error);
}

kith_status kith_model_fit(kith_model *model, const kith_fit_options *options, kith_error *error)
{
    /* The work is done on a second model, so that a failure changes nothing. */
    kith_rows rows = kith_rows_view(&model->rows);
    kith_model *fitted;
    kith_status status = kith_model_derive(model, &rows, &fitted, error);
    if (!status)
        status = fit(model, options ? options : &(const kith_fit_options){0}, fitted, error);
    if (status)
        kith_model_free(fitted);
    else
        kith_model_take_fit(model, fitted);
    return status;
}
