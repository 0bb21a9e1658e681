#include "tasks/shrink/baseline.h"

#include "base/memory.h"

#include <math.h>
#include <time.h>

/* 5,000 rows tell an accuracy of 95% to within a third of a point. */
enum { MIN_ROWS_TO_SPLIT = 10, ENOUGH_VALIDATION_ROWS = 5000 };
static const double default_holdout = 0.2;

static bool suits_points(kith_metric metric)
{
    return metric == KITH_EUCLIDEAN || metric == KITH_COSINE;
}

static kith_status check_points(const kith_size *size, const kith_dataset *dataset,
                                const kith_model_options *options, kith_error *error)
{
    const char *source = kith_dataset_source(dataset);
    if (kith_dataset_intake(dataset))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%s holds projections or centres already: shrink the data or the model "
                         "that it came from, or give --method edit or condense",
                         source);
    if (!(options->choose & KITH_CHOOSE_METRIC) && !suits_points(options->metric))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "projections and centres keep only Euclidean and cosine distances, not "
                         "%s: give another --metric, or --method edit or condense",
                         kith_metric_name(options->metric) ? kith_metric_name(options->metric)
                                                           : "");
    if (!kith_size_projects(size) && kith_matrix_is_sparse(&dataset->matrix))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%s is sparse, and its centres would not be: give --dims too, or --method "
                         "edit or condense",
                         source);
    return KITH_OK;
}

kith_status kith_size_check(const kith_size *size, const kith_dataset *dataset,
                            const kith_model_options *options, kith_error *error)
{
    if (!kith_pruning_name(size->pruning) ||
        (kith_size_projects(size) && (unsigned)size->projection >= KITH_PROJECT_NONE))
        return kith_fail(error, KITH_ERR_ARGUMENT, "there is no such way to shrink");
    if (size->pruning != KITH_PRUNE_CENTRES && (size->n_rows || size->row_share != 0))
        return kith_fail(error, KITH_ERR_ARGUMENT, "only centres can be given a number of rows");
    if (size->pruning && !dataset->classes)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "rows are pruned by their classes, and %s has none: only --dims can "
                         "shrink it",
                         kith_dataset_source(dataset));
    return kith_size_makes_points(size) ? check_points(size, dataset, options, error) : KITH_OK;
}

const char *kith_study_obstacle(const kith_study *study)
{
    const kith_dataset *dataset = study->dataset;
    const kith_snapshot *saved = kith_dataset_snapshot(dataset);
    if (study->options.validation)
        return NULL;
    if (dataset->for_search)
        return "has no labels";
    /* They were picked, or made, by their labels and those of the rows that they would test. */
    if (saved && kith_snapshot_shrinkage(saved).pruning)
        return "was pruned, which leaves no fair rows to hold out in place of a test file";
    if (dataset->n_rows < MIN_ROWS_TO_SPLIT && study->options.holdout == 0)
        return "has too few rows to hold some out";
    return NULL;
}

static kith_status split(kith_study *self, kith_error *error)
{
    const kith_dataset *dataset = self->dataset;
    const kith_shrink_options *options = &self->options;
    self->training = kith_subset_all(dataset);
    if (options->validation) {
        self->validation = kith_subset_all(options->validation);
        return kith_dataset_check_labelled(options->validation, error);
    }
    const char *obstacle = kith_study_obstacle(self);
    if (obstacle) {
        kith_notebook_add(&self->notebook, KITH_WARNING,
                          "%s %s, so what the shrinking costs is not measured",
                          kith_dataset_source(dataset), obstacle);
        return KITH_OK;
    }
    kith_split holdout = {.holdout = options->holdout, .seed = options->model.seed};
    if (holdout.holdout == 0)
        holdout.holdout = fmin(default_holdout, ENOUGH_VALIDATION_ROWS / (double)dataset->n_rows);
    size_t *folds;
    kith_status status = kith_dataset_split(dataset, &holdout, &folds, error);
    if (!status)
        status = kith_subset_of_fold(dataset, folds, 0, false, &self->training, error);
    if (!status)
        status = kith_subset_of_fold(dataset, folds, 0, true, &self->validation, error);
    free(folds);
    return status;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static kith_status mark(const kith_study *self, const kith_predictions *predicted, double *score,
                        kith_error *error)
{
    const kith_subset *truth = &self->validation;
    if (predicted->values) {
        *score = kith_score_values(truth->values, predicted->values, predicted->n_rows).r2;
        return KITH_OK;
    }
    size_t n_classes = truth->dataset->n_classes;
    kith_class_score *per_class = kith_allocate(n_classes, sizeof *per_class);
    if (!per_class)
        return kith_dataset_no_memory(self->dataset, error);
    kith_classification_score scores = {0};
    kith_status status = kith_score_classes(truth->classes, predicted->classes, predicted->n_rows,
                                            n_classes, &scores, per_class, error);
    *score = self->options.model.balanced ? scores.balanced_accuracy : scores.accuracy;
    free(per_class);
    return status;
}

/* `intake` is NULL unless the model is one of its points. */
static kith_status validate(const kith_study *self, const kith_model *model,
                            const kith_intake *intake, kith_size_trial *trial, kith_error *error)
{
    kith_subset queries = self->validation;
    trial->score = NAN;
    if (queries.matrix.n_rows == 0)
        return KITH_OK;
    const kith_run *run = &self->options.model.run;
    const double start = seconds_now();
    kith_status status = KITH_OK;
    if (intake) {
        status = kith_intake_project(intake, &self->validation, run, &queries.matrix, error);
        queries.dataset = model->training.dataset;
    }
    /* A query with no neighbour is a miss here, not a failure. */
    kith_model lenient = *model;
    if (lenient.options.outside == KITH_OUTSIDE_ERROR)
        lenient.options.outside = KITH_OUTSIDE_EMPTY;
    kith_predictions predicted = {0};
    kith_job job;
    kith_job_start(&job, run, queries.matrix.n_rows);
    if (!status)
        status = kith_model_predict_subset(&lenient, &queries, false, &job, &predicted, error);
    trial->predict_seconds = seconds_now() - start;
    if (!status)
        status = mark(self, &predicted, &trial->score, error);
    kith_predictions_free(&predicted);
    if (intake)
        free((void *)queries.matrix.values);
    return status;
}

static kith_status weigh_full_model(kith_study *self, kith_error *error)
{
    const kith_dataset *dataset = self->dataset;
    const char *name = kith_dataset_source(dataset);
    kith_selection all = {.rows = dataset->rows, .n_rows = dataset->n_rows};
    kith_snapshot *snapshot;
    kith_status status = kith_snapshot_begin(self->full, all, name, &snapshot, error);
    if (!status)
        status = kith_snapshot_copy_rows(dataset, all, name, snapshot, error);
    if (!status)
        status = kith_snapshot_weigh(snapshot, 1, &self->full_trial.file_bytes, error);
    kith_snapshot_free(snapshot);
    return status;
}

kith_status kith_study_open(const kith_dataset *dataset, const kith_shrink_options *options,
                            kith_study *study, kith_error *error)
{
    *study = (kith_study){.dataset = dataset, .options = *options};
    kith_model_options *model = &study->options.model;
    if (options->validation)
        model->n_features = kith_max(model->n_features, options->validation->n_features);
    kith_status status = split(study, error);
    if (!status)
        status = kith_model_fit(&study->training, model, NULL, &study->full, error);
    if (status)
        return status;
    kith_size_trial *trial = &study->full_trial;
    *trial = (kith_size_trial){
        .n_rows = dataset->n_rows, .n_dims = dataset->n_features, .applied = study->full->options};
    status = validate(study, study->full, NULL, trial, error);
    return status ? status : weigh_full_model(study, error);
}

kith_status kith_study_close(kith_study *study, kith_status status, kith_size_table *table,
                             kith_error *error)
{
    if (!status && study->notebook.lost_note)
        status = kith_dataset_no_memory(study->dataset, error);
    table->n_validation = study->validation.matrix.n_rows;
    table->full = study->full_trial;
    table->notes = study->notebook.notes;
    if (status)
        kith_size_table_free(table);
    kith_model_free(study->full);
    kith_model_free(study->euclidean);
    kith_subset_free(&study->training);
    kith_subset_free(&study->validation);
    return status;
}

kith_status kith_study_base(kith_study *study, const kith_size *size, const kith_model **base,
                            kith_error *error)
{
    *base = study->full;
    kith_metric chosen = study->full->options.metric;
    if (!kith_size_makes_points(size) || suits_points(chosen))
        return KITH_OK;
    kith_status status = KITH_OK;
    if (!study->euclidean) {
        kith_model_options options = study->options.model;
        options.choose &= ~(unsigned)KITH_CHOOSE_METRIC;
        options.metric = KITH_EUCLIDEAN;
        status = kith_model_fit(&study->training, &options, NULL, &study->euclidean, error);
        kith_notebook_add(&study->notebook, KITH_CHOICE,
                          "the full model goes by %s distance, but projections and centres go by "
                          "euclidean, which is part of their cost (--method)",
                          kith_metric_name(chosen));
    }
    *base = study->euclidean;
    return status;
}

kith_status kith_study_score(const kith_study *study, const kith_reduction *reduction,
                             kith_size_trial *trial, kith_error *error)
{
    *trial = (kith_size_trial){.size = reduction->size,
                               .n_dims = reduction->intake ? reduction->left.matrix.n_columns
                                                           : study->dataset->n_features,
                               .applied = reduction->applied};
    const kith_scaling *frozen = reduction->intake ? &(kith_scaling){0} : &reduction->base->scaling;
    kith_model *model;
    kith_status status = kith_model_fit(&reduction->left, &trial->applied, frozen, &model, error);
    if (!status)
        status = validate(study, model, reduction->intake, trial, error);
    trial->loss = 100 * (study->full_trial.score - trial->score);
    kith_model_free(model);
    return status;
}
