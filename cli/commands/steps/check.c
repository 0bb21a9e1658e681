#include "commands/steps/steps.h"

void check(session *work, kith_status status)
{
    for (size_t i = 0; i < work->diagnostics.n_items; i++) {
        const kith_diagnostic *item = &work->diagnostics.items[i];
        log_line(item->severity == KITH_WARNING ? LOG_WARNING : LOG_CHOICE, "%s%s", item->message,
                 remedy_for(&item->cause).text);
    }
    kith_diagnostics_free(&work->diagnostics);
    if (status == KITH_OK)
        return;
    log_line(LOG_ERROR, "%s%s", work->error.message, remedy_for(&work->error.cause).text);
    exit(status == KITH_ERR_ARGUMENT ? EXIT_BAD_USAGE : EXIT_FAILURE);
}
