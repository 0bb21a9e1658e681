/* Fitting, once the parameters are settled: the transforms, and then the index. */
#include "index/cache.h"
#include "index/metric.h"
#include "model/model.h"
#include "model/parameters.h"
#include "model/vote.h"

static kith_status check_metric(const kith_model *model, kith_metric metric, kith_error *error)
{
    const kith_metric_properties *traits = kith_metric_traits(metric);
    const kith_rows *rows = &model->rows;
    if (traits->is_on_sphere && !model->schema->coordinates)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s needs %s read as coordinates", traits->name,
                         kith_rows_source(rows));
    if (kith_model_is_of_texts(model))
        return KITH_OK;
    for (size_t i = 0; !traits->takes_categories && rows->is_category && i < rows->matrix.n_columns;
         i++)
        if (rows->is_category[i]) {
            kith_cause cause = {.code = KITH_CODE_COSINE_OF_CATEGORY,
                                .setting = KITH_SETTING_METRIC};
            kith_phrase place = kith_rows_place(rows, SIZE_MAX, i, &cause);
            return kith_fail_because(error, KITH_ERR_DATA, cause,
                                     "%s: %s cannot compare categories", place.text, traits->name);
        }
    return KITH_OK;
}

kith_status kith_model_check_parameters(const kith_model *model, const kith_parameters *parameters,
                                        kith_error *error)
{
    const kith_rows *rows = &model->rows;
    const size_t n_rows = rows->matrix.n_rows;
    if (n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s has no rows", kith_rows_source(rows));
    if (parameters->k > n_rows)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_K_ABOVE_ROWS, .setting = KITH_SETTING_K),
            "k is %zu, but %s%s has %zu training row%s: choose k from 1 to %zu", parameters->k,
            rows->is_subset ? "a split of " : "", kith_rows_source(rows), n_rows,
            kith_plural(n_rows), n_rows);
    return kith_model_check_settings(model, parameters, error);
}

kith_status kith_model_check_settings(const kith_model *model, const kith_parameters *parameters,
                                      kith_error *error)
{
    const kith_rows *rows = &model->rows;
    KITH_TRY(kith_parameters_check(parameters, error));
    KITH_TRY(kith_weighting_check(parameters->weighting, parameters->metric, error));
    if (parameters->balanced && !rows->targets.classes)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_BALANCED),
            "balancing needs classes, and %s has none", kith_rows_source(rows));
    if (parameters->smoothing > 0 && !rows->targets.classes)
        return kith_fail(error, KITH_ERR_ARGUMENT, "smoothing needs classes, and %s has none",
                         kith_rows_source(rows));
    if (parameters->threshold > 0 && !*parameters->positive)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_THRESHOLD_WITHOUT_CLASS, .setting = KITH_SETTING_POSITIVE),
            "a threshold needs the class that it is for");
    if (parameters->scale == KITH_SCALE_RELEVANCE && !kith_rows_are_labelled(rows))
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_RELEVANCE_WITHOUT_LABELS, .setting = KITH_SETTING_SCALE),
            "scaling by relevance needs labels");
    if (parameters->scale == KITH_SCALE_WHITEN && kith_model_is_of_texts(model))
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_SCALE),
            "whitening, as for Mahalanobis distance, needs numbers, and %s has only text",
            kith_rows_source(rows));
    if (parameters->scale == KITH_SCALE_LEARNED && parameters->metric != KITH_MANHATTAN)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_METRIC),
            "a learned space has Manhattan distance, not %s", kith_metric_name(parameters->metric));
    return check_metric(model, parameters->metric, error);
}

kith_scale kith_model_default_scale(const kith_model *model, kith_scale scale)
{
    if (scale != KITH_SCALE_AUTO || model->shrinkage.holds_points)
        return scale;
    if (kith_model_has_dates(model))
        return KITH_SCALE_STANDARD;
    return kith_schema_is_of_measurements(model->schema) ? KITH_SCALE_NONE : scale;
}

/* More voters change little, as their weights are small; unless nearly all are of one class, and
 * the few others make up a probability. Each row keeps k others. */
size_t kith_learned_k(const kith_rows *rows)
{
    enum { LEAST_VOTERS = 128, MOST_VOTERS = 1024, RARE_VOTERS = 12 };
    const size_t n_rows = rows->matrix.n_rows;
    const int32_t *classes = rows->targets.classes;
    /* Boyer and Moore's vote finds the class of most rows, if there is one. */
    int32_t commonest = 0;
    for (size_t row = 0, lead = 0; classes && row < n_rows; row++) {
        commonest = lead ? commonest : classes[row];
        lead = classes[row] == commonest ? lead + 1 : lead - 1;
    }
    size_t n_rare = 0, k = LEAST_VOTERS;
    for (size_t row = 0; row < n_rows; row++)
        n_rare += !classes || classes[row] != commonest;
    while (k < MOST_VOTERS && k * n_rare < RARE_VOTERS * n_rows)
        k *= 2;
    return kith_min(k, kith_max(n_rows, 2) - 1);
}

bool kith_model_has_learned_k(const kith_model *model)
{
    return kith_model_learned(model) && !model->shrinkage.pruning && !model->asked.k &&
           model->applied.weighting == KITH_WEIGHTS_EXPONENTIAL &&
           model->applied.k == kith_learned_k(&model->rows);
}

/* Before any transform. */
static kith_features raw_features(const kith_model *model)
{
    return (kith_features){
        .n_columns = model->rows.matrix.n_columns,
        .space = {.metric = model->applied.metric,
                  .p = model->applied.p,
                  .is_category = model->rows.is_category,
                  .on_earth = kith_metric_traits(model->applied.metric)->is_on_sphere}};
}

static kith_status apply_parameters(kith_model *model, const kith_parameters *parameters,
                                    kith_error *error)
{
    kith_transforms_clear(&model->transforms);
    model->applied = *parameters;
    model->applied.given = KITH_ALL_GIVEN;
    model->is_fitted = true;
    return kith_model_check_parameters(model, &model->applied, error);
}

kith_status kith_model_fit_transforms(kith_model *model, const kith_parameters *parameters,
                                      const kith_rows *sample, const kith_run *run,
                                      kith_error *error)
{
    KITH_TRY(apply_parameters(model, parameters, error));
    KITH_TRY(kith_model_check_file(model, run, error));
    kith_parameters *applied = &model->applied;
    applied->scale = kith_model_default_scale(model, applied->scale);
    model->kept_transforms = false;

    KITH_SCOPED(kith_fitting_end)
    kith_fitting fitting = {sample ? sample : &model->rows, raw_features(model).space, applied,
                            .run = run};
    if (applied->scale == KITH_SCALE_LEARNED)
        return kith_transforms_fit(&model->transforms, &kith_learned, &fitting, error);
    if (kith_model_is_of_texts(model)) {
        applied->scale = KITH_SCALE_NONE;
        return kith_transforms_fit(&model->transforms, &kith_words_alone, &fitting, error);
    }
    KITH_TRY(kith_scale_resolve(&fitting, &applied->scale, error));
    KITH_TRY(kith_transforms_fit(&model->transforms, &kith_impute, &fitting, error));
    if (applied->scale == KITH_SCALE_NONE)
        return KITH_OK;
    KITH_TRY(kith_transforms_fit(&model->transforms, &kith_rescale, &fitting, error));
    if (applied->scale != KITH_SCALE_WHITEN)
        return KITH_OK;
    return kith_transforms_fit(&model->transforms, &kith_decorrelate, &fitting, error);
}

kith_status kith_model_keep_transforms(kith_model *model, const kith_parameters *parameters,
                                       const kith_model *fitted, kith_error *error)
{
    kith_status status = apply_parameters(model, parameters, error);
    kith_transforms_extend(&model->transforms, &fitted->transforms);
    model->kept_transforms = true;
    return status;
}

static void find_space(kith_model *model)
{
    kith_features features = kith_transforms_describe(&model->transforms, raw_features(model));
    model->space = features.space;
    if (model->applied.weighting == KITH_WEIGHTS_EXPONENTIAL)
        model->tuning = features.vote;
    if (!features.space.weights || features.n_weights == features.n_columns)
        return;
    double *weights = kith_arena_take(&model->memory, features.n_columns, sizeof *weights);
    for (size_t c = 0; weights && c < features.n_columns; c++)
        weights[c] = kith_features_weight(&features, c);
    model->space.weights = weights;
}

kith_status kith_model_standardise(const kith_model *model, const kith_run *run, kith_model **out,
                                   kith_error *error)
{
    const kith_parameters *applied = &model->applied;
    const kith_parameters plain = {.k = 1,
                                   .metric = applied->metric,
                                   .p = applied->p,
                                   .scale = KITH_SCALE_STANDARD,
                                   .ties = KITH_TIES_LOWEST};
    KITH_TRY(kith_model_derive(model, NULL, out, error));
    KITH_TRY(kith_model_fit_transforms(*out, &plain, NULL, run, error));
    return kith_model_build_index(*out, model->memory_bytes, run, error);
}

/* Vectors need no transform, so no row is read if their file has an index that fits. */
static kith_status index_points(kith_model *model, const kith_index_options *options,
                                kith_error *error)
{
    model->points = model->rows.matrix;
    const bool are_vectors = kith_model_is_of_vectors(model);
    if (are_vectors && model->cache.n_bytes)
        KITH_TRY(kith_index_open(&model->points, options, model->cache, kith_model_checksums(model),
                                 &model->index, error));
    if (model->index)
        return KITH_OK;
    KITH_TRY(kith_model_check_file(model, &options->run, error));
    if (!are_vectors)
        KITH_TRY(kith_transforms_apply(&model->transforms, &model->rows, &options->run,
                                       &model->points, &model->memory, error));
    const kith_status status = kith_index_create(&model->points, options, &model->index, error);
    return kith_locate_overflow(model, NULL, status, error);
}

kith_status kith_model_build_index(kith_model *model, size_t memory_bytes, const kith_run *run,
                                   kith_error *error)
{
    const kith_parameters *applied = &model->applied;
    const kith_rows *rows = &model->rows;
    size_t n_rows = rows->matrix.n_rows;
    double *row_weights = applied->balanced && applied->is_plain_vote
                              ? kith_arena_take(&model->memory, n_rows, sizeof *row_weights)
                              : NULL;
    find_space(model);
    kith_model_prepare_decisions(model);
    if (model->memory.failed)
        return kith_fail_memory(error, "to learn from %s", kith_rows_source(rows));
    model->vote = kith_parameters_vote(applied, row_weights);
    model->memory_bytes = memory_bytes;

    kith_index_options options = {.space = model->space,
                                  .algorithm = applied->algorithm,
                                  .borrow = true,
                                  .approximate = {applied->recall, applied->k, applied->seed},
                                  .memory_bytes = memory_bytes,
                                  .run = run ? *run : (kith_run){0}};
    if (row_weights)
        KITH_TRY(kith_balance_classes(rows->targets.classes, n_rows, rows->targets.n_classes,
                                      row_weights, error));
    KITH_TRY(index_points(model, &options, error));
    KITH_TRY(kith_rows_check_files(rows, error));
    if (!kith_rows_are_labelled(rows))
        return KITH_OK;
    if (kith_model_shares_ties(model))
        KITH_TRY(kith_distinct_build(&model->points, &rows->targets, options, &model->memory,
                                     &model->distinct, error));
    if (applied->reject == 0)
        return KITH_OK;
    if (applied->scale >= KITH_SCALE_RELEVANCE)
        KITH_TRY(kith_model_standardise(model, run, &model->plain, error));
    return kith_model_find_reject_limit(model, run, error);
}

void kith_model_swap_fits(kith_model *model, kith_model *other)
{
    enum { START = offsetof(kith_model, is_fitted), N_BYTES = sizeof *model - START };
    char old[N_BYTES];
    memcpy(old, (char *)model + START, N_BYTES);
    memcpy((char *)model + START, (char *)other + START, N_BYTES);
    memcpy((char *)other + START, old, N_BYTES);
}
