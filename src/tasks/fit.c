/* Fitting a model: tune what is open (validate/), then fit the transforms and the index (model/).
 */
#include "base/memory.h"
#include "model/parameters.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

kith_status kith_model_fit(kith_model *model, const kith_fit_options *options, kith_error *error)
{
    options = options ? options : &(const kith_fit_options){0};
    KITH_TRY(kith_model_check_committed(model, error));
    bool is_pruned = model->shrinkage.pruning != KITH_PRUNE_NONE;
    bool keeps = model->is_fitted && (options->keeps_fit || is_pruned);
    bool is_labelled = kith_rows_are_labelled(&model->rows);
    const kith_parameters given = kith_imply_space(model, &options->parameters);
    kith_parameters parameters =
        keeps ? kith_parameters_override(&model->asked, &model->applied, &given)
              : kith_parameters_merge(&model->asked, &given);
    if (kith_parameters_open(&parameters) && !is_labelled) {
        kith_parameters k = {.k = kith_min(KITH_SEARCH_K, model->rows.matrix.n_rows)};
        parameters = kith_parameters_merge(&parameters, &k);
    }

    /* The work is done on a second model, so that a failure changes nothing. */
    KITH_SCOPED_MODEL *fitted = NULL;
    KITH_TRY(kith_model_derive(model, NULL, &fitted, error));
    /* What was left to Kith stays so for a later fit, unless that would be on pruned rows. */
    fitted->asked = keeps && !is_pruned ? kith_parameters_merge(&model->asked, &given) : parameters;
    /* A search gives distances in the table's own units, which dates and categories lack. */
    bool has_units = !model->rows.is_category && !kith_model_has_dates(model);
    if (parameters.scale == KITH_SCALE_AUTO && !is_labelled && has_units &&
        !options->scales_as_labelled)
        parameters.scale = KITH_SCALE_NONE;
    KITH_TRY(kith_model_check_parameters(fitted, &parameters, error));
    /* Only a class that is named now must be there: another may have lost its rows since. */
    KITH_TRY(kith_model_check_positive(fitted, &options->parameters, error));
    fitted->memory_bytes = options->memory_bytes;
    /* Only what is judged by the targets needs to know which rows may judge each other. */
    if (kith_parameters_open(&parameters))
        KITH_TRY(kith_relate(fitted, &fitted->rows, &options->run, error));
    KITH_TRY(kith_choose_space(fitted, &parameters, error));
    KITH_TRY(kith_auto_tune(fitted, &parameters, &options->run, &fitted->choice, error));

    kith_run quiet = kith_run_without_progress(&options->run);
    if (keeps && parameters.metric == model->applied.metric &&
        parameters.scale == model->applied.scale) {
        KITH_TRY(kith_model_keep_transforms(fitted, &parameters, model, error));
    } else if (parameters.scale == KITH_SCALE_LEARNED) {
        KITH_TRY(kith_relate(fitted, &fitted->rows, &options->run, error));
        KITH_TRY(kith_mix_known_groups(&fitted->rows, error));
        KITH_TRY(kith_model_fit_transforms(fitted, &parameters, NULL, &options->run, error));
    } else {
        KITH_TRY(kith_model_fit_transforms(fitted, &parameters, NULL, &quiet, error));
    }
    /* The index must be the one that loading the model builds, which knows of no relations. */
    fitted->rows.groups = model->rows.groups;
    KITH_TRY(kith_model_build_index(fitted, options->memory_bytes, &quiet, error));
    kith_model_swap_fits(model, fitted);
    return KITH_OK;
}
