/* From another table's rows to their neighbours. */
#include "model/model.h"

kith_status kith_model_match(const kith_model *model, const kith_table *table, kith_role *roles,
                             kith_error *error)
{
    KITH_SCOPED_ROWS rows = {0};
    KITH_TRY(kith_schema_match(model->schema, &(kith_input){.table = table}, &rows, error));
    const kith_column_map *map = &rows.columns;
    size_t n_columns = roles ? kith_table_describe(table)->n_columns : 0;
    if (rows.aligned) { /* so the map is another table's */
        for (size_t c = 0; c < n_columns; c++)
            roles[c] = c == 0 && map->label.table ? KITH_ROLE_LABEL : KITH_ROLE_NUMBER;
        return KITH_OK;
    }
    for (size_t c = 0; c < n_columns; c++)
        roles[c] = map->label.table && c == map->label.column   ? KITH_ROLE_LABEL
                   : map->id.table && c == map->id.column       ? KITH_ROLE_ID
                   : map->group.table && c == map->group.column ? KITH_ROLE_GROUP
                   : map->time.table && c == map->time.column   ? KITH_ROLE_TIME
                                                                : KITH_ROLE_LEFT_OUT;
    for (size_t i = 0; i < map->n_features; i++)
        if (map->features[i] < n_columns)
            roles[map->features[i]] = kith_schema_feature_role(model->schema, i);
    return KITH_OK;
}

kith_status kith_model_encode_values(const kith_model *model, const kith_input *input,
                                     const kith_run *run, kith_rows *rows, kith_error *error)
{
    kith_run quiet = kith_run_without_progress(run);
    KITH_TRY(kith_schema_match(model->schema, input, rows, error));
    KITH_TRY(kith_schema_encode(model->schema, input, rows, error));
    if (input->purpose != KITH_AS_ADDITION)
        KITH_TRY(kith_diagnose_out_of_range(model, rows, &quiet, input->diagnostics, error));
    return kith_diagnostics_check(input->diagnostics, KITH_OK, error);
}

kith_status kith_model_encode(const kith_model *model, const kith_input *input, const kith_run *run,
                              kith_rows *rows, kith_error *error)
{
    kith_run quiet = kith_run_without_progress(run);
    KITH_TRY(kith_model_encode_values(model, input, run, rows, error));
    return kith_model_make_points(model, &quiet, rows, error);
}

kith_status kith_queries_open(const kith_model *model, const kith_rows *rows, const kith_run *run,
                              kith_queries *queries, kith_error *error)
{
    *queries = (kith_queries){.model = model, .rows = kith_rows_view(rows)};
    KITH_TRY(kith_model_check_indexed(model, error));
    kith_run quiet = kith_run_without_progress(run);
    /* Sparse files state no width, so queries may have features that no training row uses. */
    kith_matrix *matrix = &queries->rows.matrix;
    const bool may_differ = model->schema && kith_matrix_is_sparse(matrix);
    if (may_differ)
        matrix->n_columns = kith_max(matrix->n_columns, model->points.n_columns);
    if (may_differ && matrix->n_columns > model->points.n_columns) {
        KITH_TRY(kith_model_derive(model, NULL, &queries->widened, error));
        queries->widened->rows.matrix.n_columns = matrix->n_columns;
        KITH_TRY(kith_model_keep_transforms(queries->widened, &model->applied, model, error));
        KITH_TRY(kith_model_build_index(queries->widened, model->memory_bytes, &quiet, error));
        queries->model = queries->widened;
    }
    return kith_transforms_apply(&model->transforms, &queries->rows, &quiet, &queries->points,
                                 &queries->rows.memory, error);
}

kith_status kith_queries_open_own(const kith_model *model, const kith_run *run,
                                  kith_queries *queries, kith_error *error)
{
    kith_rows rows = kith_rows_view(&model->rows);
    rows.are_left_out = kith_model_learned(model);
    *queries = (kith_queries){model, rows, .points = model->points};
    return rows.are_left_out ? kith_queries_open(model, &rows, run, queries, error) : KITH_OK;
}

void kith_queries_close(kith_queries *queries)
{
    kith_model_release(&queries->widened);
    kith_rows_free(&queries->rows);
}

kith_queries kith_queries_slice(const kith_queries *queries, size_t first, size_t n_rows)
{
    return (kith_queries){queries->model, kith_rows_slice(&queries->rows, first, n_rows),
                          .points = kith_matrix_slice(&queries->points, first, n_rows),
                          .filter = kith_row_filter_from(queries->filter, first)};
}

kith_batches kith_queries_search(const kith_queries *queries, size_t k, kith_job *job)
{
    const kith_model *model = queries->model;
    return (kith_batches){.index = model->index,
                          .queries = &queries->points,
                          .are_moved = queries->rows.are_left_out,
                          .filter = queries->filter,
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

static kith_status search(const kith_queries *queries, size_t k, bool are_own,
                          const kith_query_options *options, kith_neighbours *neighbours,
                          kith_error *error)
{
    kith_job job;
    kith_job_start(&job, &options->run, queries->points.n_rows);
    KITH_SCOPED(kith_batches_close) kith_batches batches = kith_queries_search(queries, k, &job);
    batches.are_own = are_own;
    batches.is_capped = options->has_max_distance;
    batches.radius = options->has_max_distance ? options->max_distance : batches.radius;
    batches.memory_bytes = options->on_batch ? batches.memory_bytes : SIZE_MAX;
    kith_status status = KITH_OK;
    while (kith_queries_next(queries, &batches, &status, error))
        if (neighbours && !options->on_batch)
            *neighbours = kith_batches_keep(&batches);
        else if (options->on_batch &&
                 !options->on_batch(options->context, batches.first, &batches.lists))
            return kith_fail(error, KITH_ERR_CANCELLED, "the search was cancelled");
    return status;
}

kith_status kith_model_search(const kith_model *model, const kith_table *table,
                              const kith_query_options *options, kith_neighbours *neighbours,
                              kith_error *error)
{
    options = options ? options : &(const kith_query_options){0};
    if (neighbours)
        *neighbours = (kith_neighbours){0};
    else if (!options->on_batch)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the search has nowhere to put its lists");
    KITH_TRY(kith_model_check_indexed(model, error));
    KITH_SCOPED_ROWS rows = {0};
    KITH_SCOPED_QUERIES queries = {0};
    if (table) {
        kith_input input = {table, .diagnostics = options->diagnostics};
        KITH_TRY(kith_model_encode(model, &input, &options->run, &rows, error));
        KITH_TRY(kith_queries_open(model, &rows, &options->run, &queries, error));
    } else {
        KITH_TRY(kith_model_require_whole(model, &options->run, error));
        KITH_TRY(kith_queries_open_own(model, &options->run, &queries, error));
    }
    KITH_TRY(kith_queries_filter(&queries, table, &options->filter, error));
    const size_t k = options->k ? options->k : model->applied.k;
    const size_t n_rows = kith_model_count_rows(model) - !table;
    if (k > n_rows)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_K_ABOVE_ROWS, .setting = KITH_SETTING_K),
            table ? "k is %zu, but %s has only %zu rows"
                  : "k is %zu, but a row of %s has only %zu others",
            k, kith_rows_source(&model->rows), n_rows);
    KITH_TRY(search(&queries, k, !table, options, neighbours, error));
    return kith_table_check_file(model->rows.columns.table, error);
}

kith_status kith_model_search_vectors(const kith_model *model, const kith_matrix *vectors,
                                      const kith_query_options *options,
                                      kith_neighbours *neighbours, kith_error *error)
{
    *neighbours = (kith_neighbours){.n_queries = vectors->n_rows};
    if (kith_model_count_rows(model) == 0 || vectors->n_rows == 0)
        return KITH_OK;
    KITH_TRY(kith_model_check_indexed(model, error));
    KITH_SCOPED_QUERIES queries = {
        model, {.matrix = *vectors, .columns.source = "the queries"}, .points = *vectors};
    KITH_TRY(kith_queries_filter(&queries, NULL, &options->filter, error));
    KITH_TRY(search(&queries, kith_min(options->k, kith_model_count_rows(model)), false, options,
                    neighbours, error));
    return kith_table_check_file(model->rows.columns.table, error);
}
