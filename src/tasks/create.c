/* Making a model of a table. The column that orders its rows in time is a feature only if that
 * helps to predict later rows, as a birth date may; and a text only if it adds to the others. */
#include "table/place.h"
#include "tasks/tasks.h"

kith_status kith_model_create(const kith_table *table, const kith_schema_options *options,
                              kith_model **out, kith_error *error)
{
    options = options ? options : &(const kith_schema_options){0};
    *out = NULL;
    KITH_SCOPED_MODEL *model = NULL;
    KITH_SCOPED_BLOCK bool *is_useful_text = NULL;
    KITH_TRY(kith_try_texts(table, options, &is_useful_text, error));
    KITH_TRY(kith_model_from_table(table, options, (kith_trial_roles){false, is_useful_text},
                                   &model, error));
    bool is_useful = true;
    KITH_TRY(kith_try_time_as_feature(model, &options->run, &is_useful, error));
    if (is_useful) {
        *out = kith_steal(&model);
        return KITH_OK;
    }
    kith_diagnose(options->diagnostics, KITH_CHOICE,
                  KITH_CAUSE(.code = KITH_CODE_TIME_CHOSEN, .setting = KITH_SETTING_TIME),
                  "column %s is no feature, as later rows are predicted no better with it",
                  kith_column_phrase(table, model->schema->structure.time_column - 1).text);
    kith_model_release(&model);
    return kith_model_from_table(table, options, (kith_trial_roles){true, is_useful_text}, out,
                                 error);
}
