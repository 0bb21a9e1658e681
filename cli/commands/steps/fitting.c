#include "model_options.h"

#include "progress.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SEARCH_K = 5 };

static void apply_flags(const settings *asked, kith_model_options *model)
{
    const bool *given = asked->given;
    if (settings_fix_neighbours(asked)) {
        model->choose = 0;
        model->k = asked->model.k;
        model->radius = asked->model.radius;
    }
    if (given[OPTION_METRIC]) {
        model->choose &= ~(unsigned)KITH_CHOOSE_METRIC;
        model->metric = asked->model.metric;
        model->p = asked->model.p;
    }
    if (given[OPTION_SCALE]) {
        model->choose &= ~(unsigned)KITH_CHOOSE_SCALE;
        model->scale = asked->model.scale;
    }
    if (given[OPTION_WEIGHTS]) {
        model->choose &= ~(unsigned)KITH_CHOOSE_WEIGHTING;
        model->weighting = asked->model.weighting;
    }
    model->outside = given[OPTION_OUTSIDE] ? asked->model.outside : model->outside;
    model->ties = given[OPTION_TIES] ? asked->model.ties : model->ties;
    model->algorithm = given[OPTION_ALGORITHM] ? asked->model.algorithm : model->algorithm;
    model->recall = given[OPTION_RECALL] ? asked->model.recall : model->recall;
    model->memory_bytes = asked->model.memory_bytes;
    model->seed = given[OPTION_SEED] ? asked->split.seed : model->seed;
    model->balanced |= given[OPTION_BALANCED];
}

/* Without queries, a row is not among its own neighbours. */
static size_t fit_k_to_rows(const session *work, size_t k)
{
    size_t n_rows = kith_dataset_describe(work->training).n_rows;
    size_t most = work->queries || n_rows == 1 ? n_rows : n_rows - 1;
    return k < most ? k : most;
}

static kith_model_options start_from_table(const session *work)
{
    if (kith_dataset_describe(work->training).task != KITH_TASK_AUTO)
        return (kith_model_options){.choose = KITH_CHOOSE_ALL};
    size_t k = fit_k_to_rows(work, DEFAULT_SEARCH_K);
    if (!settings_fix_neighbours(work->asked))
        tell_choice("listing the %zu nearest row%s (-k, --radius)", k, plural(k));
    return (kith_model_options){.k = k};
}

static void start_from_saved(session *work, purpose goal)
{
    kith_model_options applied = kith_snapshot_describe(work->saved).applied;
    kith_model_options *model = &work->model_options;
    *model = applied;
    model->k = goal == TO_SEARCH ? fit_k_to_rows(work, model->k) : model->k;
    apply_flags(work->asked, model);
    work->keeps_scaling = model->metric == applied.metric && model->scale == applied.scale;
    if (!work->keeps_scaling)
        tell_choice("the scaling is fitted afresh from the model's rows, for --metric or --scale");
}

void model_options_settle_audit(session *work)
{
    kith_model_options *model = &work->model_options;
    if (work->saved) {
        start_from_saved(work, TO_SEARCH);
    } else {
        *model = (kith_model_options){0};
        apply_flags(work->asked, model);
    }
    /* The model never votes: its k only calibrates LSH. */
    model->k =
        fit_k_to_rows(work, work->asked->model.k ? work->asked->model.k : KITH_AUDIT_NEIGHBOURS);
    model->radius = 0;
    model->run.progress = progress_report;
}

exit_code model_options_settle(session *work, purpose goal)
{
    kith_model_options *model = &work->model_options;
    bool is_afresh = goal == TO_LEARN || (goal == TO_EVALUATE && !work->queries);
    if (!work->saved) {
        *model = start_from_table(work);
        apply_flags(work->asked, model);
    } else if (is_afresh) {
        *model = kith_snapshot_describe(work->saved).asked;
        apply_flags(work->asked, model);
    } else {
        start_from_saved(work, goal);
    }
    model->n_features = work->queries ? kith_dataset_describe(work->queries).n_features : 0;
    model->run.progress = progress_report;
    if (work->asked->given[OPTION_OUTSIDE] && (model->k || model->choose))
        return refuse("--outside applies only with --radius");
    if (work->asked->given[OPTION_RECALL] && model->algorithm != KITH_LSH)
        return refuse("--recall applies only with --algorithm lsh");
    return SUCCESS;
}

/* Whether all the columns that `list` names have that role already. */
static bool have_role(const kith_dataset *stored, const char *list, kith_role role)
{
    const kith_table *table = kith_dataset_describe(stored).table;
    kith_role *roles = or_exit(calloc(kith_table_describe(table)->n_columns, sizeof *roles));
    kith_dataset_roles(stored, roles);
    size_t *columns, n_columns;
    bool agrees = kith_columns_find(table, "", list, &columns, &n_columns, NULL) == KITH_OK;
    for (size_t i = 0; agrees && i < n_columns; i++)
        agrees = roles[columns[i]] == role;
    free(columns);
    free(roles);
    return agrees;
}

static exit_code refuse_change(const settings *asked, option_id id)
{
    return refuse("%s cannot change the model %s: kith info shows its columns, and kith fit on the "
                  "data file makes another",
                  options[id].flag, asked->source);
}

exit_code model_options_check_roles(const settings *asked, const kith_dataset *stored)
{
    const kith_dataset_options *roles = &asked->roles;
    kith_dataset_info info = kith_dataset_describe(stored);
    const struct {
        option_id id;
        kith_role role;
        const char *columns;
        bool has_none;
    } flags[] = {{OPTION_LABEL, KITH_ROLE_LABEL, roles->label, info.task == KITH_TASK_AUTO},
                 {OPTION_ID, KITH_ROLE_ID, roles->id, info.id_column == KITH_NO_COLUMN},
                 {OPTION_DROP, KITH_ROLE_LEFT_OUT, roles->drop, false},
                 {OPTION_CATEGORICAL, KITH_ROLE_CATEGORY, roles->categorical, false},
                 {OPTION_GROUP, KITH_ROLE_GROUP, roles->group, false}};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        const char *columns = flags[i].columns;
        if (columns && !(flags[i].has_none && strcmp(columns, "none") == 0) &&
            !have_role(stored, columns, flags[i].role))
            return refuse_change(asked, flags[i].id);
    }
    if (roles->task != KITH_TASK_AUTO && roles->task != info.task)
        return refuse_change(asked, OPTION_TASK);
    return asked->labels ? refuse_change(asked, OPTION_LABELS) : SUCCESS;
}
