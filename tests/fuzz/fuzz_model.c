/* The model loader. Each input gets a right length and checksum, so that changes reach the checks
 * behind them. What loads must then serve, and must save to a file that loads. */
#include "fuzz.h"

#include "../model/seal.h"
#include "model/file/file.h"

#include <kith/tasks.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Searching more rows would slow the fuzzing, and reach nothing new. */
enum { MAX_ROWS_SERVED = 200, MAX_COLUMNS_SERVED = 64 };

static void save_and_load(const kith_model *model)
{
    kith_writer file = {0};
    kith_model *again = NULL;
    kith_status status = kith_model_save(model, kith_writer_take, &file, NULL);
    kith_load_options options = {.without_index = true};
    if (status ? status != KITH_ERR_DATA /* as ids may repeat */
               : kith_model_load(file.bytes, file.n_bytes, &options, &again, NULL) != KITH_OK)
        abort();
    kith_model_free(again);
    free(file.bytes);
}

/* One row of ones in the training table's columns, or NULL. */
static kith_table *make_query(const kith_model_info *info)
{
    static const double one = 1;
    const kith_table_info *like = kith_table_describe(info->like);
    kith_column_data columns[MAX_COLUMNS_SERVED];
    kith_table *query = NULL;
    for (size_t c = 0; c < like->n_columns && c < MAX_COLUMNS_SERVED; c++)
        columns[c] = (kith_column_data){.name = like->columns[c].name, .values = &one};
    if (like->n_columns <= MAX_COLUMNS_SERVED)
        kith_table_create("query", columns, like->n_columns, 1,
                          &(kith_table_options){.like = info->like}, &query, NULL);
    return query;
}

static void serve(kith_model *model)
{
    kith_error error;
    kith_model_info info = kith_model_describe(model);
    char buffer[KITH_NAME_BYTES];
    for (size_t c = 0; c < info.n_columns && c < MAX_COLUMNS_SERVED; c++)
        kith_model_column(model, c, buffer);

    kith_importances *importances = NULL;
    kith_model_importances(model, MAX_COLUMNS_SERVED, NULL, &importances, &error);
    kith_result_free(importances);

    kith_table *query = make_query(&info);
    kith_diagnostics diagnostics = {0};
    kith_predictions *predictions = NULL;
    kith_explanation *explanation = NULL;
    kith_audit *audit = NULL;
    if (kith_model_fit(model, &(kith_fit_options){.keeps_fit = true}, &error) == KITH_OK)
        kith_model_audit(model, NULL, &audit, &error);
    if (query) {
        kith_predict_options options = {.with_probabilities = true, .diagnostics = &diagnostics};
        kith_model_predict(model, query, &options, &predictions, &error);
        kith_model_explain(model, query, 0, &(kith_explain_options){.with_values = true},
                           &explanation, &error);
    }
    if (query && kith_model_add(model, query, NULL, &error) == KITH_OK)
        save_and_load(model);
    if (kith_model_remove(model, (const char *[]){"1"}, 1, NULL, &error) == KITH_OK)
        save_and_load(model);
    kith_result_free(predictions);
    kith_result_free(explanation);
    kith_result_free(audit);
    kith_diagnostics_free(&diagnostics);
    kith_table_free(query);
}

/* Only a mapped file's index is used. */
static void map_and_search(const kith_writer *file)
{
    static FILE *scratch;
    if (!scratch && !(scratch = tmpfile()))
        abort();
    const int descriptor = fileno(scratch);
    if (ftruncate(descriptor, 0) != 0 ||
        pwrite(descriptor, file->bytes, file->n_bytes, 0) != (ssize_t)file->n_bytes)
        abort();
    kith_model *model;
    if (kith_model_map(descriptor, &(kith_load_options){0}, &model, NULL) != KITH_OK || !model)
        return;
    const kith_model_info info = kith_model_describe(model);
    kith_table *query = make_query(&info);
    for (int step = 0; step < 2; step++) {
        kith_neighbours lists = {0};
        kith_model_search(model, step ? query : NULL, &(kith_query_options){.k = 3}, &lists, NULL);
        kith_neighbours_free(&lists);
        if (query)
            kith_model_add(model, query, &(kith_update_options){.may_defer = true}, NULL);
    }
    kith_table_free(query);
    kith_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    kith_writer file = {0};
    kith_write_bytes(&file, bytes, n_bytes);
    seal_model(file.bytes, file.n_bytes);
    kith_model *model;
    kith_error error;
    kith_load_options options = {.without_index = true};
    if (kith_model_load(file.bytes, file.n_bytes, &options, &model, &error) == KITH_OK) {
        save_and_load(model);
        if (kith_model_describe(model).n_rows <= MAX_ROWS_SERVED) {
            serve(model);
            map_and_search(&file);
        }
    }
    kith_model_free(model);
    free(file.bytes);
    return 0;
}
