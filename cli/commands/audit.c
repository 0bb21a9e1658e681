#include "audit.h"

#include "command.h"
#include "model_options.h"
#include "progress.h"
#include "report/report.h"
#include "shrink/shrinkage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LISTED = 10 };

/* Outliers and duplicates need no label, so failing to find one unasked is only a warning. */
static exit_code give_roles(session *work)
{
    const kith_dataset_options *roles = &work->asked->roles;
    bool has_no_label = roles->label && strcmp(roles->label, "none") == 0;
    kith_error error, second_error;
    kith_status status = session_give_roles(work, has_no_label, &error);
    if (status != KITH_ERR_DATA || roles->label || work->source.labels || roles->task ||
        session_give_roles(work, true, &second_error) != KITH_OK)
        return tell_status(status, &error);
    tell_warning("labels are not checked: %s", error.message);
    return SUCCESS;
}

/* Rows without labels are made for search, which leaves them in their own units. That would let
 * the widest column pick the outliers, so they get the scale that learning would give them. It
 * depends only on the columns' ranges, for which two rows of extremes stand. */
static void scale_as_for_learning(session *work)
{
    kith_dataset_info dataset = kith_dataset_describe(work->training);
    const kith_table_info *table = kith_table_describe(dataset.table);
    if (table->format != KITH_FORMAT_DELIMITED && table->format != KITH_FORMAT_ARFF)
        return;
    size_t n_features = dataset.n_features;
    kith_role *roles = or_exit(calloc(table->n_columns, sizeof *roles));
    bool *is_category = or_exit(calloc(n_features, sizeof *is_category)), has_categories = false;
    double *lowest = or_exit(calloc(2 * n_features, sizeof *lowest)),
           *highest = lowest + n_features;
    kith_dataset_roles(work->training, roles);
    for (size_t column = 0, j = 0; column < table->n_columns; column++) {
        if (roles[column] == KITH_ROLE_CATEGORY)
            has_categories = is_category[j++] = true;
        if (roles[column] != KITH_ROLE_NUMBER)
            continue;
        lowest[j] = highest[j] = NAN;
        for (size_t row = 0; row < table->n_rows; row++) {
            double value = kith_table_number(dataset.table, row, column);
            lowest[j] = fmin(lowest[j], value);
            highest[j] = fmax(highest[j], value);
        }
        j++;
    }
    kith_model_options *model = &work->model_options;
    kith_examples extremes = {
        .rows = {.values = lowest, .type = KITH_FLOAT64, .n_rows = 2, .n_columns = n_features},
        .is_category = has_categories ? is_category : NULL};
    kith_preparation fitted;
    /* What cannot be prepared here cannot be fitted either, which says so in the file's terms. */
    if (kith_prepare(&extremes, &(kith_recipe){model->metric, model->p, KITH_SCALE_AUTO}, NULL,
                     &fitted, NULL) == KITH_OK) {
        model->scale = fitted.scale == KITH_SCALE_NONE ? KITH_SCALE_AUTO : fitted.scale;
        kith_preparation_free(&fitted);
    }
    if (model->scale != KITH_SCALE_AUTO)
        tell_choice("columns are standardised (--scale)");
    free(lowest);
    free(is_category);
    free(roles);
}

static exit_code load(session *work, output *out)
{
    exit_code code = session_read_files(work, TO_LEARN);
    if (!code && !work->saved)
        code = give_roles(work);
    if (!code)
        code = report_check(work, out);
    if (code)
        return code;
    model_options_settle_audit(work);
    bool is_for_search =
        !work->saved && kith_dataset_describe(work->training).task == KITH_TASK_AUTO;
    if (is_for_search && work->model_options.scale == KITH_SCALE_AUTO)
        scale_as_for_learning(work);
    return session_fit(work);
}

static exit_code run_audit(session *work, output *out)
{
    const settings *asked = work->asked;
    exit_code code = load(work, out);
    if (code)
        return code;

    audited result = {.model = kith_model_describe(work->model).options,
                      .dataset = kith_dataset_describe(work->training),
                      .shrinkage = shrinkage_of(work->saved)};
    kith_audit_options limits = {.n_neighbours = asked->model.k,
                                 .max_listed = asked->n_listed ? asked->n_listed : DEFAULT_LISTED};
    progress_begin("auditing");
    kith_error error;
    code = tell_status(kith_model_audit(work->model, &limits, &result.found, &error), &error);
    if (code)
        return code;
    code = report_audit(work, &result.found);
    if (!code && asked->given[OPTION_JSON])
        audit_write_json(&result, out);
    else if (!code)
        audit_write_text(&result, out);
    kith_audit_free(&result.found);
    return code;
}

const command_spec audit_command = {
    .name = "audit",
    .bit = FOR_AUDIT,
    .operands = "SOURCE",
    .min_files = 1,
    .max_files = 1,
    .summary = "list doubtful labels, outliers and duplicates",
    .description = "Compares each row of SOURCE with its 15 nearest, or as many as -k says, and "
                   "lists the rows whose labels those contradict, the rows that are far from all "
                   "others, and the rows that are repeated. The last two need no label. Each list "
                   "shows the worst 10, or as many as --top says.",
    .examples = "  kith audit passengers.csv --label Survived\n"
                "  kith audit train-images-idx3-ubyte.gz --top 40 --report audit.html\n"
                "  kith audit readings.csv --label none --json\n",
    .run = run_audit,
};
