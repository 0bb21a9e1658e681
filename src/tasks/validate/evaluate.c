/* Scoring a model on rows that it was not made from. */
#include "tasks/validate/evaluate.h"

#include "base/memory.h"

static kith_status score(const kith_dataset *dataset, const int32_t *classes, const double *values,
                         const kith_predictions *predicted, kith_evaluation *out, kith_error *error)
{
    size_t n = predicted->n_rows, n_classes = dataset->n_classes;
    out->n_test = n;
    out->n_outside = predicted->n_outside;
    out->n_repeats = predicted->n_repeats;
    if (dataset->task == KITH_REGRESS) {
        out->regression = kith_score_values(values, predicted->values, n);
        return KITH_OK;
    }
    bool has_confusion = n_classes <= KITH_MAX_CONFUSION_CLASSES;
    out->per_class = kith_allocate(n_classes, sizeof *out->per_class);
    if (has_confusion)
        out->confusion = kith_allocate(n_classes * n_classes, sizeof *out->confusion);
    if (!out->per_class || (has_confusion && !out->confusion))
        return kith_dataset_no_memory(dataset, error);
    kith_status status = kith_score_classes(classes, predicted->classes, n, n_classes,
                                            &out->classification, out->per_class, error);
    if (!status && has_confusion)
        status =
            kith_score_confusion(classes, predicted->classes, n, n_classes, out->confusion, error);
    return status;
}

kith_status kith_model_examine(const kith_model *model, const kith_dataset *test,
                               kith_examiner examiner, kith_evaluation *evaluation,
                               kith_error *error)
{
    *evaluation = (kith_evaluation){.n_train = model->training.matrix.n_rows,
                                    .model = kith_model_describe(model)};
    kith_predictions predicted = {0};
    kith_subset all = kith_subset_all(test);
    kith_job job;
    kith_job_start(&job, &model->options.run, test->n_rows);
    kith_status status = kith_dataset_check_labelled(test, error);
    if (!status)
        status = examiner.predict(examiner.context, model, &all, &job, &predicted, error);
    if (!status)
        status = score(test, test->classes, test->values, &predicted, evaluation, error);
    kith_predictions_free(&predicted);
    if (status)
        kith_evaluation_free(evaluation);
    return status;
}

/* The folds' truths and predictions, one fold after the other. */
typedef struct {
    const kith_dataset *dataset;
    const kith_model_options *options;
    kith_examiner examiner;
    size_t *folds;
    kith_job job;
    kith_predictions truth, predicted;
} validation;

static void append(kith_predictions *to, const int32_t *classes, const double *values, size_t n)
{
    for (size_t i = 0; i < n; i++, to->n_rows++)
        if (classes)
            to->classes[to->n_rows] = classes[i];
        else
            to->values[to->n_rows] = values[i];
}

static kith_status run_fold(validation *v, size_t fold, kith_evaluation *out, kith_error *error)
{
    kith_subset training = {0}, held = {0};
    kith_model *model = NULL;
    kith_predictions predicted = {0};
    kith_model_options options = *v->options;
    options.run.progress = NULL; /* the job tells of all folds together */
    kith_status status = kith_subset_of_fold(v->dataset, v->folds, fold, false, &training, error);
    if (!status)
        status = kith_subset_of_fold(v->dataset, v->folds, fold, true, &held, error);
    if (!status)
        status = kith_model_fit(&training, &options, NULL, &model, error);
    if (!status)
        status = v->examiner.predict(v->examiner.context, model, &held, &v->job, &predicted, error);
    if (!status) {
        append(&v->truth, held.classes, held.values, predicted.n_rows);
        append(&v->predicted, predicted.classes, predicted.values, predicted.n_rows);
        v->predicted.n_outside += predicted.n_outside;
        v->predicted.n_repeats += predicted.n_repeats;
        if (fold == 0)
            out->model = kith_model_describe(model);
        if (out->by_fold)
            out->by_fold[fold] = model->options;
    }
    kith_predictions_free(&predicted);
    kith_model_free(model);
    kith_subset_free(&training);
    kith_subset_free(&held);
    return status;
}

static kith_status validate(validation *v, const kith_split *split, kith_evaluation *out,
                            kith_error *error)
{
    const kith_dataset *dataset = v->dataset;
    size_t n_rows = dataset->n_rows;
    kith_status status = kith_dataset_split(dataset, split, &v->folds, error);
    if (status)
        return status;
    if (split->n_folds && !(out->by_fold = kith_allocate(split->n_folds, sizeof *out->by_fold)))
        return kith_dataset_no_memory(dataset, error);
    size_t n_run = kith_max(split->n_folds, 1), n_scored = 0;
    for (size_t row = 0; row < n_rows; row++)
        n_scored += v->folds[row] < n_run;
    out->n_train = split->n_folds ? n_rows : n_rows - n_scored;

    kith_job_start(&v->job, &v->options->run, n_scored);
    for (size_t fold = 0; !status && fold < n_run; fold++)
        status = run_fold(v, fold, out, error);
    kith_model *whole = NULL;
    if (!status && split->n_folds && v->options->choose)
        status = kith_model_create(dataset, v->options, &whole, error);
    if (whole)
        out->model = kith_model_describe(whole);
    kith_model_free(whole);
    return status ? status
                  : score(dataset, v->truth.classes, v->truth.values, &v->predicted, out, error);
}

kith_status kith_dataset_examine(const kith_dataset *dataset, const kith_model_options *options,
                                 const kith_split *split, kith_examiner examiner,
                                 kith_evaluation *evaluation, kith_error *error)
{
    *evaluation = (kith_evaluation){0};
    kith_status status = kith_dataset_check_labelled(dataset, error);
    if (status)
        return status;
    validation v = {.dataset = dataset, .options = options, .examiner = examiner};
    if (kith_predictions_allocate(dataset, dataset->n_rows, false, &v.truth) &&
        kith_predictions_allocate(dataset, dataset->n_rows, false, &v.predicted))
        status = validate(&v, split, evaluation, error);
    else
        status = kith_dataset_no_memory(dataset, error);
    free(v.folds);
    kith_predictions_free(&v.truth);
    kith_predictions_free(&v.predicted);
    if (status)
        kith_evaluation_free(evaluation);
    return status;
}

static kith_status only_predict(void *context, const kith_model *model, const kith_subset *held,
                                kith_job *job, kith_predictions *predictions, kith_error *error)
{
    (void)context;
    return kith_model_predict_subset(model, held, false, job, predictions, error);
}

kith_status kith_model_evaluate(const kith_model *model, const kith_dataset *test,
                                kith_evaluation *evaluation, kith_error *error)
{
    return kith_model_examine(model, test, (kith_examiner){only_predict, NULL}, evaluation, error);
}

kith_status kith_dataset_evaluate(const kith_dataset *dataset, const kith_model_options *options,
                                  const kith_split *split, kith_evaluation *evaluation,
                                  kith_error *error)
{
    return kith_dataset_examine(dataset, options, split, (kith_examiner){only_predict, NULL},
                                evaluation, error);
}

void kith_evaluation_free(kith_evaluation *evaluation)
{
    if (!evaluation)
        return;
    free(evaluation->by_fold);
    free(evaluation->per_class);
    free(evaluation->confusion);
    *evaluation = (kith_evaluation){0};
}
