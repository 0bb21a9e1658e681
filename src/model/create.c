/* From a training table to an unfitted model. */
#include "model/file/container.h"
#include "model/model.h"

kith_status kith_model_from_table(const kith_table *table, const kith_schema_options *options,
                                  kith_trial_roles tried, kith_model **out, kith_error *error)
{
    *out = NULL;
    KITH_SCOPED_MODEL *model = calloc(1, sizeof *model);
    if (!model)
        return kith_fail_memory(error, "for a model");
    const kith_table_info *info = kith_table_describe(table);
    model->next_number = info->first_row + info->n_rows + 1;
    model->version = KITH_FILE_VERSION;

    KITH_TRY(kith_schema_infer(table, options, tried, &model->schema, &model->rows, error));
    KITH_TRY(kith_schema_fit(model->schema, options->diagnostics, &model->rows, error));
    const kith_column_map *columns = &model->rows.columns;
    model->tables[KITH_STORED_FEATURES] = kith_table_retain(columns->table);
    model->tables[KITH_STORED_LABELS] = kith_table_retain(columns->label.table);
    model->tables[KITH_STORED_IDS] = kith_table_retain(columns->id.table);
    model->tables[KITH_STORED_GROUPS] = kith_table_retain(columns->group.table);
    model->tables[KITH_STORED_TIMES] = kith_table_retain(columns->time.table);
    if (model->rows.table_rows)
        KITH_TRY(kith_model_forget_words(model, error));
    KITH_TRY(kith_diagnose_leaks(&model->rows, options->diagnostics, error));
    KITH_TRY(kith_diagnostics_check(options->diagnostics, KITH_OK, error));
    *out = kith_steal(&model);
    return KITH_OK;
}
