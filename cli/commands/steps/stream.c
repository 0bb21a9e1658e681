#include "queries.h"

#include "../progress.h"

/* Sparse queries may bring new features at any row. Doubling keeps the refits few. */
static kith_status widen_model(session *work, kith_error *error)
{
    size_t n_features = kith_dataset_describe(work->queries).n_features;
    kith_model_info model = kith_model_describe(work->model);
    if (n_features <= model.index.n_columns)
        return KITH_OK;
    model.options.n_features = 2 * n_features;
    kith_model_free(work->model);
    work->model = NULL;
    return work->keeps_scaling
               ? kith_model_restore(work->saved, &model.options, &work->model, error)
               : kith_model_create(work->training, &model.options, &work->model, error);
}

/* A last part without rows leaves the session's queries without their table: only their notes serve
 * then. A failure leaves them fit for that too. */
static kith_status read_next_part(session *work, kith_error *error)
{
    kith_table *part;
    kith_status status = kith_table_stream_next(work->second.stream, &part, error);
    if (status != KITH_OK)
        return status;
    kith_table_free(work->second.table);
    work->second.table = part;
    if (kith_table_describe(part)->n_rows == 0)
        return KITH_OK;
    kith_dataset *queries;
    status = kith_dataset_admit_next(work->queries, part, &queries, error);
    if (status != KITH_OK)
        return status;
    kith_dataset_free(work->queries);
    work->queries = queries;
    return widen_model(work, error);
}

static kith_status answer_parts(session *work, output *out, answer_fn *answer, void *context,
                                kith_notes *far, kith_error *error)
{
    kith_status status = KITH_OK;
    for (double done = 0; !status && kith_table_describe(work->second.table)->n_rows > 0;) {
        double read = kith_table_stream_share(work->second.stream);
        progress_narrow(done, read);
        done = read;
        kith_notes_free(far);
        status = kith_model_note_far_values(work->model, work->queries, far, error);
        if (!status)
            status = answer(context, error);
        if (status || !input_has_more(&work->second))
            break;
        output_flush(out);
        if (out->failure)
            break;
        status = read_next_part(work, error);
    }
    return status;
}

exit_code queries_answer(session *work, output *out, answer_fn *answer, void *context)
{
    kith_error error;
    if (!input_has_more(&work->second))
        return tell_status(answer(context, &error), &error);

    kith_notes far = {0};
    kith_status status = answer_parts(work, out, answer, context, &far, &error);
    input_tell(work->asked, work->second.table);
    tell_notes(kith_dataset_describe(work->queries).notes);
    tell_notes(far);
    kith_notes_free(&far);
    return tell_status(status, &error);
}
