/* Making a model of a table, with the roles that only a trial can tell. A text is a feature only if
 * it adds to the others, and the column that orders the rows in time only if it helps to predict
 * later rows, as a birth date may. A name that is left out may still group the rows. */
#include "table/place.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

kith_status kith_model_create(const kith_table *table, const kith_schema_options *options,
                              kith_model **out, kith_error *error)
{
    options = options ? options : &(const kith_schema_options){0};
    *out = NULL;
    KITH_SCOPED_MODEL *model = NULL;
    KITH_SCOPED_BLOCK bool *is_useful_text = NULL;
    KITH_TRY(kith_try_texts(table, options, &is_useful_text, error));
    kith_trial_roles tried = {.is_useful_text = is_useful_text};
    KITH_TRY(kith_model_from_table(table, options, tried, &model, error));

    size_t group = KITH_NO_COLUMN;
    KITH_TRY(kith_find_left_out_entity(model, &group, error));
    if (group != KITH_NO_COLUMN) {
        kith_diagnose(
            options->diagnostics, KITH_CHOICE,
            KITH_CAUSE(KITH_CODE_SHARED_IDS, .column = group + 1, .setting = KITH_SETTING_GROUP),
            "rows that share a value of column %s are alike, so they never score each other",
            kith_column_phrase(table, group).text);
        tried.group_column = group + 1;
        kith_model_release(&model);
        KITH_TRY(kith_model_from_table(table, options, tried, &model, error));
    }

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
    tried.sets_time_aside = true;
    kith_model_release(&model);
    return kith_model_from_table(table, options, tried, out, error);
}
