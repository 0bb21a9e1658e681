#include "base/arena.h"
#include "commands/command.h"
#include "commands/steps/fitting.h"
#include "commands/steps/stream.h"
#include "output/progress.h"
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
    size_t n_queries, n_outside;
    kith_arena memory;
} predicting;

static exit_code choose_copied_columns(predicting *self)
{
    const session *work = self->work;
    size_t room = kith_table_describe(work->second.table)->n_columns + 1, n_kept = 0;
    self->copied = or_exit(kith_arena_take(&self->memory, room, sizeof *self->copied));
    size_t *kept = or_exit(kith_arena_take(&self->memory, room, sizeof *kept));
    kith_error error;
    kith_status status = KITH_OK;
    if (*work->asked->keep)
        status =
            kith_table_find_columns(work->second.table, work->asked->keep, kept, &n_kept, &error);
    if (work->id_column != KITH_NO_COLUMN)
        self->copied[self->n_copied++] = work->id_column;
    for (size_t i = 0; !status && i < n_kept; i++)
        if (kept[i] != work->id_column)
            self->copied[self->n_copied++] = kept[i];
    return log_outcome(kith_error_locate(status, options[OPTION_KEEP].flag, &error), NULL, &error);
}

static const char *join(kith_arena *memory, const char *start, const char *end)
{
    char *joined = or_exit(kith_arena_take(memory, strlen(start) + strlen(end) + 1, 1));
    stpcpy(stpcpy(joined, start), end);
    return joined;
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
    const char *name = own ? join(&self->memory, own, "")
                           : join(&self->memory, "column_", kith_numeral_of_count(column + 1).text);
    while (is_taken(self, name))
        name = join(&self->memory, "input_", name);
    return name;
}

static void name_fields(predicting *self)
{
    const kith_model_info *model = &self->model;
    const char **names = or_exit(
        kith_arena_zeroed(&self->memory, self->n_copied + model->n_classes + 3, sizeof *names));
    size_t n = self->n_copied;
    names[n++] = "prediction";
    for (size_t i = 0; self->work->asked->given[OPTION_PROBA] && i < model->n_classes; i++)
        names[n++] = join(&self->memory, "p_", model->class_names[i]);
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

static kith_status predict_part(void *context, const kith_table *part, kith_error *error)
{
    predicting *self = context;
    kith_predict_options wanted = {.with_probabilities = self->work->asked->given[OPTION_PROBA],
                                   .calibration = self->calibration,
                                   .on_batch = write_batch,
                                   .context = self,
                                   .diagnostics = &self->work->diagnostics,
                                   .run = with_progress};
    kith_predictions *counts;
    kith_status status = kith_model_predict(self->work->model, part, &wanted, &counts, error);
    if (status)
        return status;
    self->n_queries += counts->n_rows;
    self->n_outside += counts->n_outside;
    kith_result_free(counts);
    return KITH_OK;
}

static exit_code calibrate(predicting *self)
{
    const session *work = self->work;
    progress_begin("calibrating");
    kith_error error;
    kith_status status = kith_model_calibrate(work->model, work->asked->interval, &with_progress,
                                              &self->calibration, &error);
    if (!status)
        log_choice("calibrated by leave-one-out on %s rows, to hold the truth for %g%% of queries "
                   "like them (--interval)",
                   kith_with_commas(self->calibration->n_rows).text,
                   100 * self->calibration->level);
    return log_outcome(status, NULL, &error);
}

static exit_code predict(predicting *self, output *out)
{
    self->model = kith_model_describe(self->work->model);
    name_fields(self);
    self->rows =
        records_begin(out, self->work->asked->given[OPTION_JSON], self->names, self->n_fields);
    progress_begin("predicting");
    exit_code code = stream_queries(self->work, out, predict_part, self);
    records_end(&self->rows);
    if (!code)
        log_outside(&self->model.applied, self->n_outside, self->n_queries);
    return code;
}

static exit_code run_predict(session *work, output *out)
{
    predicting self = {.work = work};
    work->streams = true;
    exit_code code = session_load(work, TO_PREDICT);
    if (!code)
        code = choose_copied_columns(&self);
    if (!code)
        code = fit_to_answer(work);
    if (!code && work->asked->given[OPTION_INTERVAL])
        code = calibrate(&self);
    if (!code)
        code = predict(&self, out);
    kith_result_free(self.calibration);
    kith_arena_release(&self.memory);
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
