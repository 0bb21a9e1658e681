#include "commands/command.h"

/* A table that cannot be learned from as it stands is just the one that needs describing, so that
 * is a warning, and the columns are shown with such roles as can be found. */
static void create_model(session *work)
{
    kith_status status = session_create_model(work, is_none(work->asked->roles.label));
    if (status == KITH_ERR_DATA) {
        log_warning("%s%s", work->error.message, remedy_for(&work->error.cause).text);
        status = session_create_model(work, true);
    }
    check(work, status == KITH_ERR_DATA ? KITH_OK : status);
}

static void run_info(session *work)
{
    session_read_files(work, TO_LEARN);
    if (!work->is_loaded)
        create_model(work);
    KITH_SCOPED_RESULT kith_importances *learned = NULL;
    if (work->is_loaded)
        check(work,
              kith_model_importances(work->model, work->as_json ? SIZE_MAX : MAX_CURVES_LISTED,
                                     NULL, &learned, &work->error));
    if (work->as_json)
        description_write_json(work->source.table, work->model, learned, work->out);
    else
        description_write_text(work->source.table, work->model, learned, work->out);
}

const command_spec info_command = {
    .name = "info",
    .bit = FOR_INFO,
    .operands = "SOURCE",
    .summary = "show how a table is read, or what a model holds",
    .description = "Lists the columns of SOURCE: what each holds, and whether it serves as a "
                   "feature, the label or the id. For a model it adds the settings, and each "
                   "feature's weight, or its importance and curve if the space is learned.",
    .examples = "  kith info passengers.csv --label Survived\n"
                "  kith info survival.kith --json\n",
    .run = run_info,
};
