/* Tuning and the automatic choice, in terms of datasets and files. */
#include "base/memory.h"
#include "schema/subset.h"

/* Tuning knows matrices, not files. Fitting the one scaling that every other builds on finds the
 * column at fault, if there is one. */
static kith_status reword(const kith_subset *training, kith_status status, const kith_error *cause,
                          kith_error *error)
{
    if (status == KITH_OK)
        return status;
    if (status != KITH_ERR_DATA)
        return kith_fail(error, status, "%s: %s", kith_dataset_source(training->dataset),
                         cause->message);
    kith_examples examples = kith_subset_examples(training);
    kith_preparation fitted;
    status =
        kith_prepare(&examples, &(kith_recipe){.scale = KITH_SCALE_STANDARD}, NULL, &fitted, NULL);
    size_t feature = status == KITH_ERR_DATA ? fitted.bad_column : SIZE_MAX;
    kith_preparation_free(&fitted);
    return kith_subset_blame_scaling(training, feature, error);
}

kith_status kith_subset_choose(const kith_subset *training, kith_model_options *options,
                               kith_choice *choice, kith_error *error)
{
    kith_status status = kith_dataset_check_labelled(training->dataset, error);
    if (status)
        return status;
    kith_scale scale = kith_dataset_scale(training->dataset, options->scale);
    kith_tune_options tune = {.grid = {.weightings = &options->weighting,
                                       .n_weightings = !(options->choose & KITH_CHOOSE_WEIGHTING),
                                       .metrics = &options->metric,
                                       .n_metrics = !(options->choose & KITH_CHOOSE_METRIC),
                                       .scales = &scale,
                                       .n_scales = !(options->choose & KITH_CHOOSE_SCALE),
                                       .p = options->p},
                              .ties = options->ties,
                              .balanced = options->balanced,
                              .groups = training->groups,
                              .seed = options->seed,
                              .algorithm = options->algorithm,
                              .run = options->run};
    kith_examples examples = kith_subset_examples(training);
    kith_error cause;
    status = kith_choose(&examples, &tune, choice, &cause);
    if (status)
        return reword(training, status, &cause, error);
    options->choose = 0;
    options->k = choice->best.k;
    options->weighting = choice->best.weighting;
    options->metric = choice->best.recipe.metric;
    options->scale = choice->best.recipe.scale;
    return KITH_OK;
}

static kith_status tune_by_folds(const kith_dataset *dataset, kith_tune_options options,
                                 kith_tuning *tuning, kith_error *error)
{
    kith_scale *scales = kith_allocate(options.grid.n_scales, sizeof *scales);
    if (!scales)
        return kith_dataset_no_memory(dataset, error);
    for (size_t i = 0; i < options.grid.n_scales; i++)
        scales[i] = kith_dataset_scale(dataset, options.grid.scales[i]);
    options.grid.scales = scales;
    options.groups = dataset->groups;

    kith_subset all = kith_subset_all(dataset);
    kith_examples examples = kith_subset_examples(&all);
    kith_error cause;
    kith_status status = kith_tune(&examples, &options, tuning, &cause);
    free(scales);
    return reword(&all, status, &cause, error);
}

kith_status kith_dataset_tune(const kith_dataset *dataset, const kith_tune_options *options,
                              const kith_split *split, kith_tuning *tuning, kith_error *error)
{
    *tuning = (kith_tuning){0};
    kith_tune_options tune = options ? *options : (kith_tune_options){0};
    size_t *folds = NULL;
    kith_status status = kith_dataset_check_labelled(dataset, error);
    for (size_t i = 0; !status && i < tune.grid.n_metrics; i++)
        status = kith_dataset_check_metric(dataset, tune.grid.metrics[i], error);
    if (!status && split)
        status = kith_dataset_split(dataset, split, &folds, error);
    tune.folds = folds;
    tune.n_folds = split ? kith_max(split->n_folds, 1) : 0;
    if (!status)
        status = tune_by_folds(dataset, tune, tuning, error);
    free(folds);
    return status;
}

kith_status kith_dataset_count_duplicates(const kith_dataset *dataset, size_t *n_duplicates,
                                          kith_error *error)
{
    return kith_count_duplicates(&dataset->matrix, n_duplicates, error);
}
