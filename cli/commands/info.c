#include "command.h"
#include "description.h"

#include <string.h>

/* A table that cannot be learned from as it stands is just the one that needs describing, so that
 * is a warning, and the columns are shown with such roles as can be found. */
static exit_code give_roles(session *work)
{
    const char *label = work->asked->roles.label;
    bool has_no_label = label && strcmp(label, "none") == 0;
    kith_error error;
    kith_status status = session_give_roles(work, has_no_label, &error);
    if (status != KITH_ERR_DATA)
        return tell_status(status, &error);
    tell_warning("%s", error.message);
    status = session_give_roles(work, true, &error);
    return status == KITH_ERR_DATA ? SUCCESS : tell_status(status, &error);
}

static exit_code run_info(session *work, output *out)
{
    exit_code code = session_read_files(work, TO_LEARN);
    if (!code && !work->saved)
        code = give_roles(work);
    if (code)
        return code;
    description about = work->saved ? description_of_model(work->saved)
                                    : (description){work->source.table, work->training, NULL};
    if (work->asked->given[OPTION_JSON])
        description_write_json(about, out);
    else
        description_write_text(about, out);
    return SUCCESS;
}

const command_spec info_command = {
    .name = "info",
    .bit = FOR_INFO,
    .operands = "SOURCE",
    .min_files = 1,
    .max_files = 1,
    .summary = "show how a table is read, or what a model holds",
    .description = "Lists the columns of SOURCE: what each holds, and whether it serves as a "
                   "feature, the label or the id. For a model it adds the settings, and each "
                   "feature's weight.",
    .examples = "  kith info passengers.csv --label Survived\n"
                "  kith info survival.kith --json\n",
    .run = run_info,
};
