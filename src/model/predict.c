/* From neighbours to predictions, a batch of queries at a time. */
#include "base/memory.h"
#include "model/stream/batches.h"
#include "table/place.h"

const char *kith_outside_name(kith_outside outside)
{
    static const char *const names[] = {"empty", "nearest", "error"};
    return (unsigned)outside < KITH_N_OUTSIDE_RULES ? names[outside] : NULL;
}

/* One call of kith_model_predict_subset. */
typedef struct {
    const kith_model *model;
    const kith_subset *queries;
    kith_predictions *out;
} prediction;

/* Writes the predictions of the queries from `first`, whose lists these are. */
static kith_status vote(const prediction *p, const kith_neighbours *lists, size_t first,
                        const kith_vote_options *options, kith_error *error)
{
    const kith_subset *training = &p->model->training;
    size_t n_rows = training->matrix.n_rows, n_classes = training->dataset->n_classes;
    if (p->out->values)
        return kith_vote_regress(lists, training->values, n_rows, 1, options,
                                 p->out->values + first, error);
    double *probabilities =
        p->out->probabilities ? p->out->probabilities + first * n_classes : NULL;
    return kith_vote_classify(lists, training->classes, n_rows, n_classes, options,
                              p->out->classes + first, probabilities, error);
}

static kith_status settle_outsider(const prediction *p, size_t query, kith_error *error)
{
    const kith_model_options *options = &p->model->options;
    p->out->n_outside++;
    if (options->outside == KITH_OUTSIDE_EMPTY)
        return KITH_OK;
    if (options->outside == KITH_OUTSIDE_ERROR)
        return kith_fail(
            error, KITH_ERR_DATA,
            "%s: no training row is within the radius %g; widen it, or give --outside nearest or "
            "--outside empty",
            kith_place(p->queries->dataset->table, kith_subset_table_row(p->queries, query),
                       KITH_WHOLE)
                .text,
            options->radius);

    kith_matrix one = kith_matrix_slice(&p->queries->matrix, query, 1);
    kith_neighbours nearest;
    kith_status status = kith_model_find(
        p->model, &one, 1, (kith_run){.n_threads = options->run.n_threads}, &nearest, error);
    if (status == KITH_ERR_DATA)
        return kith_model_blame_overflow(p->model, p->queries, error);
    if (!status)
        status = vote(p, &nearest, query, NULL, error);
    kith_neighbours_free(&nearest);
    return status;
}

static kith_status predict_batch(const prediction *p, kith_batches *batches, kith_error *error)
{
    const kith_model_options *options = &p->model->options;
    kith_neighbours lists;
    kith_status status = kith_batches_next(batches, &lists, error);
    kith_vote_options rules = {.k = options->k,
                               .radius = options->radius,
                               .weighting = options->weighting,
                               .ties = options->ties,
                               .row_weights = p->model->row_weights};
    if (!status)
        status = vote(p, &lists, batches->first, &rules, error);
    for (size_t i = 0; !status && i < lists.n_queries; i++) {
        size_t nearest = kith_neighbours_start(&lists, i);
        if (nearest == kith_neighbours_start(&lists, i + 1))
            status = settle_outsider(p, batches->first + i, error);
        else
            p->out->n_repeats += lists.distances[nearest] == 0;
    }
    kith_neighbours_free(&lists);
    return status;
}

bool kith_predictions_allocate(const kith_dataset *training, size_t n_rows, bool with_probabilities,
                               kith_predictions *out)
{
    if (training->task == KITH_REGRESS) {
        out->values = kith_allocate(n_rows, sizeof *out->values);
        return out->values != NULL;
    }
    out->classes = kith_allocate(n_rows, sizeof *out->classes);
    if (with_probabilities)
        out->probabilities =
            kith_allocate(kith_product(n_rows, training->n_classes), sizeof(double));
    return out->classes && (out->probabilities || !with_probabilities);
}

kith_status kith_model_predict_subset(const kith_model *model, const kith_subset *queries,
                                      bool with_probabilities, kith_job *job,
                                      kith_predictions *predictions, kith_error *error)
{
    const kith_dataset *training = model->training.dataset;
    size_t n_queries = queries->matrix.n_rows, n_rows = model->training.matrix.n_rows;
    *predictions = (kith_predictions){.n_rows = n_queries};
    kith_status status = kith_model_check_queries(model, queries->dataset, error);
    if (!status)
        status = kith_dataset_check_labelled(training, error);
    if (!status && !kith_predictions_allocate(training, n_queries, with_probabilities, predictions))
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu predictions", n_queries);

    size_t k = model->options.k;
    size_t n_listed = k + (k && k < n_rows && model->options.weighting == KITH_WEIGHTS_LINEAR);
    kith_batches batches = {.model = model, .queries = queries, .k = n_listed, .job = job};
    prediction p = {model, queries, predictions};
    while (!status && kith_batches_remain(&batches))
        status = predict_batch(&p, &batches, error);
    if (status)
        kith_predictions_free(predictions);
    return status;
}

kith_status kith_model_predict(const kith_model *model, const kith_dataset *queries,
                               bool with_probabilities, kith_predictions *predictions,
                               kith_error *error)
{
    kith_subset all = kith_subset_all(queries);
    kith_job job;
    kith_job_start(&job, &model->options.run, queries->n_rows);
    return kith_model_predict_subset(model, &all, with_probabilities, &job, predictions, error);
}

void kith_predictions_free(kith_predictions *predictions)
{
    if (!predictions)
        return;
    free(predictions->classes);
    free(predictions->probabilities);
    free(predictions->values);
    *predictions = (kith_predictions){0};
}
