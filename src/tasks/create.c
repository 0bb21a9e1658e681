/* Making a model of a table, with the roles that only a trial can tell. A text is a feature only if
 * it adds to the others, and the column that orders the rows in time only if it helps to predict
 * later rows, as a birth date may. A name that is left out may still group the rows. */
#include "table/lookup.h"
#include "table/place.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

/* Marks the columns of a list, which may be NULL. One that is not there is reported later. */
static void mark_columns(const kith_table *table, const char *const *list, size_t *room,
                         bool *is_marked)
{
    size_t n = 0;
    if (list && kith_table_find_columns(table, list, room, &n, NULL) == KITH_OK)
        for (size_t i = 0; i < n; i++)
            is_marked[room[i]] = true;
}

/* A column that is shown, and that the queries lack, is what the user wants to learn of them. So it
 * joins those to drop, unless it was given a role. */
static kith_status drop_shown(const kith_table *table, kith_schema_options *options,
                              kith_arena *memory, kith_error *error)
{
    if (!options->show || !options->queries || !kith_table_describe(options->queries)->has_header)
        return KITH_OK;
    const kith_table_info *info = kith_table_describe(table);
    size_t n_dropped = 0, n_shown;
    while (options->drop && options->drop[n_dropped])
        n_dropped++;
    const char **drop = kith_arena_zeroed(memory, n_dropped + info->n_columns + 1, sizeof *drop);
    size_t *columns = kith_arena_take(memory, info->n_columns, sizeof *columns);
    bool *has_role = kith_arena_zeroed(memory, info->n_columns, sizeof *has_role);
    if (memory->failed)
        return kith_fail_memory(error, "for %zu columns", info->n_columns);
    for (size_t i = 0; i < n_dropped; i++)
        drop[i] = options->drop[i];
    mark_columns(table, options->drop, columns, has_role);
    mark_columns(table, (const char *[]){options->label, NULL}, columns, has_role);
    mark_columns(table, (const char *[]){options->id, NULL}, columns, has_role);

    KITH_SCOPED_BLOCK size_t *partners = NULL;
    KITH_TRY(kith_columns_find(table, KITH_SETTING_SHOW, options->show, columns, &n_shown, error));
    KITH_TRY(kith_columns_pair(table, options->queries, &partners, error));
    for (const size_t *column = columns; column < columns + n_shown; column++) {
        const char *name = info->columns[*column].name;
        if (!name || has_role[*column] || partners[*column] != KITH_NO_COLUMN)
            continue;
        kith_diagnose(options->diagnostics, KITH_CHOICE, KITH_CAUSE(0),
                      "column %s, which the queries lack, is shown but is not a feature",
                      kith_quote(name).text);
        drop[n_dropped++] = name;
        options->drop = drop;
    }
    return KITH_OK;
}

static kith_status create(const kith_table *table, const kith_schema_options *options,
                          kith_model **out, kith_error *error)
{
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
                  "column %s is not a feature, as later rows are predicted no better with it",
                  kith_column_phrase(table, model->schema->structure.time_column - 1).text);
    tried.sets_time_aside = true;
    kith_model_release(&model);
    return kith_model_from_table(table, options, tried, out, error);
}

kith_status kith_model_create(const kith_table *table, const kith_schema_options *options,
                              kith_model **out, kith_error *error)
{
    *out = NULL;
    kith_schema_options own = options ? *options : (kith_schema_options){0};
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    KITH_TRY(drop_shown(table, &own, &scratch, error));
    return create(table, &own, out, error);
}
