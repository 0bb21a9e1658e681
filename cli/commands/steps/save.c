#include "commands/steps/steps.h"

#include "base/bytes.h"
#include "model/file/file.h"

void model_file_open(session *work)
{
    const char *path = work->asked->output ? work->asked->output : work->asked->source;
    bool is_standard = strcmp(path, "-") == 0;
    target_check_model(work->asked);
    output_open(&work->model_file, path);
    target_hide_like_inputs(work->asked, &work->model_file);
    if (work->model_file.is_terminal)
        usage_error("a model file is not for a terminal: give -o FILE");
    if (work->as_json && is_standard)
        usage_error("--json and the model cannot both go to standard output");
    if (!work->asked->output && !work->model_file.draft.path && !is_standard)
        usage_error("%s is no file that can be changed: give -o FILE", path);
}

void model_file_open_to_edit(session *work)
{
    model_file_open(work);
    output_lock(&work->model_file); /* before reading, so that no edit is based on a stale model */
    session_read_model(work);
}

void model_file_write(session *work, const kith_model *model)
{
    output *file = &work->model_file;
    check(work, kith_model_save(model, output_take, file, &work->error));
    output_lock(file);
    output_close(file);
    size_t n_rows = kith_model_describe(model).n_rows;
    log_choice("saved %s, with %s row%s", file->name, kith_with_commas(n_rows).text,
               kith_plural(n_rows));
}

void save_model(session *work)
{
    model_file_write(work, work->model);
    if (!work->as_json)
        return;
    /* A file keeps less than a model of a table does, such as no rows without a label. So what is
     * described is a copy that was saved and loaded. */
    kith_writer file = {0};
    kith_load_options loading = {.without_index = true};
    kith_model *saved;
    check(work, kith_model_save_portably(work->model, kith_writer_take, &file, &work->error));
    check(work, kith_model_load(file.bytes, file.n_bytes, &loading, &saved, &work->error));
    description_write_json(NULL, saved, NULL, work->out);
    kith_model_free(saved);
    free(file.bytes);
}
