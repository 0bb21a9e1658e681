#include "commands/command.h"
#include "commands/steps/save.h"

static void log_added(const kith_model *model, size_t n_before)
{
    kith_model_info after = kith_model_describe(model);
    size_t n_added = after.n_rows - n_before;
    kith_phrase message =
        kith_phrase_of("adding %s row%s", kith_with_commas(n_added).text, kith_plural(n_added));
    char buffer[2 * KITH_CELL_BYTES];
    if (!after.has_ids)
        kith_phrase_append(&message, ", numbered from %s",
                           kith_model_row(model, n_before, buffer).id);
    log_choice("%s", message.text);
}

static exit_code add(session *work)
{
    const settings *asked = work->asked;
    kith_model_info before = kith_model_describe(work->model);
    bool needs_labels =
        before.task != KITH_TASK_AUTO &&
        kith_column_of_role(before.like, before.roles, KITH_ROLE_LABEL) == KITH_NO_COLUMN;
    input *rows = &work->second;
    exit_code code = input_read(asked, asked->second, rows);
    if (!code && (needs_labels || asked->labels))
        code = input_read_labels(asked, OPTION_LABELS, asked->labels, rows);
    if (code)
        return code;

    kith_update_options adding = {.labels = rows->labels, .diagnostics = &work->diagnostics};
    kith_error error;
    kith_status status = kith_model_add(work->model, rows->table, &adding, &error);
    code = log_outcome(status, &work->diagnostics, &error);
    if (!code)
        log_added(work->model, before.n_rows);
    return code;
}

static exit_code run_add(session *work, output *out)
{
    return save_edited_model(work, add, out);
}

const command_spec add_command = {
    .name = "add",
    .bit = FOR_ADD,
    .operands = "MODEL ROWS",
    .min_files = 2,
    .max_files = 2,
    .writes_model = true,
    .summary = "add rows to a model",
    .description = "Adds the labelled ROWS to MODEL, or to a copy named by -o. They may bring new "
                   "classes and categories, but no id that is taken. The settings and the scaling "
                   "stay as they are, until kith fit MODEL -o NEW.",
    .examples = "  kith add survival.kith more.csv\n",
    .run = run_add,
};
