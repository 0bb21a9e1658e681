/* From a training table to an unfitted model. */
#include "model/file/container.h"
#include "model/model.h"
#include "model/parameters.h"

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
    kith_tables_retain(&model->rows.columns, model->tables);
    if (model->rows.table_rows)
        KITH_TRY(kith_model_forget_words(model, error));
    KITH_TRY(kith_diagnose_leaks(&model->rows, options->diagnostics, error));
    KITH_TRY(kith_diagnostics_check(options->diagnostics, KITH_OK, error));
    *out = kith_steal(&model);
    return KITH_OK;
}

kith_status kith_model_create_empty(size_t n_columns, kith_type type,
                                    const kith_parameters *parameters, kith_model **out,
                                    kith_error *error)
{
    static const char source[] = "the index";
    *out = NULL;
    const kith_matrix none = kith_matrix_dense(NULL, type, 0, n_columns);
    KITH_TRY(kith_matrix_check_shape(&none, error));
    KITH_SCOPED_MODEL *model = calloc(1, sizeof *model);
    if (!model)
        return kith_fail_memory(error, "for a model");
    kith_table **table = &model->tables[KITH_STORED_FEATURES];
    KITH_TRY(kith_table_from_finite(source, &none, table, error));
    KITH_SCOPED_BLOCK kith_role *roles = kith_allocate(n_columns, sizeof *roles);
    if (!roles)
        return kith_fail_memory(error, "for a model");
    for (size_t c = 0; c < n_columns; c++)
        roles[c] = KITH_ROLE_NUMBER;
    KITH_SCOPED(kith_table_release) kith_table *head = NULL;
    KITH_TRY(kith_table_head(*table, NULL, 0, source, &head, error));
    KITH_TRY(kith_schema_create(head, roles, KITH_TASK_AUTO, false, false, &model->schema, error));

    const kith_parameters given = parameters ? *parameters : (kith_parameters){0};
    model->asked = model->applied = (kith_parameters){.given = KITH_ALL_GIVEN,
                                                      .k = given.k ? given.k : KITH_SEARCH_K,
                                                      .metric = given.metric,
                                                      .p = given.p,
                                                      .scale = KITH_SCALE_NONE,
                                                      .algorithm = given.algorithm,
                                                      .recall = given.recall,
                                                      .seed = given.seed};
    model->is_fitted = model->kept_transforms = model->fixes_type = model->knows_next_id = true;
    model->next_number = model->rows.columns.first_number = 1;
    model->version = KITH_FILE_VERSION;
    KITH_TRY(kith_model_assemble(model, error));
    KITH_TRY(kith_model_check_settings(model, &model->applied, error));
    *out = kith_steal(&model);
    return KITH_OK;
}
