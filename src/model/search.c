/* From a dataset's rows to their neighbours. */
#include "base/memory.h"
#include "model/stream/batches.h"

#include <kith/stream.h>

kith_status kith_model_check_queries(const kith_model *model, const kith_dataset *queries,
                                     kith_error *error)
{
    const kith_dataset *training = model->training.dataset;
    if (queries != training && queries->training != training)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s was not matched to the model's dataset",
                         kith_dataset_source(queries));
    bool can_widen = kith_matrix_is_sparse(&queries->matrix);
    if (queries->matrix.n_columns > model->rows.n_columns ||
        (queries->matrix.n_columns < model->rows.n_columns && !can_widen))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%s has %zu features, but the model was made with room for %zu",
                         kith_dataset_source(queries), queries->matrix.n_columns,
                         model->rows.n_columns);
    return KITH_OK;
}

kith_status kith_model_find_placed(const kith_model *model, const kith_matrix *queries, size_t k,
                                   kith_search_options options, kith_neighbours *lists,
                                   kith_error *error)
{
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

kith_status kith_model_find(const kith_model *model, const kith_matrix *queries, size_t k,
                            kith_run run, kith_neighbours *lists, kith_error *error)
{
    *lists = (kith_neighbours){0};
    kith_search_options options = {.run = run};
    if (!queries)
        return kith_model_find_placed(model, NULL, k, options, lists, error);
    kith_matrix filled;
    void *memory;
    kith_status status = kith_model_place(model, queries, &filled, &memory, error);
    if (!status)
        status = kith_model_find_placed(model, &filled, k, options, lists, error);
    free(memory);
    return status;
}

static kith_status check_search(const kith_model *model, const kith_dataset *queries,
                                kith_error *error)
{
    size_t k = model->options.k;
    if (!queries && k == model->rows.n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but a row of %s has only %zu others",
                         k, kith_dataset_source(model->training.dataset), k - 1);
    return queries ? kith_model_check_queries(model, queries, error) : KITH_OK;
}

static void number_as_table(const kith_model *model, kith_neighbours *lists)
{
    for (size_t i = 0, n = kith_neighbours_start(lists, lists->n_queries); i < n; i++)
        lists->rows[i] = (int64_t)kith_subset_table_row(&model->training, (size_t)lists->rows[i]);
}

kith_status kith_model_search(const kith_model *model, const kith_dataset *queries,
                              kith_neighbours *neighbours, kith_error *error)
{
    *neighbours = (kith_neighbours){0};
    kith_status status = check_search(model, queries, error);
    if (status)
        return status;
    status = kith_model_find(model, queries ? &queries->matrix : NULL, model->options.k,
                             model->options.run, neighbours, error);
    if (status == KITH_ERR_DATA) {
        kith_subset asked = queries ? kith_subset_all(queries) : model->training;
        return kith_model_blame_overflow(model, &asked, error);
    }
    if (!status)
        number_as_table(model, neighbours);
    return status;
}

kith_status kith_model_search_each(const kith_model *model, const kith_dataset *queries,
                                   kith_lists_fn *take, void *context, kith_error *error)
{
    kith_status status = check_search(model, queries, error);
    kith_subset asked = queries ? kith_subset_all(queries) : model->training;
    kith_job job;
    kith_job_start(&job, &model->options.run, asked.matrix.n_rows);
    kith_batches batches = {
        .model = model, .queries = &asked, .is_own = !queries, .k = model->options.k, .job = &job};
    while (!status && kith_batches_remain(&batches)) {
        kith_neighbours lists;
        status = kith_batches_next(&batches, &lists, error);
        if (status)
            break;
        number_as_table(model, &lists);
        if (!take(context, batches.first, &lists))
            status = kith_fail(error, KITH_ERR_CANCELLED, "the search was cancelled");
        kith_neighbours_free(&lists);
    }
    return status;
}
