#include "command.h"
#include "progress.h"
#include "records.h"
#include "stream/queries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The most probabilities and members of sets to hold at once. */
enum { BATCH_CELLS = 1 << 22 };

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

/* The output's fields: columns copied from QUERIES, the prediction, then any probabilities and
 * bounds. */
typedef struct {
    column_set copied;
    size_t n_probabilities, n_bounds;
    char **names;
} layout;

static size_t count_fields(const layout *self)
{
    return self->copied.n_columns + 1 + self->n_probabilities + self->n_bounds;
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
    if (work->asked->given[OPTION_INTERVAL])
        self->n_bounds = training.task == KITH_REGRESS ? 2 : 1;
    self->names = or_exit(calloc(count_fields(self), sizeof *self->names));
    self->names[self->copied.n_columns] = join("prediction", "");
    for (size_t i = 0; i < self->n_probabilities; i++)
        self->names[self->copied.n_columns + 1 + i] = join("p_", training.class_names[i]);
    char **bounds = self->names + count_fields(self) - self->n_bounds;
    for (size_t i = 0; i < self->n_bounds; i++)
        bounds[i] = join(self->n_bounds == 1 ? "set" : i == 0 ? "lower" : "upper", "");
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

typedef struct {
    const session *work;
    const layout *fields;
    kith_calibration calibration;
    records rows;
    size_t n_queries, n_outside;
} predicting;

static void write_answer(predicting *self, const kith_dataset_info *training,
                         const kith_predictions *predicted, const kith_bounds *bounds, size_t row)
{
    records *rows = &self->rows;
    if (predicted->values) {
        records_number(rows, predicted->values[row]);
    } else {
        bool has_class = predicted->classes[row] != KITH_NO_CLASS;
        records_text(rows, has_class ? training->class_names[predicted->classes[row]] : NULL);
        for (size_t i = 0, n = self->fields->n_probabilities; i < n; i++)
            records_number(rows, has_class ? predicted->probabilities[row * n + i] : NAN);
    }
    if (bounds->lower) {
        records_number(rows, bounds->lower[row]);
        records_number(rows, bounds->upper[row]);
    }
    if (bounds->sets)
        records_set(rows, training->class_names, bounds->sets + row * training->n_classes,
                    training->n_classes);
}

/* `queries` are the rows of the present part from `first_row` on. */
static kith_status predict_rows(predicting *self, const kith_dataset *queries, size_t first_row,
                                kith_error *error)
{
    const session *work = self->work;
    const layout *fields = self->fields;
    bool with_probabilities = fields->n_probabilities > 0;
    kith_predictions predicted;
    kith_bounds bounds = {0};
    kith_status status =
        fields->n_bounds
            ? kith_model_predict_bounded(work->model, &self->calibration, queries,
                                         with_probabilities, &predicted, &bounds, error)
            : kith_model_predict(work->model, queries, with_probabilities, &predicted, error);
    if (status != KITH_OK)
        return status;
    kith_dataset_info training = kith_dataset_describe(work->training);
    for (size_t row = 0; row < predicted.n_rows && !self->rows.out->failure; row++) {
        char buffer[KITH_CELL_BYTES];
        for (size_t i = 0; i < fields->copied.n_columns; i++)
            records_text(&self->rows, kith_table_text(work->second.table, first_row + row,
                                                      fields->copied.columns[i], buffer));
        write_answer(self, &training, &predicted, &bounds, row);
    }
    self->n_queries += predicted.n_rows;
    self->n_outside += predicted.n_outside;
    kith_predictions_free(&predicted);
    kith_bounds_free(&bounds);
    return KITH_OK;
}

static kith_status predict_part(void *context, kith_error *error)
{
    predicting *self = context;
    const session *work = self->work;
    size_t n_rows = kith_dataset_describe(work->queries).n_rows;
    size_t n_classes = kith_dataset_describe(work->training).n_classes;
    bool is_by_class = n_classes > 0 && self->fields->n_probabilities + self->fields->n_bounds > 0;
    size_t batch = is_by_class ? BATCH_CELLS / n_classes + 1 : n_rows;
    if (batch >= n_rows)
        return predict_rows(self, work->queries, 0, error);

    kith_status status = KITH_OK;
    for (size_t first = 0; first < n_rows && !status && !self->rows.out->failure; first += batch) {
        kith_dataset *slice;
        status = kith_dataset_slice(work->queries, first,
                                    batch < n_rows - first ? batch : n_rows - first, &slice, error);
        if (!status)
            status = predict_rows(self, slice, first, error);
        kith_dataset_free(slice);
    }
    return status;
}

static exit_code calibrate(const session *work, kith_calibration *calibration)
{
    progress_begin("calibrating");
    kith_error error;
    kith_status status =
        kith_model_calibrate(work->model, work->asked->interval, calibration, &error);
    if (status == KITH_OK)
        tell_choice("calibrated by leave-one-out on %s rows, to hold the truth for %g%% of queries "
                    "like them (--interval)",
                    numeral_with_commas(calibration->n_rows).text, 100 * calibration->level);
    return tell_status(status, &error);
}

static exit_code predict(session *work, const layout *fields, output *out)
{
    predicting self = {.work = work, .fields = fields};
    exit_code code = fields->n_bounds ? calibrate(work, &self.calibration) : SUCCESS;
    if (code)
        return code;
    self.rows = records_begin(out, work->asked->given[OPTION_JSON],
                              (const char *const *)fields->names, count_fields(fields));
    progress_begin("predicting");
    code = queries_answer(work, out, predict_part, &self);
    records_end(&self.rows);
    if (!code)
        session_tell_outside(work, self.n_outside, self.n_queries);
    return code;
}

static exit_code run_predict(session *work, output *out)
{
    layout fields = {0};
    work->streams = true;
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
