#include "commands/command.h"

static void run_remove(session *work)
{
    text_list ids = work->asked->ids;
    if (!ids.items)
        usage_error("kith remove needs the rows: give --ids A,B,...");
    if (ids.n_items == 0)
        usage_error("--ids names no row");
    model_file_open_to_edit(work);
    check(work, kith_model_remove(work->model, ids.items, ids.n_items, NULL, &work->error));
    save_model(work);
}

const command_spec remove_command = {
    .name = "remove",
    .bit = FOR_REMOVE,
    .operands = "MODEL --ids IDS",
    .writes_model = true,
    .summary = "remove rows from a model",
    .description = "Removes rows from MODEL, or from a copy named by -o. They are named as kith "
                   "search names them, and the others keep their names. The settings and the "
                   "scaling stay as they are, until kith fit MODEL -o NEW.",
    .examples = "  kith remove survival.kith --ids 17,204\n",
    .run = run_remove,
};
