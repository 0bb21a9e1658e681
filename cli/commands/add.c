#include "commands/command.h"

static void read_ids(session *work, const kith_model_info *model)
{
    input *rows = &work->second;
    input_read_ids(work, rows);
    kith_role *roles = allocate(kith_table_describe(rows->table)->n_columns, sizeof *roles);
    check(work, kith_model_match(work->model, rows->table, roles, &work->error));
    input_check_ids(rows, rows->table, roles);
    if (model->has_ids && !rows->ids &&
        kith_column_of_role(model->like, model->roles, KITH_ROLE_ID) == KITH_NO_COLUMN &&
        kith_column_of_role(rows->table, roles, KITH_ROLE_ID) == KITH_NO_COLUMN)
        fail("the rows of %s have ids, so those of %s need some too: give --ids-from FILE",
             model->source, kith_table_describe(rows->table)->source);
}

static void run_add(session *work)
{
    const settings *asked = work->asked;
    model_file_open_to_edit(work);
    kith_model_info before = kith_model_describe(work->model);
    bool needs_labels =
        before.task != KITH_TASK_AUTO &&
        kith_column_of_role(before.like, before.roles, KITH_ROLE_LABEL) == KITH_NO_COLUMN;
    input *rows = &work->second;
    input_read(work, asked->second, NULL, rows);
    if (needs_labels || asked->labels)
        input_read_labels(work, OPTION_LABELS, asked->labels, rows);
    read_ids(work, &before);

    kith_update_options adding = {
        .labels = rows->labels, .ids = rows->ids, .diagnostics = &work->diagnostics};
    kith_status status = kith_model_add(work->model, rows->table, &adding, &work->error);
    if (status)
        kith_diagnostics_free(&work->diagnostics); /* they are of rows that were not added */
    check(work, status);

    size_t n_added = kith_model_describe(work->model).n_rows - before.n_rows;
    char buffer[2 * KITH_CELL_BYTES];
    log_choice("adding %s row%s%s%s", kith_with_commas(n_added).text, kith_plural(n_added),
               before.has_ids ? "" : ", numbered from ",
               before.has_ids ? "" : kith_model_row(work->model, before.n_rows, buffer).id);
    save_model(work);
}

const command_spec add_command = {
    .name = "add",
    .bit = FOR_ADD,
    .operands = "MODEL ROWS",
    .second_file = IS_REQUIRED,
    .writes_model = true,
    .summary = "add rows to a model",
    .description = "Adds the labelled ROWS to MODEL, or to a copy named by -o. They may bring new "
                   "classes and categories, but no id that is taken. The settings and the scaling "
                   "stay as they are, until kith fit MODEL -o NEW.",
    .examples = "  kith add survival.kith more.csv\n",
    .run = run_add,
};
