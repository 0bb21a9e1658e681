#include "commands/steps/session.h"

#include "commands/steps/budget.h"
#include "io/model_file.h"
#include "report/summary.h"

#include <stdlib.h>

void session_free(session *self)
{
    input_free(&self->second);
    kith_model_free(self->model);
    input_free(&self->source);
    kith_diagnostics_free(&self->diagnostics);
}

exit_code session_read_model(session *self)
{
    kith_error error;
    kith_status status = kith_model_read(
        self->asked->source, &(kith_load_options){.without_index = true}, &self->model, &error);
    self->is_loaded = !status;
    self->second.like = status ? NULL : kith_model_describe(self->model).like;
    self->second.n_skipped_lines = self->asked->skipped_lines.second;
    return log_outcome(status, NULL, &error);
}

/* Whether all the columns that `list` names have that role already. */
static bool have_role(const kith_model_info *model, const char *list, kith_role role)
{
    if (is_none(list) && role == KITH_ROLE_LABEL && model->task == KITH_TASK_AUTO)
        return true;
    if (is_none(list) && role == KITH_ROLE_ID &&
        kith_column_of_role(model->like, model->roles, role) == KITH_NO_COLUMN)
        return true;
    size_t *columns = or_exit(calloc(kith_table_describe(model->like)->n_columns, sizeof *columns));
    size_t n_columns;
    bool agrees = kith_table_find_columns(model->like, (const char *[]){list, NULL}, columns,
                                          &n_columns, NULL) == KITH_OK;
    for (size_t i = 0; agrees && i < n_columns; i++)
        agrees = model->roles[columns[i]] == role;
    free(columns);
    return agrees;
}

static exit_code reject_change(const settings *asked, option_id id)
{
    return usage_error(
        "%s cannot change the model %s: kith info shows its columns, and kith fit on the "
        "data file makes another",
        options[id].flag, asked->source);
}

/* A model file's columns have their roles, which no flag can change. */
static exit_code check_roles(const settings *asked, const kith_model_info *model)
{
    const struct {
        option_id id;
        kith_role role;
        const char *columns;
    } flags[] = {{OPTION_LABEL, KITH_ROLE_LABEL, asked->roles.label},
                 {OPTION_ID, KITH_ROLE_ID, asked->roles.id},
                 {OPTION_DROP, KITH_ROLE_LEFT_OUT, *asked->drop},
                 {OPTION_CATEGORICAL, KITH_ROLE_CATEGORY, *asked->categorical},
                 {OPTION_GROUP, KITH_ROLE_GROUP, asked->roles.group}};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (flags[i].columns && !have_role(model, flags[i].columns, flags[i].role))
            return reject_change(asked, flags[i].id);
    if (asked->roles.task != KITH_TASK_AUTO && asked->roles.task != model->task)
        return reject_change(asked, OPTION_TASK);
    return asked->labels ? reject_change(asked, OPTION_LABELS) : SUCCESS;
}

static exit_code read_source(session *self, purpose goal)
{
    const settings *asked = self->asked;
    if (kith_is_model_file(asked->source)) {
        exit_code code = input_protect(asked, asked->source);
        if (!code)
            code = session_read_model(self);
        if (code)
            return code;
        kith_model_info model = kith_model_describe(self->model);
        return check_roles(asked, &model);
    }
    self->source =
        (input){.n_skipped_lines = asked->skipped_lines.source, .unused = asked->roles.drop};
    exit_code code = input_read(asked, asked->source, &self->source);
    self->second = (input){.n_skipped_lines = asked->skipped_lines.second,
                           .like = self->source.table,
                           .unused = asked->roles.drop};
    if (!code && goal != TO_SEARCH)
        code = input_read_labels(asked, OPTION_LABELS, asked->labels, &self->source);
    return code;
}

/* Of SOURCE, as budget.h counts them. */
static size_t count_rows(const session *self)
{
    return self->is_loaded ? kith_model_describe(self->model).n_rows
                           : kith_table_describe(self->source.table)->n_rows;
}

static size_t count_columns(const session *self)
{
    const kith_table_info *table = kith_table_describe(self->second.like);
    if (self->is_loaded && kith_model_describe(self->model).shrinkage.holds_points)
        return kith_model_describe(self->model).n_columns;
    return table->is_sparse ? 0 : table->n_columns;
}

/* Hamming distance is a share of the columns, which sparse queries may add to until their end. */
static bool needs_all_queries(const session *self)
{
    kith_metric metric = self->asked->parameters.metric;
    if (self->is_loaded && !self->asked->given[OPTION_METRIC])
        metric = kith_model_describe(self->model).applied.metric;
    return metric == KITH_HAMMING && kith_table_describe(self->second.like)->is_sparse;
}

static exit_code read_second(session *self)
{
    kith_stream_options pace;
    if (self->streams && !needs_all_queries(self)) {
        pace = budget_for_stream(self->asked, count_rows(self), count_columns(self));
        self->second.pace = &pace;
    }
    exit_code code = input_read(self->asked, self->asked->second, &self->second);
    self->second.pace = NULL;
    return code;
}

static exit_code check_reading_flags(const session *self)
{
    if (input_has_text_file(&self->source) || input_has_text_file(&self->second))
        return SUCCESS;
    for (option_id id = OPTION_DELIMITER; id <= OPTION_PLAIN_QUOTES; id++)
        if (self->asked->given[id])
            return usage_error("%s applies only to text files, not to IDX, NPY or a model",
                               options[id].flag);
    return SUCCESS;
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
    return code ? code : check_reading_flags(self);
}

kith_status session_create_model(session *self, bool for_search, kith_error *error)
{
    const settings *asked = self->asked;
    kith_schema_options roles = asked->roles;
    roles.labels = self->source.labels;
    roles.queries = self->second.table;
    roles.for_search = for_search;
    roles.coordinates = asked->parameters.metric == KITH_HAVERSINE ||
                        choice_set_has(&asked->metrics, KITH_HAVERSINE);
    roles.diagnostics = &self->diagnostics;
    kith_status status = kith_model_create(self->source.table, &roles, &self->model, error);
    if (status)
        kith_diagnostics_free(&self->diagnostics); /* they are of roles that came to nothing */
    return status;
}

static exit_code check_task(const settings *asked, kith_task task, purpose goal)
{
    static const option_id for_classes[] = {OPTION_TIES, OPTION_BALANCED, OPTION_PROBA};
    if (task == KITH_TASK_AUTO && goal != TO_SEARCH && goal != TO_LEARN)
        return fail("%s was fitted without labels, and serves only kith search", asked->source);
    for (size_t i = 0; task == KITH_REGRESS && i < sizeof for_classes / sizeof *for_classes; i++)
        if (asked->given[for_classes[i]])
            return usage_error("%s applies only to classes, but the task is regress (--task)",
                               options[for_classes[i]].flag);
    return SUCCESS;
}

/* What these two flags go with may come from a model file. */
static exit_code check_dependent_flags(const settings *asked, const kith_model_info *model)
{
    bool has_radius = asked->given[OPTION_RADIUS] || (model->is_fitted && !model->applied.k);
    if (asked->given[OPTION_OUTSIDE] && !has_radius)
        return usage_error("--outside applies only with --radius");
    if (asked->given[OPTION_RECALL] && asked->parameters.algorithm != KITH_LSH &&
        model->applied.algorithm != KITH_LSH)
        return usage_error("--recall applies only with --algorithm lsh");
    return SUCCESS;
}

/* So that the wrong columns show before the long work. */
static exit_code match_second_file(session *self)
{
    const kith_table *table = self->second.table;
    kith_role *roles = or_exit(calloc(kith_table_describe(table)->n_columns, sizeof *roles));
    kith_error error;
    kith_status status = kith_model_match(self->model, table, roles, &error);
    self->id_column = kith_column_of_role(table, roles, KITH_ROLE_ID);
    free(roles);
    return log_outcome(status, NULL, &error);
}

exit_code session_load(session *self, purpose goal)
{
    const settings *asked = self->asked;
    bool for_search = goal == TO_SEARCH || (goal == TO_LEARN && is_none(asked->roles.label));
    kith_error error;
    exit_code code = session_read_files(self, goal);
    if (!code && !self->is_loaded)
        code =
            log_outcome(session_create_model(self, for_search, &error), &self->diagnostics, &error);
    if (code)
        return code;

    kith_model_info model = kith_model_describe(self->model);
    code = check_task(asked, model.task, goal);
    if (!code && self->second.table)
        code = match_second_file(self);
    if (goal != TO_LEARN)
        self->memory_bytes = budget_for_index(asked, count_rows(self), count_columns(self));
    return code ? code : check_dependent_flags(asked, &model);
}
