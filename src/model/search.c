/* From another table's rows to their neighbours. */
#include "base/diagnostics.h"
#include "model/model.h"
#include "model/out_of_range.h"
#include "model/overflow.h"

kith_status kith_model_match(const kith_model *model, const kith_table *table, kith_role *roles,
                             kith_error *error)
{
    kith_rows rows = {0};
    kith_status status =
        kith_schema_match(model->schema, &(kith_input){.table = table}, &rows, error);
    const kith_column_map *map = &rows.columns;
    const kith_schema *schema = model->schema;
    size_t n_columns = !status && roles ? kith_table_describe(table)->n_columns : 0;
    for (size_t c = 0; c < n_columns; c++)
        roles[c] = map->label.table && c == map->label.column   ? KITH_ROLE_LABEL
                   : map->id.table && c == map->id.column       ? KITH_ROLE_ID
                   : map->group.table && c == map->group.column ? KITH_ROLE_GROUP
                                                                : KITH_ROLE_LEFT_OUT;
    for (size_t i = 0; n_columns && i < map->n_features; i++)
        if (map->features[i] < n_columns)
            roles[map->features[i]] =
                i < schema->n_features ? schema->roles[schema->features[i]] : KITH_ROLE_NUMBER;
    kith_rows_free(&rows);
    return status;
}

kith_status kith_model_encode(const kith_model *model, const kith_input *input, const kith_run *run,
                              kith_rows *rows, kith_error *error)
{
    *rows = (kith_rows){0};
    kith_run quiet = kith_run_without_progress(run);
    kith_status status = kith_schema_match(model->schema, input, rows, error);
    if (!status)
        status = kith_schema_encode(model->schema, input, rows, error);
    if (!status && input->purpose != KITH_AS_ADDITION)
        status = kith_diagnose_out_of_range(model, rows, &quiet, input->diagnostics, error);
    if (!status)
        status = kith_model_make_points(model, &quiet, rows, error);
    return kith_diagnostics_check(input->diagnostics, status, error);
}

/* Sparse files state no width, so queries may have features that no training row uses. */
static kith_status widen(const kith_model *model, size_t n_columns, const kith_run *run,
                         kith_model **wider, kith_error *error)
{
    kith_rows rows = kith_rows_view(&model->rows);
    rows.matrix.n_columns = n_columns;
    kith_status status = kith_model_derive(model, &rows, wider, error);
    if (!status)
        status = kith_model_keep_transforms(*wider, &model->applied, model, error);
    return status ? status : kith_model_build_index(*wider, model->memory_bytes, run, error);
}

kith_status kith_queries_open(const kith_model *model, const kith_rows *rows, const kith_run *run,
                              kith_queries *queries, kith_error *error)
{
    *queries = (kith_queries){.model = model, .rows = kith_rows_view(rows)};
    kith_run quiet = kith_run_without_progress(run);
    kith_matrix *matrix = &queries->rows.matrix;
    kith_status status = kith_model_check_indexed(model, error);
    if (!status && model->schema && kith_matrix_is_sparse(matrix)) {
        if (matrix->n_columns > model->points.n_columns)
            status = widen(model, matrix->n_columns, &quiet, &queries->widened, error);
        else
            matrix->n_columns = model->points.n_columns;
    }
    if (status)
        return status;
    queries->model = queries->widened ? queries->widened : model;
    return kith_transforms_apply(&model->transforms, &queries->rows, &quiet, &queries->points,
                                 &queries->memory, error);
}

void kith_queries_close(kith_queries *queries)
{
    kith_model_free(queries->widened);
    kith_arena_release(&queries->memory);
    *queries = (kith_queries){0};
}

kith_queries kith_queries_own(const kith_model *model)
{
    return (kith_queries){model, kith_rows_view(&model->rows), .points = model->points};
}

kith_queries kith_queries_slice(const kith_queries *queries, size_t first, size_t n_rows)
{
    return (kith_queries){queries->model, kith_rows_slice(&queries->rows, first, n_rows),
                          .points = kith_matrix_slice(&queries->points, first, n_rows)};
}

kith_batches kith_queries_search(const kith_queries *queries, size_t k, kith_job *job)
{
    const kith_model *model = queries->model;
    return (kith_batches){.index = model->index,
                          .queries = &queries->points,
                          .k = k,
                          .radius = model->applied.radius,
                          .memory_bytes = model->memory_bytes,
                          .job = job};
}

bool kith_queries_next(const kith_queries *queries, kith_batches *batches, kith_status *status,
                       kith_error *error)
{
    if (kith_batches_next(batches, status, error))
        return true;
    kith_locate_overflow(queries->model, &queries->rows, *status, error);
    return false;
}

static kith_status search(const kith_queries *queries, bool are_own,
                          const kith_query_options *options, kith_neighbours *neighbours,
                          kith_error *error)
{
    const kith_model *model = queries->model;
    size_t k = options->k ? options->k : model->applied.k, n_rows = model->points.n_rows;
    if (k > n_rows - are_own)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_K_ABOVE_ROWS, .setting = KITH_SETTING_K),
            are_own ? "k is %zu, but a row of %s has only %zu others"
                    : "k is %zu, but %s has only %zu rows",
            k, kith_rows_source(&model->rows), n_rows - are_own);
    kith_job job;
    kith_job_start(&job, &options->run, queries->points.n_rows);
    kith_batches batches = kith_queries_search(queries, k, &job);
    batches.are_own = are_own;
    batches.memory_bytes = options->on_batch ? batches.memory_bytes : SIZE_MAX;
    kith_status status = KITH_OK;
    while (!status && kith_queries_next(queries, &batches, &status, error))
        if (!options->on_batch)
            *neighbours = kith_batches_keep(&batches);
        else if (!options->on_batch(options->context, batches.first, &batches.lists))
            status = kith_fail(error, KITH_ERR_CANCELLED, "the search was cancelled");
    kith_batches_close(&batches);
    return status;
}

kith_status kith_model_search(const kith_model *model, const kith_table *table,
                              const kith_query_options *options, kith_neighbours *neighbours,
                              kith_error *error)
{
    options = options ? options : &(const kith_query_options){0};
    if (neighbours)
        *neighbours = (kith_neighbours){0};
    kith_rows rows = {0};
    kith_queries queries = kith_queries_own(model);
    kith_input input = {table, .diagnostics = options->diagnostics};
    kith_status status = kith_model_check_indexed(model, error);
    if (!status && table &&
        !(status = kith_model_encode(model, &input, &options->run, &rows, error)))
        status = kith_queries_open(model, &rows, &options->run, &queries, error);
    if (!status)
        status = search(&queries, !table, options, neighbours, error);
    kith_queries_close(&queries);
    kith_rows_free(&rows);
    return status;
}
