#include <math.h>

#include "index/metric.h"
#include "model/parameters.h"
#include "tasks/shrink/shrink.h"
#include "tasks/tasks.h"
#include "tasks/validate/score.h"

/* 5,000 rows tell an accuracy of 95% to within a third of a point. */
enum { MIN_ROWS_TO_SPLIT = 10, ENOUGH_VALIDATION_ROWS = 5000 };
static const double default_holdout = 0.2;

const char *kith_why_no_validation(const kith_model *model, const kith_shrink_options *options)
{
    if (options->test)
        return NULL;
    if (!kith_rows_are_labelled(&model->rows))
        return "has no labels";
    /* They were picked, or made, by their labels and those of the rows that they would test. */
    if (model->shrinkage.pruning)
        return "was pruned, which leaves no fair rows to hold out in place of a test file";
    if (model->rows.matrix.n_rows < MIN_ROWS_TO_SPLIT && options->holdout == 0)
        return "has too few rows to hold some out";
    return NULL;
}

static kith_status hold_out(kith_baseline *self, uint64_t seed, kith_error *error)
{
    const kith_rows *all = &self->model->rows;
    kith_split split = {.holdout = self->options->holdout};
    if (split.holdout == 0)
        split.holdout = fmin(default_holdout, ENOUGH_VALIDATION_ROWS / (double)all->matrix.n_rows);
    KITH_SCOPED_BLOCK size_t *folds = NULL;
    KITH_SCOPED_ROWS training = {0};
    KITH_TRY(kith_split_rows(all, &split, seed, &folds, error));
    KITH_TRY(kith_rows_of_fold(all, folds, 0, &self->validation, &training, error));
    return kith_model_derive(self->model, &training, &self->full, error);
}

/* Gives the validation rows, and the full model before it is fitted. */
static kith_status split_rows(kith_baseline *self, uint64_t seed, kith_error *error)
{
    const kith_shrink_options *options = self->options;
    const char *reason = kith_why_no_validation(self->model, options);
    if (reason)
        kith_diagnose(options->diagnostics, KITH_WARNING, KITH_CAUSE(0),
                      "%s %s, so what the shrinking costs is not measured",
                      kith_rows_source(&self->model->rows), reason);
    else if (!options->test)
        return hold_out(self, seed, error);

    KITH_TRY(kith_model_derive(self->model, NULL, &self->full, error));
    if (!options->test)
        return KITH_OK;
    KITH_TRY(kith_rows_check_labelled(&self->model->rows, error));
    kith_input test = {options->test, options->test_labels, .purpose = KITH_AS_TEST,
                       .diagnostics = options->diagnostics};
    return kith_model_encode(self->full, &test, &options->run, &self->validation, error);
}

/* Fills in the score and the time, which includes projecting the rows if `projected` is set. */
static kith_status validate(const kith_baseline *self, const kith_model *model,
                            const kith_model *projected, kith_size_cost *cost, kith_error *error)
{
    const kith_run *run = &self->options->run;
    KITH_SCOPED_ROWS rows = kith_rows_view(&self->validation);
    const kith_targets truth = rows.targets;
    const size_t n = rows.matrix.n_rows;
    kith_predictions predicted = kith_predictions_allocate(model, n, false, false, &rows.memory);
    kith_class_score *per_class = kith_arena_take(&rows.memory, truth.n_classes, sizeof *per_class);
    if (rows.memory.failed)
        return kith_fail_memory(error, "to score %zu rows", n);
    /* A query with no neighbour is a miss here, not a failure. */
    kith_model lenient = *model;
    if (lenient.applied.outside == KITH_OUTSIDE_ERROR)
        lenient.applied.outside = KITH_OUTSIDE_EMPTY;

    const double start = kith_seconds_now();
    if (projected)
        KITH_TRY(kith_model_make_points(projected, run, &rows, error));
    kith_job job;
    kith_job_start(&job, run, n);
    KITH_SCOPED_QUERIES queries = {0};
    KITH_TRY(kith_queries_open(&lenient, &rows, run, &queries, error));
    KITH_TRY(kith_queries_predict(&queries, &job, &predicted, error));
    cost->predict_seconds = kith_seconds_now() - start;

    if (truth.values) {
        cost->score = kith_score_values(truth.values, predicted.values, n).r2;
    } else {
        kith_classification_score scores =
            kith_score_classes(truth.classes, predicted.classes, n, truth.n_classes, per_class);
        cost->score = model->applied.balanced ? scores.balanced_accuracy : scores.accuracy;
    }
    return KITH_OK;
}

/* A k that suited the full model need not suit a smaller one. What stood beside it stays. */
static void reopen_k(kith_parameters *asked)
{
    asked->given |= KITH_TUNABLE;
    asked->given &= ~(KITH_GIVEN(KITH_SETTING_K) | KITH_GIVEN(KITH_SETTING_RADIUS));
    asked->k = 0;
}

kith_status kith_baseline_open(const kith_model *model, const kith_shrink_options *options,
                               kith_baseline *baseline, kith_error *error)
{
    *baseline = (kith_baseline){.model = model, .options = options};
    const kith_parameters given = kith_imply_space(model, &options->parameters);
    kith_fit_options fit = {kith_parameters_merge(&model->asked, &given), .run = options->run};
    KITH_TRY(split_rows(baseline, fit.parameters.seed, error));
    KITH_TRY(kith_model_fit(baseline->full, &fit, error));

    baseline->asked = baseline->full->asked;
    if (baseline->asked.k && !options->parameters.k && kith_rows_are_labelled(&model->rows))
        reopen_k(&baseline->asked);
    baseline->cost = (kith_size_cost){.n_rows = model->rows.matrix.n_rows,
                                      .n_dims = model->rows.matrix.n_columns,
                                      .applied = baseline->full->applied,
                                      .score = NAN};
    if (baseline->validation.matrix.n_rows)
        KITH_TRY(validate(baseline, baseline->full, NULL, &baseline->cost, error));

    /* The file that the full model would have with all rows. */
    KITH_SCOPED_MODEL *whole = NULL;
    KITH_TRY(kith_model_derive(model, NULL, &whole, error));
    whole->asked = baseline->full->asked;
    KITH_TRY(kith_model_keep_transforms(whole, &baseline->full->applied, baseline->full, error));
    return kith_model_file_bytes(whole, 1, &baseline->cost.file_bytes, error);
}

void kith_baseline_close(kith_baseline *baseline)
{
    kith_model_free(baseline->euclidean);
    kith_model_free(baseline->full);
    kith_rows_free(&baseline->validation);
}

/* Whitened rows vary alike in every direction, so a projection has none to prefer. */
static bool is_whitened(const kith_model *model)
{
    return model->applied.scale == KITH_SCALE_WHITEN;
}

static kith_status fit_euclidean(kith_baseline *self, kith_error *error)
{
    kith_diagnose(
        self->options->diagnostics, KITH_CHOICE, KITH_CAUSE(.setting = KITH_SETTING_PRUNING),
        "the full model goes by %s distance, but projections and centres go by "
        "euclidean, which is part of their cost",
        is_whitened(self->full) ? "whitened" : kith_metric_name(self->full->applied.metric));
    kith_fit_options fit = {self->full->asked, .run = self->options->run};
    fit.parameters.given |= KITH_GIVEN(KITH_SETTING_METRIC);
    fit.parameters.metric = KITH_EUCLIDEAN;
    if (is_whitened(self->full))
        fit.parameters.scale = KITH_SCALE_STANDARD;
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_model_derive(self->full, NULL, &model, error));
    KITH_TRY(kith_model_fit(model, &fit, error));
    self->euclidean = kith_steal(&model);
    return KITH_OK;
}

kith_status kith_baseline_prepare(kith_baseline *baseline, const kith_size *size,
                                  kith_reduction *from, kith_error *error)
{
    *from = (kith_reduction){baseline->full, NULL, &baseline->asked, &baseline->options->run};
    if (!kith_size_makes_points(size))
        return KITH_OK;
    if (!kith_metric_traits(baseline->full->applied.metric)->survives_projection ||
        is_whitened(baseline->full)) {
        if (!baseline->euclidean)
            KITH_TRY(fit_euclidean(baseline, error));
        from->base = baseline->euclidean;
    }
    KITH_SCOPED_MODEL *projected = NULL;
    KITH_TRY(kith_model_project(from->base, size, from->run, &projected, error));
    from->projected = kith_steal(&projected);
    return KITH_OK;
}

kith_status kith_baseline_measure(const kith_baseline *baseline, const kith_reduction *from,
                                  const kith_size *size, kith_model **model, kith_size_cost *cost,
                                  kith_error *error)
{
    KITH_TRY(kith_reduce(from, size, model, error));
    kith_model *small = *model;
    double growth = (double)baseline->cost.n_rows / (double)from->base->rows.matrix.n_rows;
    *cost = (kith_size_cost){.size = *size,
                             .n_rows = (size_t)llround(growth * (double)small->rows.matrix.n_rows),
                             .n_dims = small->rows.matrix.n_columns,
                             .applied = small->applied,
                             .score = NAN};
    if (baseline->validation.matrix.n_rows) {
        KITH_TRY(kith_model_build_index(small, 0, from->run, error));
        KITH_TRY(validate(baseline, small, from->projected, cost, error));
    }
    cost->loss = 100 * (baseline->cost.score - cost->score);
    return kith_model_file_bytes(small, growth, &cost->file_bytes, error);
}
