#include "model_file.h"

#include "description.h"

#include <string.h>

static bool write_bytes(void *context, const void *bytes, size_t n_bytes)
{
    output_bytes(context, bytes, n_bytes);
    return true; /* output_close tells of a failure, and why */
}

static exit_code check_target(const settings *asked, const char *path, const output *file)
{
    if (file->is_terminal)
        return refuse("a model file is not for a terminal: give -o FILE");
    if (asked->given[OPTION_JSON] && strcmp(path, "-") == 0)
        return refuse("--json and the model cannot both go to standard output");
    if (!asked->output && !file->final_path && strcmp(path, "-") != 0)
        return refuse("%s is no file that can be changed: give -o FILE", path);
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

exit_code model_file_close(output *file, const kith_snapshot *made, exit_code code)
{
    kith_error error;
    if (!code)
        code = tell_status(kith_snapshot_write(made, write_bytes, file, &error), &error);
    if (!code)
        code = output_lock(file);
    code = output_close(file, code);
    if (!code) {
        size_t n_rows = kith_dataset_describe(kith_snapshot_describe(made).dataset).n_rows;
        tell_choice("saved %s, with %s row%s", file->name, numeral_with_commas(n_rows).text,
                    plural(n_rows));
    }
    return code;
}

static exit_code save(session *work, bool edits, model_maker *make, output *out)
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
    kith_snapshot *made = NULL;
    if (!code)
        code = make(work, file.name, &made);
    code = model_file_close(&file, made, code);
    if (!code && work->asked->given[OPTION_JSON])
        description_write_json(description_of_model(made), out);
    kith_snapshot_free(made);
    return code;
}

exit_code model_file_create(session *work, model_maker *make, output *out)
{
    if (!work->asked->output)
        return refuse("the model needs a file: give -o MODEL");
    return save(work, false, make, out);
}

exit_code model_file_edit(session *work, model_maker *make, output *out)
{
    return save(work, true, make, out);
}
