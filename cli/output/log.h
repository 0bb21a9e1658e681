/* Messages on stderr. Each is one line, in which users' text is made safe to show. */
#ifndef KITH_CLI_OUTPUT_LOG_H
#define KITH_CLI_OUTPUT_LOG_H

#include "base/error.h"
#include "base/message.h"

enum { EXIT_BAD_USAGE = 2 };

typedef enum { LOG_DETAIL, LOG_CHOICE, LOG_WARNING, LOG_ERROR } log_level;

/* Lower levels are not shown. Warnings and errors always are. */
extern log_level log_least_level;

KITH_PRINTF(2) void log_line(log_level level, const char *format, ...);

/* What was chosen for the user, with the flag that overrides it. */
#define log_detail(...)  log_line(LOG_DETAIL, __VA_ARGS__) /* a choice that is routine */
#define log_choice(...)  log_line(LOG_CHOICE, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)

/* An error ends the program. What has not been flushed is dropped, and files that are still open
 * for output are discarded. */
#define fail(...)        (log_line(LOG_ERROR, __VA_ARGS__), exit(EXIT_FAILURE))
#define usage_error(...) (log_line(LOG_ERROR, __VA_ARGS__), exit(EXIT_BAD_USAGE))

/* The library's messages name a cause. This follows one with what to do, in terms of flags, such
 * as " (--label)" or "; give --header no". It may be empty. */
kith_phrase remedy_for(const kith_cause *cause);

#endif
