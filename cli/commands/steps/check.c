#include "commands/steps/steps.h"

#include "base/system/mapping.h"

static log_level level_of(const kith_diagnostic *item)
{
    if (item->severity == KITH_WARNING)
        return LOG_WARNING;
    return item->cause.code == KITH_CODE_CATEGORIES_CHOSEN ? LOG_DETAIL : LOG_CHOICE;
}

void log_diagnostic(const kith_diagnostic *item)
{
    log_line(level_of(item), "%s%s", item->message, remedy_for(&item->cause).text);
}

void check(session *work, kith_status status)
{
    /* Whatever else the call found may have come from that. */
    if (kith_mappings_check(&work->error))
        fail("%s", work->error.message);
    for (size_t i = 0; i < work->diagnostics.n_items; i++)
        log_diagnostic(&work->diagnostics.items[i]);
    kith_diagnostics_free(&work->diagnostics);
    if (status == KITH_OK)
        return;
    log_line(LOG_ERROR, "%s%s", work->error.message, remedy_for(&work->error.cause).text);
    exit(status == KITH_ERR_ARGUMENT ? EXIT_BAD_USAGE : EXIT_FAILURE);
}
