#include "commands/steps/steps.h"

#include "index/metric.h"
#include "io/model_file.h"

void session_free(session *work)
{
    kith_table_stream_free(work->second.stream);
    kith_table_free(work->second.table);
    kith_table_free(work->second.labels);
    kith_table_free(work->second.ids);
    kith_model_free(work->model);
    free(work->text.text.bytes);
    kith_table_free(work->source.table);
    kith_table_free(work->source.labels);
    kith_table_free(work->source.ids);
}

void session_read_model(session *work)
{
    kith_load_options loading = {.without_index = true, .may_map = true};
    check(work, kith_model_read(work->asked->source, &loading, &work->model, &work->error));
    work->is_loaded = true;
    work->second = (input){.is_second = true, .like = kith_model_describe(work->model).like};
}

/* Those of the model's training table that `list` names; none if one of them is not there. */
static column_list find_columns(const kith_model_info *model, const char *list)
{
    column_list found = {
        .columns = allocate(kith_table_describe(model->like)->n_columns, sizeof *found.columns)};
    if (kith_table_find_columns(model->like, (const char *[]){list, NULL}, found.columns,
                                &found.n_columns, NULL))
        found.n_columns = 0;
    return found;
}

/* Whether all the columns that `list` names have that role already. */
static bool have_role(const kith_model_info *model, const char *list, kith_role role)
{
    if (is_none(list) && role == KITH_ROLE_LABEL && model->task == KITH_TASK_AUTO)
        return true;
    if (is_none(list) && (role == KITH_ROLE_ID || role == KITH_ROLE_TEXT) &&
        kith_column_of_role(model->like, model->roles, role) == KITH_NO_COLUMN)
        return true;
    const column_list named = find_columns(model, list);
    for (size_t i = 0; i < named.n_columns; i++)
        if (model->roles[named.columns[i]] != role)
            return false;
    return named.n_columns > 0;
}

static bool is_time_column(const kith_model_info *model, const char *name)
{
    if (is_none(name))
        return model->time_column == KITH_NO_COLUMN;
    const column_list named = find_columns(model, name);
    return named.n_columns == 1 && named.columns[0] == model->time_column;
}

/* A model file's columns have their roles, which no flag can change. */
static void check_roles(const settings *asked, kith_model_info model)
{
    const kith_schema_options *roles = &asked->roles;
    const bool changes[N_OPTIONS] = {
        [OPTION_TASK] = roles->task && roles->task != model.task,
        [OPTION_LABEL] = roles->label && !have_role(&model, roles->label, KITH_ROLE_LABEL),
        [OPTION_ID] = roles->id && !have_role(&model, roles->id, KITH_ROLE_ID),
        [OPTION_DROP] = roles->drop && !have_role(&model, *roles->drop, KITH_ROLE_LEFT_OUT),
        [OPTION_CATEGORICAL] =
            roles->categorical && !have_role(&model, *roles->categorical, KITH_ROLE_CATEGORY),
        [OPTION_TEXT] = roles->text && !have_role(&model, *roles->text, KITH_ROLE_TEXT),
        [OPTION_GROUP] = roles->group && !have_role(&model, roles->group, KITH_ROLE_GROUP),
        [OPTION_SPELLINGS] = roles->spellings != KITH_SPELLINGS_AUTO,
        [OPTION_KEEP_SENTINELS] = asked->given[OPTION_KEEP_SENTINELS],
        [OPTION_TIME] = roles->time && !is_time_column(&model, roles->time),
        [OPTION_PLAIN_FOLDS] = roles->plain_folds && !model.plain_folds,
        [OPTION_LABELS] = asked->labels != NULL,
        [OPTION_IDS_FROM] = asked->ids_from != NULL};
    for (option_id id = 0; id < N_OPTIONS; id++)
        if (changes[id])
            usage_error("%s cannot change the model %s: kith info shows its columns, and kith fit "
                        "on the data file makes another",
                        options[id].flag, asked->source);
}

static void read_source(session *work, purpose goal)
{
    const settings *asked = work->asked;
    if (kith_is_model_file(asked->source)) {
        input_protect(asked, asked->source);
        session_read_model(work);
        check_roles(asked, kith_model_describe(work->model));
        return;
    }
    work->source = (input){.unused = asked->roles.drop};
    input_read(work, asked->source, NULL, &work->source);
    work->second =
        (input){.is_second = true, .like = work->source.table, .unused = asked->roles.drop};
    input_read_ids(work, &work->source);
    if (goal != TO_SEARCH)
        input_read_labels(work, OPTION_LABELS, asked->labels, &work->source);
}

/* Hamming distance is a share of the columns, which sparse queries may add to until their end. */
static bool needs_all_queries(const session *work)
{
    kith_metric metric = work->asked->parameters.metric;
    if (work->is_loaded && !work->asked->given[OPTION_METRIC])
        metric = kith_model_describe(work->model).applied.metric;
    return kith_metric_traits(metric)->depends_on_width &&
           kith_table_describe(work->second.like)->is_sparse;
}

void session_read_files(session *work, purpose goal)
{
    const settings *asked = work->asked;
    budget_limit_threads(asked);
    read_source(work, goal);
    if (asked->second) {
        kith_stream_options pace = budget_for_stream(work);
        bool in_parts = work->streams && !needs_all_queries(work);
        input_read(work, asked->second, in_parts ? &pace : NULL, &work->second);
        if (goal == TO_EVALUATE)
            input_read_labels(work, OPTION_TEST_LABELS, asked->test_labels, &work->second);
    }
    bool has_text = input_has_text_file(&work->source) || input_has_text_file(&work->second);
    if (asked->given[OPTION_SHEET] && !input_has_workbook(&work->source) &&
        !input_has_workbook(&work->second))
        usage_error("--sheet applies only to xlsx workbooks");
    for (option_id id = OPTION_FORMAT; id <= OPTION_PLAIN_QUOTES; id++)
        if (asked->given[id] && !has_text)
            usage_error("%s applies only to text files, not to IDX, NPY or a model",
                        options[id].flag);
}

kith_status session_create_model(session *work, bool for_search)
{
    const settings *asked = work->asked;
    kith_schema_options roles = asked->roles;
    roles.labels = work->source.labels;
    roles.ids = work->source.ids;
    roles.show = asked->show;
    roles.queries = work->second.table;
    roles.keeps_sentinels = asked->given[OPTION_KEEP_SENTINELS];
    roles.for_search = for_search;
    roles.parameters = &asked->parameters;
    roles.coordinates = asked->parameters.metric == KITH_HAVERSINE ||
                        choice_set_has(&asked->metrics, KITH_HAVERSINE);
    roles.diagnostics = &work->diagnostics;
    kith_status status = kith_model_create(work->source.table, &roles, &work->model, &work->error);
    if (status)
        kith_diagnostics_free(&work->diagnostics); /* they are of roles that came to nothing */
    else
        input_check_ids(&work->source, work->source.table, kith_model_describe(work->model).roles);
    return status;
}

static void check_task(const settings *asked, kith_task task, purpose goal)
{
    static const option_id for_classes[] = {OPTION_BALANCED, OPTION_POSITIVE, OPTION_THRESHOLD,
                                            OPTION_PROBA};
    if (task == KITH_TASK_AUTO && goal != TO_SEARCH && goal != TO_LEARN)
        fail("%s was fitted without labels, and serves only kith search", asked->source);
    for (size_t i = 0; task == KITH_REGRESS && i < sizeof for_classes / sizeof *for_classes; i++)
        if (asked->given[for_classes[i]])
            usage_error("%s applies only to classes, but the task is regress (--task)",
                        options[for_classes[i]].flag);
}

/* What this flag goes with may come from a model file. */
static void check_outside(const settings *asked, const kith_model_info *model)
{
    bool has_radius = asked->given[OPTION_RADIUS] || (model->is_fitted && !model->applied.k);
    if (asked->given[OPTION_OUTSIDE] && !has_radius)
        usage_error("--outside applies only with --radius");
}

void session_load(session *work, purpose goal)
{
    const settings *asked = work->asked;
    bool for_search = goal == TO_SEARCH || (goal == TO_LEARN && is_none(asked->roles.label));
    session_read_files(work, goal);
    if (!work->is_loaded)
        check(work, session_create_model(work, for_search));

    kith_model_info model = kith_model_describe(work->model);
    check_task(asked, model.task, goal);
    const kith_table *second = work->second.table;
    if (second) { /* so that the wrong columns show before the long work */
        kith_role *roles = allocate(kith_table_describe(second)->n_columns, sizeof *roles);
        check(work, kith_model_match(work->model, second, roles, &work->error));
        work->id_column = kith_column_of_role(second, roles, KITH_ROLE_ID);
    }
    if (goal != TO_LEARN)
        work->memory_bytes = budget_for_index(work);
    check_outside(asked, &model);
}
