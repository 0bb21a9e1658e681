/* What bears on a score, gathered so that every front end shows it with the score. */
#include "schema/column_stats.h"
#include "tasks/tasks.h"

/* What is no column of the table is a key beside it. */
static const char *name_column(const kith_schema *schema, size_t column, kith_arena *memory)
{
    if (column >= kith_table_describe(schema->head)->n_columns)
        return "index";
    const char *name = kith_column_at(schema->head, column)->name;
    return kith_arena_text(memory,
                           name && *name ? name : kith_phrase_of("column %zu", column + 1).text);
}

static void list_left_out(const kith_schema *schema, kith_caveats *out, kith_arena *memory)
{
    const size_t n_columns = kith_table_describe(schema->head)->n_columns;
    kith_unused_column *columns =
        kith_arena_take(memory, n_columns - schema->n_features, sizeof *columns);
    for (size_t c = 0; columns && c < n_columns; c++) {
        kith_role role = schema->roles[c];
        if (role == KITH_ROLE_LEFT_OUT || role == KITH_ROLE_ID || role == KITH_ROLE_GROUP ||
            role == KITH_ROLE_TIME)
            columns[out->n_left_out++] = (kith_unused_column){name_column(schema, c, memory), role};
    }
    out->left_out = columns;
}

void kith_caveats_note_split(const kith_schema *schema, const kith_rows *rows, size_t time_column,
                             kith_caveats *out, kith_arena *memory)
{
    const kith_relations *relations = &rows->relations;
    kith_list words = {0};
    if (rows->times) {
        const bool has_column = time_column < kith_table_describe(schema->head)->n_columns;
        out->time = has_column ? name_column(schema, time_column, memory) : "row order";
        kith_list_add(&words, kith_phrase_of("forward in time by %s",
                                             has_column ? kith_quote(out->time).text : out->time));
    }
    if (relations->group_column) {
        out->group = name_column(schema, relations->group_column - 1, memory);
        kith_list_add(&words, kith_phrase_of("for new values of %s", kith_quote(out->group).text));
    }
    out->n_copies = relations->n_copies;
    if (out->n_copies)
        kith_list_add(&words,
                      kith_phrase_of("with %zu %s%s", out->n_copies,
                                     relations->has_rounded_copies ? "exact or rounded " : "",
                                     out->n_copies == 1 ? "copy kept beside its original"
                                                        : "copies kept beside their originals"));
    out->split = words.n_items ? kith_arena_text(memory, words.phrase.text) : NULL;
}

static void add_warnings(const kith_diagnostics *diagnostics, kith_caveats *out, kith_arena *memory)
{
    const size_t n_before = out->n_warnings, n_warnings = n_before + diagnostics->n_items;
    kith_diagnostic *warnings = kith_arena_take(memory, n_warnings, sizeof *warnings);
    if (!warnings)
        return;
    for (size_t i = 0; i < n_warnings; i++) {
        warnings[i] = i < n_before ? out->warnings[i] : diagnostics->items[i - n_before];
        warnings[i].message = (char *)kith_arena_text(memory, warnings[i].message);
    }
    out->warnings = warnings;
    out->n_warnings = n_warnings;
}

kith_status kith_caveats_note_model(const kith_model *model, kith_caveats *out, kith_arena *memory,
                                    kith_error *error)
{
    const kith_schema *schema = model->schema;
    const kith_relations *relations = &model->rows.relations;
    const char *target = schema->label_column == KITH_NO_COLUMN
                             ? schema->label_name
                             : kith_column_at(schema->head, schema->label_column)->name;
    out->target = target && *target ? kith_arena_text(memory, target) : NULL;
    list_left_out(schema, out, memory);

    KITH_SCOPED(kith_diagnostics_free) kith_diagnostics found = {0};
    KITH_TRY(kith_diagnose_leaks(&model->rows, &found, error));
    if (schema->structure.plain_folds && relations->n_duplicates)
        kith_diagnose(&found, KITH_WARNING, KITH_CAUSE(.setting = KITH_SETTING_PLAIN_FOLDS),
                      "%zu row%s an earlier row in all features, which can flatter the score",
                      relations->n_duplicates,
                      relations->n_duplicates == 1 ? " repeats" : "s repeat");
    add_warnings(&found, out, memory);
    return memory->failed ? kith_rows_fail_memory(&model->rows, error)
                          : kith_diagnostics_check(&found, KITH_OK, error);
}

static void find_weaknesses(kith_evaluation *out)
{
    size_t n_occurring = 0;
    for (size_t c = 0; c < out->n_classes; c++) {
        const kith_class_score *one = &out->per_class[c];
        n_occurring += one->n_true > 0;
        if (one->n_true > 0 && one->n_predicted == 0 && c < out->n_training_classes &&
            out->n_never_predicted++ == 0)
            out->first_never_predicted = (int32_t)c;
    }
    const kith_classification_score *score = &out->classification;
    out->is_no_better =
        n_occurring > 1 && score->n_correct <= out->per_class[score->majority_class].n_true;
}

static void diagnose_weaknesses(const kith_evaluation *out, kith_diagnostics *diagnostics)
{
    bool balanced = out->parameters.balanced;
    if (out->is_no_better)
        kith_diagnose(
            diagnostics, KITH_WARNING,
            KITH_CAUSE(.code = balanced ? KITH_CODE_BALANCED_NO_BETTER : KITH_CODE_NO_BETTER),
            "the model does no better than the majority baseline, which always answers '%s'%s",
            out->class_names[out->classification.majority_class],
            balanced ? ", in plain accuracy" : "");
    const char *first = out->class_names[out->first_never_predicted];
    kith_cause cause =
        balanced ? KITH_CAUSE(0)
                 : KITH_CAUSE(.code = KITH_CODE_NEVER_PREDICTED, .setting = KITH_SETTING_BALANCED);
    if (out->n_never_predicted == 1)
        kith_diagnose(diagnostics, KITH_WARNING, cause, "the model never predicts the class '%s'",
                      first);
    else if (out->n_never_predicted > 1)
        kith_diagnose(diagnostics, KITH_WARNING, cause,
                      "the model never predicts %zu classes, such as '%s'", out->n_never_predicted,
                      first);
}

kith_status kith_caveats_note_weaknesses(kith_evaluation *out, kith_diagnostics *diagnostics,
                                         kith_error *error)
{
    const double least_r2 = 0.01; /* which is as good as none */
    KITH_SCOPED(kith_diagnostics_free) kith_diagnostics found = {0};
    if (out->task == KITH_CLASSIFY) {
        find_weaknesses(out);
        diagnose_weaknesses(out, &found);
    } else if (out->regression.n_scored > 1 && out->regression.r2 < least_r2) {
        out->is_no_better = true;
        kith_diagnose(&found, KITH_WARNING, KITH_CAUSE(.code = KITH_CODE_NO_BETTER),
                      "the model does no better than the mean of the scored rows");
    }
    for (size_t i = 0; i < found.n_items; i++)
        kith_diagnose(diagnostics, KITH_WARNING, found.items[i].cause, "%s",
                      found.items[i].message);
    if (!kith_is_split(&out->split) && out->n_duplicates)
        kith_diagnose(
            &found, KITH_WARNING, KITH_CAUSE(0),
            "%zu of %zu test rows %s at distance 0 from a training row, which can flatter "
            "the score",
            out->n_duplicates, out->n_test, out->n_duplicates == 1 ? "is" : "are");
    add_warnings(&found, &out->caveats, kith_result_arena(out));
    return kith_diagnostics_check(&found, KITH_OK, error);
}
