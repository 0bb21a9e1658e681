#include "tasks/shrink/baseline.h"

#include "base/diagnostics.h"
#include "index/metric.h"
#include "tasks/tasks.h"
#include "tasks/validate/score.h"

#include <math.h>
#include <stdlib.h>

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

static kith_status derive_all(const kith_model *parent, kith_model **model, kith_error *error)
{
    kith_rows all = kith_rows_view(&parent->rows);
    return kith_model_derive(parent, &all, model, error);
}

static kith_status hold_out(kith_baseline *self, uint64_t seed, kith_error *error)
{
    const kith_rows *all = &self->model->rows;
    kith_split split = {.holdout = self->options->holdout};
    if (split.holdout == 0)
        split.holdout = fmin(default_holdout, ENOUGH_VALIDATION_ROWS / (double)all->matrix.n_rows);
    size_t *folds = NULL;
    kith_rows training = {0};
    kith_status status = kith_split_rows(all, &split, seed, &folds, error);
    if (!status)
        status = kith_rows_of_fold(all, folds, 0, true, &self->validation, error);
    if (!status)
        status = kith_rows_of_fold(all, folds, 0, false, &training, error);
    free(folds);
    if (!status)
        return kith_model_derive(self->model, &training, &self->full, error);
    kith_rows_free(&training);
    return status;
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

    kith_status status = derive_all(self->model, &self->full, error);
    if (status || !options->test || (status = kith_rows_check_labelled(&self->model->rows, error)))
        return status;
    kith_input test = {options->test, options->test_labels, .purpose = KITH_AS_TEST,
                       .diagnostics = options->diagnostics};
    return kith_model_encode(self->full, &test, &options->run, &self->validation, error);
}

static kith_status predict(const kith_model *model, const kith_rows *rows, const kith_run *run,
                           kith_predictions *predicted, kith_error *error)
{
    /* A query with no neighbour is a miss here, not a failure. */
    kith_model lenient = *model;
    if (lenient.applied.outside == KITH_OUTSIDE_ERROR)
        lenient.applied.outside = KITH_OUTSIDE_EMPTY;
    kith_job job;
    kith_job_start(&job, run, rows->matrix.n_rows);
    kith_queries queries;
    kith_status status = kith_queries_open(&lenient, rows, run, &queries, error);
    if (!status)
        status = kith_queries_predict(&queries, &job, predicted, error);
    kith_queries_close(&queries);
    return status;
}

static double score(const kith_targets *truth, const kith_predictions *predicted, bool balanced,
                    kith_class_score *per_class)
{
    if (truth->values)
        return kith_score_values(truth->values, predicted->values, predicted->n_rows).r2;
    kith_classification_score scores = kith_score_classes(
        truth->classes, predicted->classes, predicted->n_rows, truth->n_classes, per_class);
    return balanced ? scores.balanced_accuracy : scores.accuracy;
}

/* Fills in the score and the time, which includes projecting the rows if `projected` is set. */
static kith_status validate(const kith_baseline *self, const kith_model *model,
                            const kith_model *projected, kith_size_cost *cost, kith_error *error)
{
    const kith_run *run = &self->options->run;
    kith_rows rows = kith_rows_view(&self->validation);
    kith_arena scratch = {0};
    kith_predictions predicted =
        kith_predictions_allocate(model, rows.matrix.n_rows, false, false, &scratch);
    kith_class_score *per_class =
        kith_arena_take(&scratch, rows.targets.n_classes, sizeof *per_class);
    kith_status status =
        scratch.failed ? kith_fail_memory(error, "to score %zu rows", rows.matrix.n_rows) : KITH_OK;

    const double start = kith_seconds_now();
    if (!status && projected)
        status = kith_model_make_points(projected, run, &rows, error);
    if (!status)
        status = predict(model, &rows, run, &predicted, error);
    cost->predict_seconds = kith_seconds_now() - start;
    if (!status)
        cost->score = score(&rows.targets, &predicted, model->applied.balanced, per_class);
    kith_rows_free(&rows);
    kith_arena_release(&scratch);
    return status;
}

/* The file that the full model would have with all rows. */
static kith_status count_full_bytes(const kith_baseline *self, size_t *n_bytes, kith_error *error)
{
    kith_model *whole;
    kith_status status = derive_all(self->model, &whole, error);
    if (status)
        return status;
    whole->asked = self->full->asked;
    status = kith_model_keep_transforms(whole, &self->full->applied, self->full, error);
    if (!status)
        status = kith_model_file_bytes(whole, 1, n_bytes, error);
    kith_model_free(whole);
    return status;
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
    kith_fit_options fit = {kith_parameters_merge(&model->asked, &options->parameters),
                            .run = options->run};
    kith_status status = split_rows(baseline, fit.parameters.seed, error);
    if (!status)
        status = kith_model_fit(baseline->full, &fit, error);
    if (status)
        return status;

    baseline->asked = baseline->full->asked;
    if (baseline->asked.k && !options->parameters.k && kith_rows_are_labelled(&model->rows))
        reopen_k(&baseline->asked);
    baseline->cost = (kith_size_cost){.n_rows = model->rows.matrix.n_rows,
                                      .n_dims = model->rows.matrix.n_columns,
                                      .applied = baseline->full->applied,
                                      .score = NAN};
    if (baseline->validation.matrix.n_rows)
        status = validate(baseline, baseline->full, NULL, &baseline->cost, error);
    return status ? status : count_full_bytes(baseline, &baseline->cost.file_bytes, error);
}

void kith_baseline_close(kith_baseline *baseline)
{
    kith_model_free(baseline->euclidean);
    kith_model_free(baseline->full);
    kith_rows_free(&baseline->validation);
}

static kith_status fit_euclidean(kith_baseline *self, kith_error *error)
{
    kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                  KITH_CAUSE(.setting = KITH_SETTING_PRUNING),
                  "the full model goes by %s distance, but projections and centres go by "
                  "euclidean, which is part of their cost",
                  kith_metric_name(self->full->applied.metric));
    kith_fit_options fit = {self->full->asked, .run = self->options->run};
    fit.parameters.given |= KITH_GIVEN(KITH_SETTING_METRIC);
    fit.parameters.metric = KITH_EUCLIDEAN;
    kith_model *model = NULL;
    kith_status status = derive_all(self->full, &model, error);
    if (!status)
        status = kith_model_fit(model, &fit, error);
    if (status)
        kith_model_free(model);
    else
        self->euclidean = model;
    return status;
}

kith_status kith_baseline_prepare(kith_baseline *baseline, const kith_size *size,
                                  kith_reduction *from, kith_error *error)
{
    *from = (kith_reduction){baseline->full, NULL, &baseline->asked, &baseline->options->run};
    if (!kith_size_makes_points(size))
        return KITH_OK;
    if (!kith_metric_traits(baseline->full->applied.metric)->survives_projection) {
        kith_status status = baseline->euclidean ? KITH_OK : fit_euclidean(baseline, error);
        if (status)
            return status;
        from->base = baseline->euclidean;
    }
    return kith_model_project(from->base, size, from->run, &from->projected, error);
}

kith_status kith_baseline_measure(const kith_baseline *baseline, const kith_reduction *from,
                                  const kith_size *size, kith_model **model, kith_size_cost *cost,
                                  kith_error *error)
{
    kith_status status = kith_reduce(from, size, model, error);
    if (status)
        return status;
    kith_model *small = *model;
    double growth = (double)baseline->cost.n_rows / (double)from->base->rows.matrix.n_rows;
    *cost = (kith_size_cost){.size = *size,
                             .n_rows = (size_t)llround(growth * (double)small->rows.matrix.n_rows),
                             .n_dims = small->rows.matrix.n_columns,
                             .applied = small->applied,
                             .score = NAN};
    if (baseline->validation.matrix.n_rows) {
        status = kith_model_build_index(small, 0, from->run, error);
        if (!status)
            status = validate(baseline, small, from->projected, cost, error);
    }
    cost->loss = 100 * (baseline->cost.score - cost->score);
    return status ? status : kith_model_file_bytes(small, growth, &cost->file_bytes, error);
}
