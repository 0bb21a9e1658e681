/* The frame of the commands that write a model file. */
#ifndef KITH_CLI_MODEL_FILE_H
#define KITH_CLI_MODEL_FILE_H

#include "output.h"
#include "session.h"

/* Makes the snapshot to be saved under `name`. */
typedef exit_code model_maker(session *work, const char *name, kith_snapshot **made);

/* Saves what `make` makes to the file of -o, whole or not at all. With --json, describes it on
 * `out`. */
exit_code model_file_create(session *work, model_maker *make, output *out);

/* Likewise, but first reads the model SOURCE, which without -o is also the file to be written.
 * Other kiths that would write that file wait until this one is done. */
exit_code model_file_edit(session *work, model_maker *make, output *out);

/* Their first and last steps, for a command with results of its own. Closing writes `made` only if
 * `code` is SUCCESS, and returns the final code. */
exit_code model_file_open(const settings *asked, output *file);
exit_code model_file_close(output *file, const kith_snapshot *made, exit_code code);

#endif
