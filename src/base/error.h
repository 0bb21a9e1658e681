#ifndef KITH_BASE_ERROR_H
#define KITH_BASE_ERROR_H

#include <kith/core.h>

__attribute__((format(printf, 2, 3))) void kith_error_set(kith_error *error, const char *format,
                                                          ...);

/* Writes the message, unless `error` is NULL, and yields `status`. A macro, so that compilers and
 * analysers see that a failure is never KITH_OK. */
#define kith_fail(error, status, ...) (kith_error_set(error, __VA_ARGS__), (status))

#endif
