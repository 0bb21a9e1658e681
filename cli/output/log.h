/* Messages on stderr. Each is one line, in which users' text is made safe to show. */
#ifndef KITH_CLI_OUTPUT_LOG_H
#define KITH_CLI_OUTPUT_LOG_H

#include "base/error.h"

typedef enum { SUCCESS = 0, FAILURE = 1, BAD_USAGE = 2 } exit_code;

/* Silences choices. Warnings and errors are always shown. */
void log_set_quiet(bool quiet);

/* What was chosen for the user, with the flag that overrides it. */
KITH_PRINTF(1) void log_choice(const char *format, ...);
KITH_PRINTF(1) void log_warning(const char *format, ...);
KITH_PRINTF(1) void log_error(const char *format, ...);

/* Log an error and give its exit code. */
#define fail(...)        (log_error(__VA_ARGS__), (exit_code)FAILURE)
#define usage_error(...) (log_error(__VA_ARGS__), (exit_code)BAD_USAGE)

/* The end of a call of the library. Logs its diagnostics, which may be NULL, and empties them. Then
 * logs its error, if it failed, and gives the exit code. */
exit_code log_outcome(kith_status status, kith_diagnostics *diagnostics, const kith_error *error);

/* Returns `pointer`, or ends the program if an allocation gave NULL. */
void *or_exit(void *pointer);

#endif
