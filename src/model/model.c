/* Fitting: the choice of settings, then the scaling, then the index. */
#include "model/model.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "table/place.h"

static kith_status check_options(const kith_subset *training, const kith_model_options *options,
                                 kith_error *error)
{
    const kith_dataset *dataset = training->dataset;
    size_t n_rows = training->matrix.n_rows;
    if (!options->choose && options->k > n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but %s%s has %zu training row%s: choose k from 1 to %zu",
                         options->k, training->rows ? "a split of " : "",
                         kith_dataset_source(dataset), n_rows, kith_plural(n_rows), n_rows);
    if (!kith_outside_name(options->outside))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no rule for queries outside the radius",
                         (int)options->outside);
    if (options->choose > KITH_CHOOSE_ALL ||
        (options->choose && !(options->choose & KITH_CHOOSE_K)))
        return kith_fail(error, KITH_ERR_ARGUMENT, "Kith chooses other settings only along with k");
    if (options->balanced && !training->classes)
        return kith_fail(error, KITH_ERR_ARGUMENT, "--balanced needs classes, and %s has none",
                         kith_dataset_source(dataset));
    if (options->scale == KITH_SCALE_RELEVANCE && dataset->for_search)
        return kith_fail(
            error, KITH_ERR_ARGUMENT,
            "--scale relevance needs labels: make a model with kith fit, and search that");
    return kith_dataset_check_metric(dataset, options->metric, error);
}

static kith_status fit_scaling(kith_model *model, size_t width, kith_error *error)
{
    const kith_subset *training = &model->training;
    kith_model_options *options = &model->options;
    kith_examples examples = kith_subset_examples(training);
    kith_recipe recipe = {options->metric, options->p,
                          kith_dataset_scale(training->dataset, options->scale)};
    kith_run run = {.n_threads = options->run.n_threads};
    kith_preparation fitted;
    kith_status status = kith_prepare(&examples, &recipe, &run, &fitted, error);
    if (status == KITH_ERR_DATA)
        return kith_subset_blame_scaling(training, fitted.bad_column, error);
    if (status)
        return status;
    options->scale = fitted.scale;
    kith_scaling view = {training->matrix.n_columns, fitted.weights, fitted.means};
    bool ok = kith_scaling_copy(&view, options->scale, width, &model->scaling);
    kith_preparation_free(&fitted);
    return ok ? KITH_OK : kith_dataset_no_memory(training->dataset, error);
}

kith_status kith_model_place(const kith_model *model, const kith_matrix *rows, kith_matrix *placed,
                             void **memory, kith_error *error)
{
    *memory = NULL;
    kith_matrix wide = *rows;
    wide.n_columns = model->scaling.n_features; /* only sparse rows can be narrower */
    return kith_fill_in(&wide, model->scaling.means, placed, memory, error);
}

kith_space kith_model_space(const kith_model *model)
{
    const kith_model_options *options = &model->options;
    return (kith_space){.metric = options->metric,
                        .p = options->p,
                        .weights =
                            options->scale == KITH_SCALE_NONE ? NULL : model->scaling.weights,
                        .is_category = model->training.dataset->is_category,
                        .on_earth = options->metric == KITH_HAVERSINE};
}

static kith_status build_index(kith_model *model, kith_error *error)
{
    const kith_model_options *options = &model->options;
    kith_index_options index = {.space = kith_model_space(model),
                                .algorithm = options->algorithm,
                                .borrow = true,
                                .lsh = {options->recall, options->k, options->seed},
                                .memory_bytes = options->memory_bytes,
                                .run = {.n_threads = options->run.n_threads}};
    kith_status status =
        kith_model_place(model, &model->training.matrix, &model->rows, &model->storage, error);
    if (!status)
        status = kith_index_create(&model->rows, &index, &model->index, error);
    return status == KITH_ERR_DATA ? kith_model_blame_overflow(model, NULL, error) : status;
}

static kith_status balance(kith_model *model, kith_error *error)
{
    const kith_subset *training = &model->training;
    model->row_weights = kith_allocate(training->matrix.n_rows, sizeof *model->row_weights);
    if (!model->row_weights)
        return kith_dataset_no_memory(training->dataset, error);
    return kith_balance_classes(training->classes, training->matrix.n_rows,
                                training->dataset->n_classes, model->row_weights, error);
}

static kith_status fit(kith_model *model, const kith_scaling *frozen, kith_error *error)
{
    const kith_subset *training = &model->training;
    kith_model_options *options = &model->options;
    size_t width = training->matrix.n_columns;
    if (kith_matrix_is_sparse(&training->matrix))
        width = kith_max(width, options->n_features);

    kith_status status = check_options(training, options, error);
    if (!status && options->choose)
        status = kith_subset_choose(training, options, &model->choice, error);
    if (!status && !frozen)
        status = fit_scaling(model, width, error);
    if (!status && frozen && !kith_scaling_copy(frozen, options->scale, width, &model->scaling))
        status = kith_dataset_no_memory(training->dataset, error);
    if (!status && options->balanced)
        status = balance(model, error);
    return status ? status : build_index(model, error);
}

kith_status kith_model_fit(const kith_subset *training, const kith_model_options *options,
                           const kith_scaling *frozen, kith_model **model, kith_error *error)
{
    *model = malloc(sizeof **model);
    if (!*model)
        return kith_dataset_no_memory(training->dataset, error);
    **model = (kith_model){.training = *training, .asked = *options, .options = *options};
    kith_status status = fit(*model, frozen, error);
    if (status) {
        kith_model_free(*model);
        *model = NULL;
    }
    return status;
}

kith_status kith_model_create(const kith_dataset *training, const kith_model_options *options,
                              kith_model **model, kith_error *error)
{
    kith_subset all = kith_subset_all(training);
    return kith_model_fit(&all, options, NULL, model, error);
}

void kith_model_free(kith_model *model)
{
    if (!model)
        return;
    kith_index_free(model->index);
    kith_scaling_free(&model->scaling);
    free(model->storage);
    free(model->row_weights);
    free(model);
}

kith_model_info kith_model_describe(const kith_model *model)
{
    return (kith_model_info){model->options, model->choice, kith_index_describe(model->index)};
}
