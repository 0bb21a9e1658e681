/* Taking a command through all parts of QUERIES. */
#ifndef KITH_CLI_STREAM_QUERIES_H
#define KITH_CLI_STREAM_QUERIES_H

#include "../output.h"
#include "../session.h"

/* Answers the session's `queries`, which are those of one part, with its `model`. */
typedef kith_status answer_fn(void *context, kith_error *error);

/* For a session that streams, once it is fitted. Calls `answer` for each part, or once if there is
 * no QUERIES, and writes out each part's answers before it waits for the next. What is to be told
 * of a file in several parts is told at the end, once, with the counts of all. */
exit_code queries_answer(session *work, output *out, answer_fn *answer, void *context);

#endif
