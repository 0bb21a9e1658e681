#include "command.h"
#include "model_file.h"

static void tell_added(const kith_dataset *before, const kith_dataset *after)
{
    kith_dataset_info info = kith_dataset_describe(after);
    size_t n_before = kith_dataset_describe(before).n_rows, n_added = info.n_rows - n_before;
    if (info.id_column != KITH_NO_COLUMN)
        tell_choice("adding %s row%s", numeral_with_commas(n_added).text, plural(n_added));
    else
        tell_choice("adding %s row%s, numbered from %s", numeral_with_commas(n_added).text,
                    plural(n_added),
                    numeral_of_count(kith_dataset_row_number(after, n_before)).text);
}

static exit_code add(session *work, const char *name, kith_snapshot **made)
{
    (void)name;
    const settings *asked = work->asked;
    kith_dataset_info stored = kith_dataset_describe(work->training);
    bool needs_labels = stored.task != KITH_TASK_AUTO && stored.label_column == KITH_NO_COLUMN;
    input *rows = &work->second;
    exit_code code = input_read(asked, asked->second, rows);
    if (!code && (needs_labels || asked->labels))
        code = input_read_labels(asked, OPTION_LABELS, asked->labels, rows);
    if (code)
        return code;

    kith_notes notes;
    kith_error error;
    kith_status status =
        kith_snapshot_add(work->saved, rows->table, rows->labels, made, &notes, &error);
    tell_notes(notes);
    kith_notes_free(&notes);
    if (status == KITH_OK)
        tell_added(work->training, kith_snapshot_describe(*made).dataset);
    return tell_status(status, &error);
}

static exit_code run_add(session *work, output *out)
{
    return model_file_edit(work, add, out);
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
