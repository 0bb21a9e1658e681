/* Messages on stderr. Each is one line, in which users' text is made safe to show. */
#ifndef KITH_CLI_TELL_H
#define KITH_CLI_TELL_H

#include <kith/kith.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

typedef enum { SUCCESS = 0, FAILURE = 1, BAD_USAGE = 2 } exit_code;

/* Silences choices. Warnings and errors are always told. */
void tell_set_quiet(bool quiet);

/* What was chosen for the user, with the flag that overrides it. */
PRINTF_LIKE(1) void tell_choice(const char *format, ...);
PRINTF_LIKE(1) void tell_warning(const char *format, ...);
PRINTF_LIKE(1) void tell_error(const char *format, ...);

/* Tell an error and give its exit code. */
#define fail(...)   (tell_error(__VA_ARGS__), (exit_code)FAILURE)
#define refuse(...) (tell_error(__VA_ARGS__), (exit_code)BAD_USAGE)

void tell_notes(kith_notes notes);

/* Tells the library's error, if there is one, and gives the exit code for `status`. */
exit_code tell_status(kith_status status, const kith_error *error);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Returns `pointer`, or ends the program if an allocation gave NULL. */
void *or_exit(void *pointer);

#endif
