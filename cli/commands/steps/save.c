#include "commands/steps/save.h"

#include "base/bytes.h"
#include "output/results/results.h"

#include <stdlib.h>
#include <string.h>

static exit_code check_target(const settings *asked, const char *path, const output *file)
{
    if (file->is_terminal)
        return usage_error("a model file is not for a terminal: give -o FILE");
    if (asked->given[OPTION_JSON] && strcmp(path, "-") == 0)
        return usage_error("--json and the model cannot both go to standard output");
    if (!asked->output && !file->final_path && strcmp(path, "-") != 0)
        return usage_error("%s is no file that can be changed: give -o FILE", path);
    return SUCCESS;
}

exit_code model_file_open(const settings *asked, output *file)
{
    const char *path = asked->output ? asked->output : asked->source;
    if (output_open(file, path))
        return FAILURE;
    exit_code code = check_target(asked, path, file);
    return code ? output_close(file, code) : SUCCESS;
}

exit_code model_file_close(output *file, const kith_model *model, exit_code code)
{
    kith_error error;
    if (!code)
        code = log_outcome(kith_model_save(model, output_take, file, &error), NULL, &error);
    if (!code)
        code = output_lock(file);
    code = output_close(file, code);
    if (!code) {
        size_t n_rows = kith_model_describe(model).n_rows;
        log_choice("saved %s, with %s row%s", file->name, kith_with_commas(n_rows).text,
                   kith_plural(n_rows));
    }
    return code;
}

static bool collect(void *writer, const void *bytes, size_t n_bytes)
{
    kith_write_bytes(writer, bytes, n_bytes);
    return !((kith_writer *)writer)->failed;
}

/* A file keeps less than a model of a table does, such as no rows without a label. So what is
 * described is a copy that was saved and loaded. */
static exit_code describe_saved(const kith_model *model, output *out)
{
    kith_writer file = {0};
    kith_model *saved = NULL;
    kith_error error;
    kith_status status = kith_model_save(model, collect, &file, &error);
    if (!status)
        status = kith_model_load(file.bytes, file.n_bytes,
                                 &(kith_load_options){.without_index = true}, &saved, &error);
    if (!status)
        description_write_json(NULL, saved, out);
    kith_model_free(saved);
    free(file.bytes);
    return log_outcome(status, NULL, &error);
}

static exit_code save(session *work, bool edits, prepare_fn *prepare, output *out)
{
    output file;
    exit_code code = model_file_open(work->asked, &file);
    if (code)
        return code;
    /* An edit holds the lock from before it reads, so that none is based on a stale model. */
    if (edits)
        code = output_lock(&file);
    if (!code && edits)
        code = session_read_model(work);
    if (!code)
        code = prepare(work);
    code = model_file_close(&file, work->model, code);
    return !code && work->asked->given[OPTION_JSON] ? describe_saved(work->model, out) : code;
}

exit_code save_new_model(session *work, prepare_fn *prepare, output *out)
{
    if (!work->asked->output)
        return usage_error("the model needs a file: give -o MODEL");
    return save(work, false, prepare, out);
}

exit_code save_edited_model(session *work, prepare_fn *prepare, output *out)
{
    return save(work, true, prepare, out);
}
