#include "commands/command.h"
#include "output/records.h"

#include <math.h>

/* The output's fields are the columns that are copied from QUERIES, the prediction, then any
 * probabilities, and any interval or set. */
typedef struct {
    session *work;
    kith_model_info model;
    column_list copied;
    const char **names;
    size_t n_fields;
    kith_calibration *calibration;
    records rows;
    size_t n_queries, n_outside, n_rejected;
} predicting;

static void choose_copied_columns(predicting *self)
{
    session *work = self->work;
    const column_list kept = fields_find(work, work->second.table, OPTION_KEEP, work->asked->keep);
    column_list *copied = &self->copied;
    copied->columns = allocate(kept.n_columns + 1, sizeof *copied->columns);
    if (work->id_column != KITH_NO_COLUMN)
        copied->columns[copied->n_columns++] = work->id_column;
    for (size_t i = 0; i < kept.n_columns; i++)
        if (kept.columns[i] != work->id_column)
            copied->columns[copied->n_columns++] = kept.columns[i];
}

static void name_fields(predicting *self)
{
    const kith_model_info *model = &self->model;
    const char **names = allocate(self->copied.n_columns + model->n_classes + 3, sizeof *names);
    size_t n = self->copied.n_columns;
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
    fields_name(names, n, 0, self->work->second.table, self->copied, "input_");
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
        for (size_t i = 0; i < self->copied.n_columns; i++)
            records_text(&self->rows, kith_table_text(self->work->second.table, first_query + row,
                                                      self->copied.columns[i], buffer));
        write_prediction(self, batch, row);
    }
    return !self->rows.out->failure;
}

static kith_status predict_part(void *context, const kith_table *part)
{
    predicting *self = context;
    kith_predict_options wanted = {.with_probabilities = self->work->asked->given[OPTION_PROBA],
                                   .calibration = self->calibration,
                                   .filter = self->work->asked->filter,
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
    log_outside(work, &self.model.applied, self.n_outside, self.n_queries);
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
