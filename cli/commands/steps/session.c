#include "session.h"

#include "lsh.h"
#include "model_options.h"
#include "progress.h"
#include "stream/budget.h"
#include "summary.h"

#include <string.h>

session session_start(const settings *asked)
{
    return (session){.asked = asked,
                     .source.n_skipped_lines = asked->skipped_lines.source,
                     .second.n_skipped_lines = asked->skipped_lines.second};
}

void session_free(session *self)
{
    kith_model_free(self->model);
    kith_dataset_free(self->queries);
    kith_dataset_free(self->from_table);
    kith_snapshot_free(self->saved);
    input_free(&self->second);
    input_free(&self->source);
}

static exit_code check_reading_options(const session *self)
{
    if (input_has_text_file(&self->source) || input_has_text_file(&self->second))
        return SUCCESS;
    for (option_id id = OPTION_DELIMITER; id <= OPTION_PLAIN_QUOTES; id++)
        if (self->asked->given[id])
            return refuse("%s applies only to text files, not to IDX, NPY or a model",
                          options[id].flag);
    return SUCCESS;
}

exit_code session_read_model(session *self)
{
    kith_error error;
    kith_status status = kith_snapshot_read(self->asked->source, &self->saved, &error);
    if (status != KITH_OK)
        return tell_status(status, &error);
    self->training = kith_snapshot_describe(self->saved).dataset;
    self->second.saved = kith_dataset_original(self->training);
    self->second.like = kith_dataset_describe(self->second.saved).table;
    return SUCCESS;
}

static exit_code read_source(session *self, purpose goal)
{
    const settings *asked = self->asked;
    if (kith_is_model_file(asked->source)) {
        exit_code code = input_protect(asked, asked->source);
        if (!code)
            code = session_read_model(self);
        return code ? code : model_options_check_roles(asked, self->second.saved);
    }
    exit_code code = input_read(asked, asked->source, &self->source);
    self->second.like = self->source.table;
    if (!code && goal != TO_SEARCH)
        code = input_read_labels(asked, OPTION_LABELS, asked->labels, &self->source);
    return code;
}

/* Hamming distance is a share of the columns, which sparse queries may add to until their end. */
static bool needs_all_queries(const session *self)
{
    kith_metric metric = self->asked->model.metric;
    if (self->saved && !self->asked->given[OPTION_METRIC])
        metric = kith_snapshot_describe(self->saved).applied.metric;
    return metric == KITH_HAMMING && kith_table_describe(self->second.like)->is_sparse;
}

static exit_code read_second(session *self)
{
    kith_stream_options pace;
    if (self->streams && !needs_all_queries(self)) {
        pace = budget_pace(self->asked, self->saved ? kith_dataset_describe(self->training).table
                                                    : self->source.table);
        self->second.pace = &pace;
    }
    exit_code code = input_read(self->asked, self->asked->second, &self->second);
    self->second.pace = NULL;
    return code;
}

exit_code session_read_files(session *self, purpose goal)
{
    const settings *asked = self->asked;
    budget_limit_threads(asked);
    exit_code code = read_source(self, goal);
    if (!code && asked->second)
        code = read_second(self);
    if (!code && asked->second && goal == TO_EVALUATE)
        code = input_read_labels(asked, OPTION_TEST_LABELS, asked->test_labels, &self->second);
    return code ? code : check_reading_options(self);
}

kith_status session_give_roles(session *self, bool for_search, kith_error *error)
{
    const settings *asked = self->asked;
    kith_dataset_options roles = asked->roles;
    roles.labels = self->source.labels;
    roles.queries = self->second.table;
    roles.for_search = for_search;
    roles.coordinates =
        asked->model.metric == KITH_HAVERSINE || choice_set_has(&asked->metrics, KITH_HAVERSINE);
    kith_status status = kith_dataset_create(self->source.table, &roles, &self->from_table, error);
    self->training = self->from_table;
    if (status == KITH_OK)
        tell_notes(kith_dataset_describe(self->training).notes);
    return status;
}

static exit_code check_task(const session *self, purpose goal)
{
    static const option_id for_classes[] = {OPTION_TIES, OPTION_BALANCED, OPTION_PROBA};
    kith_task task = kith_dataset_describe(self->training).task;
    if (task == KITH_TASK_AUTO && goal != TO_SEARCH && goal != TO_LEARN)
        return fail("%s was fitted without labels, and serves only kith search",
                    self->asked->source);
    for (size_t i = 0; task == KITH_REGRESS && i < sizeof for_classes / sizeof *for_classes; i++)
        if (self->asked->given[for_classes[i]])
            return refuse("%s applies only to classes, but the task is regress (--task)",
                          options[for_classes[i]].flag);
    return SUCCESS;
}

static exit_code match_second_file(session *self, purpose goal)
{
    const input *file = &self->second;
    kith_error error;
    const kith_dataset *training = self->training;
    kith_status status;
    if (goal == TO_EVALUATE)
        status =
            kith_dataset_admit_test(training, file->table, file->labels, &self->queries, &error);
    else
        status = kith_dataset_admit_queries(training, file->table, &self->queries, &error);
    if (status == KITH_OK && !input_has_more(file))
        tell_notes(kith_dataset_describe(self->queries).notes);
    return tell_status(status, &error);
}

exit_code session_load(session *self, purpose goal)
{
    const char *label = self->asked->roles.label;
    bool for_search =
        goal == TO_SEARCH || (goal == TO_LEARN && label && strcmp(label, "none") == 0);
    kith_error error;
    exit_code code = session_read_files(self, goal);
    if (!code && !self->saved)
        code = tell_status(session_give_roles(self, for_search, &error), &error);
    if (!code)
        code = check_task(self, goal);
    if (!code && self->second.table)
        code = match_second_file(self, goal);
    if (!code)
        code = model_options_settle(self, goal);
    if (!code && goal != TO_LEARN)
        self->model_options.memory_bytes =
            budget_for_model(self->asked, kith_dataset_describe(self->training).table);
    return code;
}

exit_code session_fit(session *self)
{
    const kith_model_options *wanted = &self->model_options;
    progress_begin(wanted->choose ? "choosing" : "indexing");
    kith_error error;
    kith_status status = self->keeps_scaling
                             ? kith_model_restore(self->saved, wanted, &self->model, &error)
                             : kith_model_create(self->training, wanted, &self->model, &error);
    if (status != KITH_OK)
        return tell_status(status, &error);
    kith_model_info model = kith_model_describe(self->model);
    session_tell_model(self, &model);

    kith_notes notes = {0};
    if (self->queries && !input_has_more(&self->second))
        status = kith_model_note_far_values(self->model, self->queries, &notes, &error);
    tell_notes(notes);
    kith_notes_free(&notes);
    return tell_status(status, &error);
}

void session_tell_model(const session *self, const kith_model_info *model)
{
    const kith_model_options *wanted = &self->model_options;
    if (wanted->choose && model->choice.n_scored)
        tell_choice("chose %s, the best of %s by leave-one-out on %s rows (kith tune shows scores)",
                    summary_as_flags(&model->options).text,
                    numeral_with_commas(model->choice.n_candidates).text,
                    numeral_with_commas(model->choice.n_scored).text);
    else if (wanted->choose)
        tell_choice("chose %s", summary_as_flags(&model->options).text);
    else if (self->keeps_scaling)
        tell_choice("the model: %s", summary_of_settings(&model->options).text);
    else if (wanted->scale == KITH_SCALE_AUTO)
        tell_choice("columns are %s (--scale)",
                    model->options.scale == KITH_SCALE_NONE ? "not scaled" : "standardised");

    size_t n_kib = wanted->memory_bytes >> 10;
    if (model->index.is_in_blocks)
        tell_choice("an index of all rows would take over %s %s, so each search indexes them in "
                    "blocks (--memory)",
                    numeral_with_commas(n_kib < 1024 ? n_kib : n_kib >> 10).text,
                    n_kib < 1024 ? "KiB" : "MiB");
    else if (wanted->algorithm == KITH_AUTO)
        tell_choice("searching by %s on %s (--algorithm)", model->index.engine, model->index.isa);
    else if (wanted->algorithm != model->index.algorithm && wanted->algorithm != KITH_LSH)
        tell_warning("--algorithm %s cannot serve this search; %s gives the same answer",
                     kith_algorithm_name(wanted->algorithm),
                     kith_algorithm_name(model->index.algorithm));
    lsh_tell(model);
}

void session_tell_outside(const session *self, size_t n_outside, size_t n_queries)
{
    if (n_outside == 0)
        return;
    const char *outcome = self->model_options.outside == KITH_OUTSIDE_NEAREST
                              ? "the nearest row's label"
                              : "no prediction";
    tell_warning("%s of %s queries had no row inside the radius, and got %s (--outside)",
                 numeral_with_commas(n_outside).text, numeral_with_commas(n_queries).text, outcome);
}

exit_code session_tell_duplicates(const session *self, size_t *n_duplicates)
{
    kith_error error;
    kith_status status = kith_dataset_count_duplicates(self->training, n_duplicates, &error);
    if (status == KITH_OK && *n_duplicates > 0)
        tell_choice("%s of %s rows %s of an earlier row in all features, which can flatter the "
                    "score (--group COL keeps related rows together)",
                    numeral_with_commas(*n_duplicates).text,
                    numeral_with_commas(kith_dataset_describe(self->training).n_rows).text,
                    *n_duplicates == 1 ? "is a duplicate" : "are duplicates");
    return tell_status(status, &error);
}
