#include "session.h"

#include "number.h"
#include "progress.h"

session session_start(const settings *asked)
{
    session self = {.asked = asked,
                    .model_options = asked->model,
                    .source.n_skipped_lines = asked->skipped_lines.source,
                    .second.n_skipped_lines = asked->skipped_lines.second};
    self.model_options.run.progress = progress_report;
    return self;
}

void session_free(session *self)
{
    kith_model_free(self->model);
    kith_dataset_free(self->queries);
    kith_dataset_free(self->training);
    input_free(&self->second);
    input_free(&self->source);
}

static exit_code check_reading_options(const session *self)
{
    if (input_has_text_file(&self->source) || input_has_text_file(&self->second))
        return SUCCESS;
    for (option_id id = OPTION_DELIMITER; id <= OPTION_SKIP; id++)
        if (self->asked->given[id])
            return refuse("%s applies only to text files, not to IDX or NPY", options[id].flag);
    return SUCCESS;
}

static exit_code read_files(session *self, purpose goal)
{
    const settings *asked = self->asked;
    exit_code code = input_read(asked, asked->source, &self->source);
    if (!code && goal != TO_SEARCH)
        code = input_read_labels(asked, OPTION_LABELS, asked->labels, &self->source);
    if (!code && asked->second)
        code = input_read(asked, asked->second, &self->second);
    if (!code && asked->second && goal == TO_EVALUATE)
        code = input_read_labels(asked, OPTION_TEST_LABELS, asked->test_labels, &self->second);
    return code ? code : check_reading_options(self);
}

static void tell_notes(const kith_dataset *dataset)
{
    kith_notes notes = kith_dataset_describe(dataset).notes;
    for (size_t i = 0; i < notes.n_items; i++)
        if (notes.items[i].kind == KITH_WARNING)
            tell_warning("%s", notes.items[i].text);
        else
            tell_choice("%s", notes.items[i].text);
}

static exit_code check_task(const session *self)
{
    static const option_id for_classes[] = {OPTION_TIES, OPTION_PROBA};
    if (kith_dataset_describe(self->training).task != KITH_REGRESS)
        return SUCCESS;
    for (size_t i = 0; i < sizeof for_classes / sizeof *for_classes; i++)
        if (self->asked->given[for_classes[i]])
            return refuse("%s applies only to classes, but the task is regress (--task)",
                          options[for_classes[i]].flag);
    return SUCCESS;
}

static exit_code give_roles(session *self, purpose goal)
{
    kith_dataset_options roles = self->asked->roles;
    roles.labels = self->source.labels;
    roles.queries = self->second.table;
    roles.for_search = goal == TO_SEARCH;
    roles.coordinates = self->model_options.metric == KITH_HAVERSINE;

    kith_error error;
    kith_status status = kith_dataset_create(self->source.table, &roles, &self->training, &error);
    if (status != KITH_OK)
        return tell_status(status, &error);
    tell_notes(self->training);
    return check_task(self);
}

static exit_code match_second_file(session *self, purpose goal)
{
    const input *file = &self->second;
    kith_error error;
    kith_status status =
        goal == TO_EVALUATE
            ? kith_dataset_match_test(self->training, file->table, file->labels, &self->queries,
                                      &error)
            : kith_dataset_match_queries(self->training, file->table, &self->queries, &error);
    if (status == KITH_OK)
        tell_notes(self->queries);
    return tell_status(status, &error);
}

exit_code session_load(session *self, purpose goal)
{
    exit_code code = read_files(self, goal);
    if (!code)
        code = give_roles(self, goal);
    if (!code && self->second.table)
        code = match_second_file(self, goal);
    return code;
}

exit_code session_fit(session *self)
{
    progress_begin("indexing");
    kith_error error;
    kith_status status =
        kith_model_create(self->training, &self->model_options, &self->model, &error);
    if (status == KITH_OK) {
        kith_model_info model = kith_model_describe(self->model);
        session_tell_model(self, &model, false);
    }
    return tell_status(status, &error);
}

void session_tell_model(const session *self, const kith_model_info *model, bool scale_varies)
{
    if (scale_varies)
        tell_choice("columns are standardised in some folds only (--scale)");
    else if (self->model_options.scale == KITH_SCALE_AUTO)
        tell_choice("columns are %s (--scale)",
                    model->scale == KITH_SCALE_NONE ? "not scaled" : "standardised");

    kith_algorithm wanted = self->model_options.algorithm;
    if (wanted == KITH_AUTO)
        tell_choice("searching by %s on %s (--algorithm)", model->index.engine, model->index.isa);
    else if (wanted != model->index.algorithm)
        tell_warning("--algorithm %s cannot serve this search; %s gives the same answer",
                     kith_algorithm_name(wanted), kith_algorithm_name(model->index.algorithm));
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
