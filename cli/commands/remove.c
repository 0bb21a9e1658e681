#include "command.h"
#include "list.h"
#include "model_file.h"

static exit_code remove_rows(session *work, const char *name, kith_snapshot **made)
{
    (void)name;
    text_list ids = list_split(work->asked->ids);
    kith_error error;
    const char *const *items = (const char *const *)ids.items;
    exit_code code = ids.n_items ? SUCCESS : refuse("--ids names no row");
    if (!code)
        code = tell_status(kith_snapshot_remove(work->saved, items, ids.n_items, made, &error),
                           &error);
    list_free(&ids);
    return code;
}

static exit_code run_remove(session *work, output *out)
{
    if (!work->asked->ids)
        return refuse("kith remove needs the rows: give --ids A,B,...");
    return model_file_edit(work, remove_rows, out);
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
