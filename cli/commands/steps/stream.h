/* Taking a command through all parts of QUERIES. */
#ifndef KITH_CLI_COMMANDS_STEPS_STREAM_H
#define KITH_CLI_COMMANDS_STEPS_STREAM_H

#include "commands/steps/session.h"
#include "output/output.h"

/* Answers one part, or the model's own rows if that is NULL. It may cancel once the output fails.
 */
typedef kith_status answer_fn(void *context, const kith_table *part, kith_error *error);

/* For a session that streams, once it is fitted. Writes out each part's answers before it waits for
 * the next. The session's diagnostics are logged at the end, with the counts of all parts. */
exit_code stream_queries(session *work, output *out, answer_fn *answer, void *context);

#endif
