#include "commands/steps/stream.h"

#include "output/progress.h"

static kith_status answer_parts(input *queries, output *out, answer_fn *answer, void *context,
                                kith_error *error)
{
    kith_status status = KITH_OK;
    for (double done = 0; !status && kith_table_describe(queries->table)->n_rows > 0;) {
        double read = kith_table_describe(queries->table)->share_read;
        progress_narrow(done, read);
        done = read;
        status = answer(context, queries->table, error);
        if (status || !input_has_more(queries))
            break;
        output_flush(out);
        if (out->failure)
            break;
        status = input_read_next(queries, error);
    }
    return status;
}

exit_code stream_queries(session *work, output *out, answer_fn *answer, void *context)
{
    kith_error error;
    kith_status status;
    if (input_has_more(&work->second)) {
        status = answer_parts(&work->second, out, answer, context, &error);
        input_log(work->asked, work->second.table);
    } else {
        status = answer(context, work->second.table, &error);
    }
    /* The output logs its own failure. */
    return log_outcome(status == KITH_ERR_CANCELLED ? KITH_OK : status, &work->diagnostics, &error);
}
