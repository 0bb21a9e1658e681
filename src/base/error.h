#ifndef KITH_BASE_ERROR_H
#define KITH_BASE_ERROR_H

#include <kith/core.h>

#include "base/scope.h"

#define KITH_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

/* A kith_cause from its fields, as in KITH_CAUSE(.code = ..., .setting = ...). */
#define KITH_CAUSE(...) ((kith_cause){__VA_ARGS__})

/* The cause, with a value to give its setting. */
KITH_PRINTF(2) kith_cause kith_suggest(kith_cause cause, const char *format, ...);

/* The arguments may point into `error`, which may be NULL. */
KITH_PRINTF(3) void kith_error_set(kith_error *error, kith_cause cause, const char *format, ...);

/* Each writes the error and yields `status`. They are macros, so that compilers and analysers see
 * that a failure is never KITH_OK. */
#define kith_fail_because(error, status, cause, ...)                                               \
    (kith_error_set(error, cause, __VA_ARGS__), (kith_status)(status))
#define kith_fail(error, status, ...) kith_fail_because(error, status, KITH_CAUSE(0), __VA_ARGS__)

/* `what` follows "no memory ", as in "for %zu rows". */
#define kith_fail_memory(error, ...) kith_fail(error, KITH_ERR_MEMORY, "no memory " __VA_ARGS__)

/* Returns the status of a call that fails. What the function holds must be scoped. */
#define KITH_TRY(call)                                                                             \
    do {                                                                                           \
        kith_status tried_ = (call);                                                               \
        if (tried_)                                                                                \
            return tried_;                                                                         \
    } while (0)

/* Puts "place: " before the message of a failure from a lower layer, and yields `status`. */
static inline kith_status kith_error_locate(kith_status status, const char *place,
                                            kith_error *error)
{
    if (status && error)
        kith_error_set(error, error->cause, "%s: %s", place, error->message);
    return status;
}

#endif
