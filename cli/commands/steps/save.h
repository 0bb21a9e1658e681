/* The frame of the commands that write a model file. */
#ifndef KITH_CLI_COMMANDS_STEPS_SAVE_H
#define KITH_CLI_COMMANDS_STEPS_SAVE_H

#include "commands/steps/session.h"
#include "output/output.h"

/* Leaves the model to be saved in the session. */
typedef exit_code prepare_fn(session *work);

/* Saves that model to the file of -o, whole or not at all. With --json, describes it on `out`. */
exit_code save_new_model(session *work, prepare_fn *prepare, output *out);

/* Likewise, but first reads the model SOURCE, which without -o is also the file to be written.
 * Other kiths that would write that file wait until this one is done. */
exit_code save_edited_model(session *work, prepare_fn *prepare, output *out);

/* Their first and last steps, for a command with results of its own. Closing writes the model only
 * if `code` is SUCCESS, and returns the final code. */
exit_code model_file_open(const settings *asked, output *file);
exit_code model_file_close(output *file, const kith_model *model, exit_code code);

#endif
