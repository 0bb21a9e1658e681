/* Making and freeing models. */
#include "model/model.h"

#include "base/diagnostics.h"
#include "model/file/container.h"
#include "table/table.h"

#include <stdlib.h>

static kith_table *retain(const kith_table *table)
{
    return table ? kith_table_retain(table) : NULL;
}

kith_status kith_model_create(const kith_table *table, const kith_schema_options *options,
                              kith_model **out, kith_error *error)
{
    options = options ? options : &(const kith_schema_options){0};
    kith_model *model = *out = calloc(1, sizeof *model);
    if (!model)
        return kith_fail_memory(error, "for a model");
    const kith_table_info *info = kith_table_describe(table);
    model->next_number = info->first_row + info->n_rows + 1;
    model->version = KITH_FILE_VERSION;

    kith_status status = kith_schema_infer(table, options, &model->schema, &model->rows, error);
    if (!status)
        status = kith_schema_fit(model->schema, options->diagnostics, &model->rows, error);
    if (!status) {
        const kith_column_map *columns = &model->rows.columns;
        model->tables[KITH_STORED_FEATURES] = retain(columns->table);
        model->tables[KITH_STORED_LABELS] = retain(columns->label.table);
        model->tables[KITH_STORED_IDS] = retain(columns->id.table);
        model->tables[KITH_STORED_GROUPS] = retain(columns->group.table);
        kith_diagnose_leaks(&model->rows, options->diagnostics);
    }
    return kith_model_finish(kith_diagnostics_check(options->diagnostics, status, error), out);
}

kith_status kith_model_derive(const kith_model *parent, kith_rows *rows, kith_model **out,
                              kith_error *error)
{
    kith_model *model = *out = malloc(sizeof *model);
    if (!model) {
        kith_rows_free(rows);
        return kith_fail_memory(error, "for a model");
    }
    *model = (kith_model){.schema = kith_schema_retain(parent->schema),
                          .rows = *rows,
                          .next_number = parent->next_number,
                          .shrinkage = parent->shrinkage,
                          .version = KITH_FILE_VERSION,
                          .asked = parent->asked};
    kith_transforms_extend(&model->frozen, &parent->frozen);
    *rows = (kith_rows){0};
    return KITH_OK;
}

kith_model kith_model_view(const kith_index *index, const kith_rows *rows, const kith_space *space,
                           const kith_parameters *parameters, const double *row_weights)
{
    return (kith_model){.rows = kith_rows_view(rows),
                        .is_fitted = true,
                        .asked = *parameters,
                        .applied = *parameters,
                        .points = rows->matrix,
                        .space = *space,
                        .vote = kith_parameters_vote(parameters, row_weights),
                        .index = (kith_index *)index};
}

kith_status kith_model_check_indexed(const kith_model *model, kith_error *error)
{
    if (model->index)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_ARGUMENT, "the model of %s must be fitted first%s",
                     kith_rows_source(&model->rows),
                     model->is_fitted ? ", to build its index" : "");
}

kith_status kith_model_finish(kith_status status, kith_model **model)
{
    if (status) {
        kith_model_free(*model);
        *model = NULL;
    }
    return status;
}

void kith_model_free(kith_model *model)
{
    if (!model)
        return;
    kith_index_free(model->index);
    kith_arena_release(&model->memory);
    kith_transforms_clear(&model->transforms);
    kith_transforms_clear(&model->frozen);
    kith_rows_free(&model->rows);
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++)
        kith_table_free(model->tables[i]);
    kith_schema_release(model->schema);
    free(model);
}
