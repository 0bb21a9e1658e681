/* A model's error bars. */
#include "base/memory.h"
#include "tasks/explain/explain.h"

kith_predictor kith_model_predictor(const kith_model *model)
{
    const kith_model_options *options = &model->options;
    return (kith_predictor){.index = model->index,
                            .rows = &model->rows,
                            .targets = kith_subset_examples(&model->training).targets,
                            .vote = {.k = options->k,
                                     .radius = options->radius,
                                     .weighting = options->weighting,
                                     .ties = options->ties,
                                     .row_weights = model->row_weights},
                            .nearest_if_outside = options->outside == KITH_OUTSIDE_NEAREST,
                            .groups = model->training.groups,
                            .seed = options->seed,
                            .run = options->run};
}

kith_status kith_model_calibrate(const kith_model *model, double level,
                                 kith_calibration *calibration, kith_error *error)
{
    *calibration = (kith_calibration){0};
    const kith_dataset *dataset = model->training.dataset;
    kith_status status = kith_dataset_check_labelled(dataset, error);
    if (status)
        return status;
    /* A split of pruned rows is asked about other pruned rows, for which its own can speak. */
    if (kith_model_shrinkage(model).pruning != KITH_PRUNE_NONE && !model->training.rows)
        return kith_fail(
            error, KITH_ERR_DATA,
            "%s was pruned, so its rows are no fair sample to calibrate --interval on: "
            "use the full model, or one with fewer dimensions alone",
            kith_dataset_source(dataset));
    kith_predictor predictor = kith_model_predictor(model);
    kith_error cause;
    status = kith_calibrate(&predictor, level, calibration, &cause);
    return status ? kith_fail(error, status, "%s%s: %s", model->training.rows ? "a split of " : "",
                              kith_dataset_source(dataset), cause.message)
                  : KITH_OK;
}

/* A part of a job that counts queries. */
typedef struct {
    kith_job *job;
    size_t n_before;
} stage;

static bool report_stage(void *context, size_t n_done, size_t n_total)
{
    (void)n_total;
    const stage *s = context;
    atomic_store(&s->job->n_done, s->n_before + n_done);
    return kith_job_continues(s->job);
}

static bool allocate_bounds(const kith_dataset *training, size_t n_rows, kith_bounds *bounds)
{
    if (training->task == KITH_REGRESS) {
        bounds->lower = kith_allocate(n_rows, sizeof *bounds->lower);
        bounds->upper = kith_allocate(n_rows, sizeof *bounds->upper);
        return bounds->lower && bounds->upper;
    }
    bounds->sets = kith_allocate(kith_product(n_rows, training->n_classes), sizeof *bounds->sets);
    return bounds->sets != NULL;
}

static kith_status bound(const kith_model *model, const kith_calibration *calibration,
                         const kith_subset *queries, kith_job *job, kith_predictions *predictions,
                         const kith_bounds *bounds, kith_error *error)
{
    stage own = {job, atomic_load(&job->n_done)};
    kith_predictor predictor = kith_model_predictor(model);
    predictor.run = (kith_run){model->options.run.n_threads, report_stage, &own};
    kith_bounded out = {.values = predictions->values,
                        .lower = bounds->lower,
                        .upper = bounds->upper,
                        .classes = predictions->classes,
                        .sets = bounds->sets,
                        .probabilities = predictions->probabilities};
    kith_matrix placed;
    void *memory;
    kith_status status = kith_model_place(model, &queries->matrix, &placed, &memory, error);
    if (!status)
        status = kith_predict_bounded(&predictor, calibration, &placed, &out, error);
    free(memory);
    predictions->n_outside = out.n_outside;
    if (status == KITH_ERR_DATA)
        return kith_model_blame_overflow(model, queries, error);
    if (!status && !report_stage(&own, predictions->n_rows, predictions->n_rows))
        return kith_fail(error, KITH_ERR_CANCELLED, "the prediction was cancelled");
    return status;
}

kith_status kith_model_bound_subset(const kith_model *model, const kith_calibration *calibration,
                                    const kith_subset *queries, bool with_probabilities,
                                    kith_job *job, kith_predictions *predictions,
                                    kith_bounds *bounds, kith_error *error)
{
    const kith_dataset *training = model->training.dataset;
    size_t n = queries->matrix.n_rows;
    *predictions = (kith_predictions){.n_rows = n};
    *bounds = (kith_bounds){0};
    kith_status status = kith_model_check_queries(model, queries->dataset, error);
    if (!status)
        status = kith_dataset_check_labelled(training, error);
    if (!status && !(kith_predictions_allocate(training, n, with_probabilities, predictions) &&
                     allocate_bounds(training, n, bounds)))
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu predictions", n);
    if (!status)
        status = bound(model, calibration, queries, job, predictions, bounds, error);
    if (!status && predictions->n_outside && model->options.outside == KITH_OUTSIDE_ERROR) {
        /* This fails, and names the first such query. */
        kith_predictions_free(predictions);
        status = kith_model_predict_subset(model, queries, false, job, predictions, error);
    }
    if (status) {
        kith_predictions_free(predictions);
        kith_bounds_free(bounds);
    }
    return status;
}

kith_status kith_model_predict_bounded(const kith_model *model, const kith_calibration *calibration,
                                       const kith_dataset *queries, bool with_probabilities,
                                       kith_predictions *predictions, kith_bounds *bounds,
                                       kith_error *error)
{
    kith_subset all = kith_subset_all(queries);
    kith_job job;
    kith_job_start(&job, &model->options.run, queries->n_rows);
    return kith_model_bound_subset(model, calibration, &all, with_probabilities, &job, predictions,
                                   bounds, error);
}

void kith_bounds_free(kith_bounds *bounds)
{
    if (!bounds)
        return;
    free(bounds->lower);
    free(bounds->upper);
    free(bounds->sets);
    *bounds = (kith_bounds){0};
}
