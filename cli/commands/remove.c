#include "commands/command.h"
#include "commands/steps/save.h"

static exit_code remove_rows(session *work)
{
    text_list ids = list_split(work->asked->ids);
    const char *const *items = (const char *const *)ids.items;
    kith_error error;
    exit_code code = ids.n_items ? SUCCESS : usage_error("--ids names no row");
    if (!code)
        code = log_outcome(kith_model_remove(work->model, items, ids.n_items, NULL, &error), NULL,
                           &error);
    list_free(&ids);
    return code;
}

static exit_code run_remove(session *work, output *out)
{
    if (!work->asked->ids)
        return usage_error("kith remove needs the rows: give --ids A,B,...");
    return save_edited_model(work, remove_rows, out);
}

const command_spec remove_command = {
    .name = "remove",
    .bit = FOR_REMOVE,
    .operands = "MODEL --ids IDS",
    .min_files = 1,
    .max_files = 1,
    .writes_model = true,
    .summary = "remove rows from a model",
    .description = "Removes rows from MODEL, or from a copy named by -o. They are named as kith "
                   "search names them, and the others keep their names. The settings and the "
                   "scaling stay as they are, until kith fit MODEL -o NEW.",
    .examples = "  kith remove survival.kith --ids 17,204\n",
    .run = run_remove,
};
