#include "commands/command.h"
#include "output/records.h"

#include <math.h>

/* The output's fields are the columns that are copied from QUERIES, the prediction, then any
 * probabilities, and any interval or set. */
typedef struct {
    session *work;
    kith_model_info model;
    size_t *copied, n_copied;
    const char **names;
    size_t n_fields;
    kith_calibration *calibration;
    records rows;
    size_t n_queries, n_outside, n_rejected;
} predicting;

static void choose_copied_columns(predicting *self)
{
    session *work = self->work;
    const kith_table *queries = work->second.table;
    size_t room = kith_table_describe(queries)->n_columns + 1, n_kept = 0;
    size_t *kept = allocate(room, sizeof *kept);
    if (work->asked->keep) {
        kith_status status =
            kith_table_find_columns(queries, work->asked->keep, kept, &n_kept, &work->error);
        check(work, kith_error_locate(status, options[OPTION_KEEP].flag, &work->error));
    }
    self->copied = allocate(room, sizeof *self->copied);
    if (work->id_column != KITH_NO_COLUMN)
        self->copied[self->n_copied++] = work->id_column;
    for (size_t i = 0; i < n_kept; i++)
        if (kept[i] != work->id_column)
            self->copied[self->n_copied++] = kept[i];
}

static bool is_taken(const predicting *self, const char *name)
{
    for (size_t i = 0; i < self->n_fields; i++)
        if (self->names[i] && strcmp(self->names[i], name) == 0)
            return true;
    return false;
}

/* Readers of CSV and JSON keep only one of two fields that share a name. */
static const char *name_copied_column(predicting *self, size_t column)
{
    const char *own = kith_column_heading(self->work->second.table, column, NULL);
    const char *name = own ? text_of("%s", own) : text_of("column_%zu", column + 1);
    while (is_taken(self, name))
        name = text_of("input_%s", name);
    return name;
}

static void name_fields(predicting *self)
{
    const kith_model_info *model = &self->model;
    const char **names = allocate(self->n_copied + model->n_classes + 3, sizeof *names);
    size_t n = self->n_copied;
    names[n++] = "prediction";
    for (size_t i = 0; self->work->asked->given[OPTION_PROBA] && i < model->n_classes; i++)
        names[n++] = text_of("p_%s", model->class_names[i]);
    if (self->calibration && model->task == KITH_REGRESS) {
        names[n++] = "lower";
        names[n++] = "upper";
    } else if (self->calibration) {
        names[n++] = "set";
    }
    self->names = names;
    self->n_fields = n;
    for (size_t i = 0; i < self->n_copied; i++)
        names[i] = name_copied_column(self, self->copied[i]);
}

static void write_prediction(predicting *self, const kith_predictions *batch, size_t row)
{
    records *rows = &self->rows;
    const char *const *class_names = self->model.class_names;
    size_t n_classes = self->model.n_classes;
    if (batch->values) {
        records_number(rows, batch->values[row]);
    } else {
        bool has_class = batch->classes[row] != KITH_NO_CLASS;
        records_text(rows, has_class ? class_names[batch->classes[row]] : NULL);
        for (size_t i = 0; self->work->asked->given[OPTION_PROBA] && i < n_classes; i++)
            records_number(rows, has_class ? batch->probabilities[row * n_classes + i] : NAN);
    }
    if (batch->lower) {
        records_number(rows, batch->lower[row]);
        records_number(rows, batch->upper[row]);
    }
    if (batch->sets)
        records_set(rows, class_names, batch->sets + row * n_classes, n_classes);
}

static bool write_batch(void *context, size_t first_query, const kith_predictions *batch)
{
    predicting *self = context;
    for (size_t row = 0; row < batch->n_rows && !self->rows.out->failure; row++) {
        char buffer[KITH_CELL_BYTES];
        for (size_t i = 0; i < self->n_copied; i++)
            records_text(&self->rows, kith_table_text(self->work->second.table, first_query + row,
                                                      self->copied[i], buffer));
        write_prediction(self, batch, row);
    }
    return !self->rows.out->failure;
}

static kith_status predict_part(void *context, const kith_table *part)
{
    predicting *self = context;
    kith_predict_options wanted = {.with_probabilities = self->work->asked->given[OPTION_PROBA],
                                   .calibration = self->calibration,
                                   .on_batch = write_batch,
                                   .context = self,
                                   .diagnostics = &self->work->diagnostics,
                                   .run = with_progress};
    kith_predictions *counts;
    KITH_TRY(kith_model_predict(self->work->model, part, &wanted, &counts, &self->work->error));
    self->n_queries += counts->n_rows;
    self->n_outside += counts->n_outside;
    self->n_rejected += counts->n_rejected;
    kith_result_free(counts);
    return KITH_OK;
}

static void run_predict(session *work)
{
    predicting self = {.work = work};
    work->streams = true;
    session_load(work, TO_PREDICT);
    choose_copied_columns(&self);
    fit_model(work, fit_options_of(work, true));
    self.model = kith_model_describe(work->model);
    if (work->asked->given[OPTION_INTERVAL]) {
        progress_begin("calibrating");
        check(work, kith_model_calibrate(work->model, work->asked->interval, &with_progress,
                                         &self.calibration, &work->error));
        log_choice("calibrated by leave-one-out on %s rows, to hold the truth for %g%% of queries "
                   "like them (--interval)",
                   kith_with_commas(self.calibration->n_rows).text, 100 * self.calibration->level);
    }

    name_fields(&self);
    self.rows = records_begin(work->out, work->as_json, self.names, self.n_fields);
    progress_begin("predicting");
    stream_queries(work, predict_part, &self);
    records_end(&self.rows);
    log_outside(&self.model.applied, self.n_outside, self.n_queries);
    log_rejected(&self.model.applied, self.n_rejected, self.n_queries);
    kith_result_free(self.calibration);
}

const command_spec predict_command = {
    .name = "predict",
    .bit = FOR_PREDICT,
    .operands = "SOURCE QUERIES",
    .second_file = IS_REQUIRED,
    .summary = "predict a class or a value for each query",
    .description = "Learns from SOURCE and writes one CSV row for each row of QUERIES, in order: "
                   "the id if there is one, any --keep columns, and the prediction. Without -k or "
                   "--radius, Kith chooses the settings, or takes those of a model file.",
    .examples = "  kith predict train.csv new.csv --proba -o predictions.csv\n"
                "  kith predict sold.csv - --label price -k 10 --weights distance < listed.csv\n",
    .run = run_predict,
};
