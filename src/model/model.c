/* Fitting, searching and predicting. */
#include "model/model.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "table/wording.h"

/* Predictions hold the lists of one batch at a time. A batch has as many queries as surely fit
 * this many neighbours, but enough to keep the search's tiles and threads full. */
enum { BATCH_NEIGHBOURS = 1 << 23, MIN_BATCH_QUERIES = 256 };

const char *kith_outside_name(kith_outside outside)
{
    static const char *const names[] = {"empty", "nearest", "error"};
    return (unsigned)outside < KITH_N_OUTSIDE_RULES ? names[outside] : NULL;
}

static kith_status check_options(const kith_subset *training, const kith_model_options *options,
                                 kith_error *error)
{
    const kith_dataset *dataset = training->dataset;
    size_t n_rows = training->matrix.n_rows;
    if (options->k > n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but %s%s has %zu training row%s: choose k from 1 to %zu",
                         options->k, training->rows ? "a split of " : "",
                         kith_dataset_source(dataset), n_rows, kith_plural(n_rows), n_rows);
    if (!kith_outside_name(options->outside))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no rule for queries outside the radius",
                         (int)options->outside);
    if (options->metric == KITH_HAVERSINE && !dataset->coordinates)
        return kith_fail(error, KITH_ERR_ARGUMENT, "haversine needs %s read as coordinates",
                         kith_dataset_source(dataset));
    for (size_t i = 0; options->metric == KITH_COSINE && i < dataset->n_features; i++)
        if (dataset->features[i].is_category)
            return kith_fail(
                error, KITH_ERR_DATA,
                "%s: cosine cannot compare categories; leave the column "
                "out with --drop, or choose another --metric",
                kith_place(dataset->table, KITH_WHOLE, dataset->features[i].column).text);
    return KITH_OK;
}

/* `is_category` is scratch, of one item a feature. */
static kith_status build_index(kith_model *model, bool *is_category, kith_error *error)
{
    const kith_dataset *dataset = model->training.dataset;
    kith_model_options *options = &model->options;
    kith_index_options index = {.space = {.metric = options->metric,
                                          .p = options->p,
                                          .on_earth = options->metric == KITH_HAVERSINE},
                                .algorithm = options->algorithm,
                                .borrow = true,
                                .run = {.n_threads = options->run.n_threads}};
    for (size_t i = 0; i < dataset->n_features; i++) {
        is_category[i] = dataset->features[i].is_category;
        if (is_category[i])
            index.space.is_category = is_category;
    }
    bool is_array = kith_table_describe(dataset->table)->format != KITH_FORMAT_DELIMITED;
    if (options->scale == KITH_SCALE_AUTO && (dataset->for_search || is_array))
        options->scale = KITH_SCALE_NONE;
    kith_status status = kith_scale_fit(&model->training.matrix, &index.space, &index.run,
                                        &options->scale, model->weights, error);
    if (status)
        return status == KITH_ERR_DATA ? kith_model_blame_scaling(model, error) : status;
    index.space.weights = options->scale == KITH_SCALE_NONE ? NULL : model->weights;
    status = kith_index_create(&model->training.matrix, &index, &model->index, error);
    return status == KITH_ERR_DATA ? kith_model_blame_overflow(model, NULL, error) : status;
}

kith_status kith_model_fit(const kith_subset *training, const kith_model_options *options,
                           kith_model **model, kith_error *error)
{
    *model = NULL;
    kith_status status = check_options(training, options, error);
    if (status)
        return status;
    kith_model *made = calloc(1, sizeof *made);
    if (!made)
        return kith_dataset_no_memory(training->dataset, error);
    size_t n_features = training->matrix.n_columns;
    *made = (kith_model){.training = *training,
                         .options = *options,
                         .weights = kith_allocate(n_features, sizeof(double))};
    bool *is_category = kith_allocate(n_features, sizeof *is_category);
    if (made->weights && is_category)
        status = build_index(made, is_category, error);
    else
        status = kith_dataset_no_memory(training->dataset, error);
    free(is_category);
    if (status)
        kith_model_free(made);
    else
        *model = made;
    return status;
}

kith_status kith_model_create(const kith_dataset *training, const kith_model_options *options,
                              kith_model **model, kith_error *error)
{
    kith_subset all = kith_subset_all(training);
    return kith_model_fit(&all, options, model, error);
}

void kith_model_free(kith_model *model)
{
    if (!model)
        return;
    kith_index_free(model->index);
    free(model->weights);
    free(model);
}

kith_model_info kith_model_describe(const kith_model *model)
{
    return (kith_model_info){model->options.scale, kith_index_describe(model->index)};
}

static kith_status check_queries(const kith_model *model, const kith_dataset *queries,
                                 kith_error *error)
{
    const kith_dataset *training = model->training.dataset;
    if (queries != training && queries->training != training)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s was not matched to the model's dataset",
                         kith_dataset_source(queries));
    return KITH_OK;
}

static kith_matrix slice(const kith_matrix *matrix, size_t first, size_t n_rows)
{
    kith_matrix part = *matrix;
    part.values = kith_matrix_row(matrix, first);
    part.n_rows = n_rows;
    return part;
}

/* The k nearest, or all within the radius if k is 0. `queries` may be NULL. */
static kith_status find_lists(const kith_model *model, const kith_matrix *queries, size_t k,
                              kith_run run, kith_neighbours *lists, kith_error *error)
{
    kith_search_options options = {.run = run};
    *lists = (kith_neighbours){0};
    if (k == 0)
        return kith_index_search_radius(model->index, queries, model->options.radius, &options,
                                        lists, error);
    size_t n_queries = queries ? queries->n_rows : model->training.matrix.n_rows;
    *lists =
        (kith_neighbours){.n_queries = n_queries,
                          .k = k,
                          .rows = kith_allocate(kith_product(n_queries, k), sizeof(int64_t)),
                          .distances = kith_allocate(kith_product(n_queries, k), sizeof(double))};
    kith_status status;
    if (lists->rows && lists->distances)
        status = kith_index_search(model->index, queries, k, &options, lists->rows,
                                   lists->distances, error);
    else
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu neighbours of %zu queries", k,
                           n_queries);
    if (status)
        kith_neighbours_free(lists);
    return status;
}

kith_status kith_model_search(const kith_model *model, const kith_dataset *queries,
                              kith_neighbours *neighbours, kith_error *error)
{
    *neighbours = (kith_neighbours){0};
    const kith_subset *training = &model->training;
    size_t k = model->options.k;
    kith_status status = queries ? check_queries(model, queries, error) : KITH_OK;
    if (status)
        return status;
    if (!queries && k == training->matrix.n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but a row of %s has only %zu others",
                         k, kith_dataset_source(training->dataset), k - 1);

    status = find_lists(model, queries ? &queries->matrix : NULL, k, model->options.run, neighbours,
                        error);
    if (status == KITH_ERR_DATA) {
        kith_subset asked = queries ? kith_subset_all(queries) : *training;
        return kith_model_blame_overflow(model, &asked, error);
    }
    size_t n_entries = status ? 0 : kith_neighbours_start(neighbours, neighbours->n_queries);
    for (size_t i = 0; i < n_entries; i++)
        neighbours->rows[i] = (int64_t)kith_subset_table_row(training, (size_t)neighbours->rows[i]);
    return status;
}

/* One call of kith_model_predict_subset. */
typedef struct {
    const kith_model *model;
    const kith_subset *queries;
    kith_predictions *out;
    kith_job *job;
    size_t n_reported; /* queries of the current batch that the job has been told of */
} prediction;

static bool relay_progress(void *context, size_t n_done, size_t n_total)
{
    (void)n_total;
    prediction *p = context;
    kith_job_advance(p->job, n_done - p->n_reported);
    p->n_reported = n_done;
    return kith_job_continues(p->job);
}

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

    kith_matrix one = slice(&p->queries->matrix, query, 1);
    kith_neighbours nearest;
    kith_status status = find_lists(
        p->model, &one, 1, (kith_run){.n_threads = options->run.n_threads}, &nearest, error);
    if (status == KITH_ERR_DATA)
        return kith_model_blame_overflow(p->model, p->queries, error);
    if (!status)
        status = vote(p, &nearest, query, NULL, error);
    kith_neighbours_free(&nearest);
    return status;
}

static kith_status predict_batch(prediction *p, size_t first, size_t n, size_t n_listed,
                                 kith_error *error)
{
    const kith_model_options *options = &p->model->options;
    kith_matrix batch = slice(&p->queries->matrix, first, n);
    kith_run run = {options->run.n_threads, relay_progress, p};
    kith_neighbours lists;
    p->n_reported = 0;
    kith_status status = find_lists(p->model, &batch, n_listed, run, &lists, error);
    if (status == KITH_ERR_DATA)
        return kith_model_blame_overflow(p->model, p->queries, error);

    kith_vote_options rules = {.k = options->k,
                               .radius = options->radius,
                               .weighting = options->weighting,
                               .ties = options->ties};
    if (!status)
        status = vote(p, &lists, first, &rules, error);
    for (size_t i = 0; !status && i < n; i++)
        if (kith_neighbours_start(&lists, i) == kith_neighbours_start(&lists, i + 1))
            status = settle_outsider(p, first + i, error);
    kith_neighbours_free(&lists);
    if (!status && !relay_progress(p, n, n))
        return kith_fail(error, KITH_ERR_CANCELLED, "the prediction was cancelled");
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
    kith_status status = check_queries(model, queries->dataset, error);
    if (!status && !training->classes && !training->values)
        status = kith_fail(error, KITH_ERR_ARGUMENT, "%s was read without labels",
                           kith_dataset_source(training));
    if (!status && !kith_predictions_allocate(training, n_queries, with_probabilities, predictions))
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu predictions", n_queries);

    size_t k = model->options.k;
    size_t n_listed = k + (k && k < n_rows && model->options.weighting == KITH_WEIGHTS_LINEAR);
    size_t batch = kith_max(BATCH_NEIGHBOURS / (n_listed ? n_listed : n_rows), MIN_BATCH_QUERIES);
    prediction p = {.model = model, .queries = queries, .out = predictions, .job = job};
    for (size_t first = 0; !status && first < n_queries; first += batch)
        status = predict_batch(&p, first, kith_min(batch, n_queries - first), n_listed, error);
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
