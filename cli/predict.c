#include "command.h"
#include "progress.h"
#include "records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Columns of a table, each once. `columns` has room for all of them. */
typedef struct {
    size_t *columns;
    size_t n_columns;
} column_set;

static void column_set_add(column_set *set, size_t column)
{
    for (size_t i = 0; i < set->n_columns; i++)
        if (set->columns[i] == column)
            return;
    set->columns[set->n_columns++] = column;
}

/* The output's fields: columns copied from QUERIES, the prediction, then any probabilities. */
typedef struct {
    column_set copied;
    size_t n_probabilities;
    char **names;
} layout;

static size_t count_fields(const layout *self)
{
    return self->copied.n_columns + 1 + self->n_probabilities;
}

static exit_code choose_copied_columns(const session *work, column_set *copied)
{
    const kith_table_info *table = kith_table_describe(work->second.table);
    copied->columns = or_exit(calloc(table->n_columns, sizeof *copied->columns));
    size_t id_column = kith_dataset_describe(work->queries).id_column;
    if (id_column != KITH_NO_COLUMN)
        column_set_add(copied, id_column);
    if (!work->asked->keep)
        return SUCCESS;

    size_t *kept, n_kept;
    kith_error error;
    kith_status status = kith_columns_find(work->second.table, options[OPTION_KEEP].flag,
                                           work->asked->keep, &kept, &n_kept, &error);
    for (size_t i = 0; i < n_kept; i++)
        column_set_add(copied, kept[i]);
    free(kept);
    return tell_status(status, &error);
}

static char *join(const char *start, const char *end)
{
    char *joined = or_exit(malloc(strlen(start) + strlen(end) + 1));
    stpcpy(stpcpy(joined, start), end);
    return joined;
}

static bool is_taken(const layout *self, const char *name)
{
    for (size_t i = 0; i < count_fields(self); i++)
        if (self->names[i] && strcmp(self->names[i], name) == 0)
            return true;
    return false;
}

/* Readers of CSV and JSON keep only one of two fields that share a name. */
static char *name_copied_column(const layout *self, const kith_table *table, size_t column)
{
    const char *own = kith_table_describe(table)->columns[column].name;
    char *name = own && *own ? join(own, "") : join("column_", numeral_of_count(column + 1).text);
    while (is_taken(self, name)) {
        char *longer = join("input_", name);
        free(name);
        name = longer;
    }
    return name;
}

static void name_fields(const session *work, layout *self)
{
    kith_dataset_info training = kith_dataset_describe(work->training);
    self->n_probabilities = work->asked->given[OPTION_PROBA] ? training.n_classes : 0;
    self->names = or_exit(calloc(count_fields(self), sizeof *self->names));
    self->names[self->copied.n_columns] = join("prediction", "");
    for (size_t i = 0; i < self->n_probabilities; i++)
        self->names[self->copied.n_columns + 1 + i] = join("p_", training.class_names[i]);
    for (size_t i = 0; i < self->copied.n_columns; i++)
        self->names[i] = name_copied_column(self, work->second.table, self->copied.columns[i]);
}

static void layout_free(layout *self)
{
    for (size_t i = 0; self->names && i < count_fields(self); i++)
        free(self->names[i]);
    free(self->names);
    free(self->copied.columns);
}

static void write_predictions(const session *work, const layout *fields,
                              const kith_predictions *predicted, output *out)
{
    const char *const *class_names = kith_dataset_describe(work->training).class_names;
    records rows = records_begin(out, work->asked->given[OPTION_JSON],
                                 (const char *const *)fields->names, count_fields(fields));
    for (size_t row = 0; row < predicted->n_rows && !out->failure; row++) {
        char buffer[KITH_CELL_BYTES];
        for (size_t i = 0; i < fields->copied.n_columns; i++)
            records_text(
                &rows, kith_table_text(work->second.table, row, fields->copied.columns[i], buffer));
        if (predicted->values) {
            records_number(&rows, predicted->values[row]);
            continue;
        }
        bool has_class = predicted->classes[row] != KITH_NO_CLASS;
        records_text(&rows, has_class ? class_names[predicted->classes[row]] : NULL);
        for (size_t i = 0; i < fields->n_probabilities; i++)
            records_number(&rows, has_class
                                      ? predicted->probabilities[row * fields->n_probabilities + i]
                                      : NAN);
    }
    records_end(&rows);
}

static exit_code predict(const session *work, const layout *fields, output *out)
{
    progress_begin("predicting");
    kith_predictions predicted;
    kith_error error;
    kith_status status = kith_model_predict(work->model, work->queries, fields->n_probabilities > 0,
                                            &predicted, &error);
    if (status != KITH_OK)
        return tell_status(status, &error);
    session_tell_outside(work, predicted.n_outside, predicted.n_rows);
    write_predictions(work, fields, &predicted, out);
    kith_predictions_free(&predicted);
    return SUCCESS;
}

static exit_code run_predict(session *work, output *out)
{
    layout fields = {0};
    exit_code code = session_load(work, TO_PREDICT);
    if (!code)
        code = choose_copied_columns(work, &fields.copied);
    if (!code)
        code = session_fit(work);
    if (!code) {
        name_fields(work, &fields);
        code = predict(work, &fields, out);
    }
    layout_free(&fields);
    return code;
}

const command_spec predict_command = {
    .name = "predict",
    .bit = FOR_PREDICT,
    .operands = "SOURCE QUERIES",
    .min_files = 2,
    .max_files = 2,
    .summary = "predict a class or a value for each query",
    .description = "Learns from SOURCE and writes one CSV row for each row of QUERIES, in order: "
                   "the id if there is one, any --keep columns, and the prediction. Without -k or "
                   "--radius, Kith chooses the settings, or takes those of a model file.",
    .examples = "  kith predict train.csv new.csv --proba -o predictions.csv\n"
                "  kith predict sold.csv - --label price -k 10 --weights distance < listed.csv\n",
    .run = run_predict,
};
