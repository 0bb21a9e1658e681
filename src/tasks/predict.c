/* Predicting a table: by the model's vote, and with a calibration by conformal/ too. */
#include "base/memory.h"
#include "tasks/tasks.h"

/* The most probabilities and members of sets in a batch that is handed over. */
enum { BATCH_CELLS = 1 << 22 };

static kith_status predict(const kith_queries *queries, const kith_predict_options *options,
                           kith_predictions *result, kith_error *error)
{
    size_t n_rows = queries->points.n_rows, n_classes = queries->model->rows.targets.n_classes;
    bool is_by_class = n_classes > 0 && (options->with_probabilities || options->calibration);
    size_t most =
        options->on_batch && is_by_class ? kith_min(BATCH_CELLS / n_classes + 1, n_rows) : n_rows;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_arena *memory = options->on_batch ? &scratch : kith_result_arena(result);
    kith_predictions room = kith_predictions_allocate(
        queries->model, most, options->with_probabilities, options->calibration, memory);
    if (memory->failed)
        return kith_fail_memory(error, "for %zu predictions", most);
    *result = options->on_batch ? (kith_predictions){.n_rows = n_rows} : room;

    kith_job job;
    kith_job_start(&job, &options->run, n_rows);
    for (size_t first = 0; first < n_rows; first += most) {
        kith_queries some = kith_queries_slice(queries, first, kith_min(most, n_rows - first));
        kith_predictions batch = kith_predictions_slice(&room, n_classes, 0, some.points.n_rows);
        KITH_TRY(kith_queries_predict_bounded(&some, options->calibration, &job, &batch, error));
        result->n_outside += batch.n_outside;
        result->n_rejected += batch.n_rejected;
        result->n_duplicates += batch.n_duplicates;
        if (options->on_batch && !options->on_batch(options->context, first, &batch))
            return kith_fail(error, KITH_ERR_CANCELLED, "the prediction was cancelled");
    }
    return KITH_OK;
}

kith_status kith_model_predict(const kith_model *model, const kith_table *table,
                               const kith_predict_options *options, kith_predictions **predictions,
                               kith_error *error)
{
    options = options ? options : &(const kith_predict_options){0};
    *predictions = NULL;
    KITH_TRY(kith_rows_check_labelled(&model->rows, error));
    KITH_TRY(kith_model_check_committed(model, error));
    KITH_SCOPED_RESULT kith_predictions *result = kith_result_create(sizeof *result);
    if (!result)
        return kith_fail_memory(error, "for predictions");
    KITH_SCOPED_ROWS rows = {0};
    KITH_SCOPED_QUERIES queries = {0};
    kith_input input = {table, .diagnostics = options->diagnostics};
    KITH_TRY(kith_model_encode(model, &input, &options->run, &rows, error));
    KITH_TRY(kith_queries_open(model, &rows, &options->run, &queries, error));
    KITH_TRY(kith_queries_filter(&queries, table, &options->filter, error));
    if (options->calibration && !kith_row_filter_is_empty(&queries.filter))
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_LEVEL),
            "intervals and sets are calibrated on all rows, so they would not hold under a filter");
    KITH_TRY(predict(&queries, options, result, error));
    *predictions = kith_steal(&result);
    return KITH_OK;
}
