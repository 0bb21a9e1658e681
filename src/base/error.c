#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

kith_cause kith_suggest(kith_cause cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(cause.suggestion, sizeof cause.suggestion, format, arguments);
    va_end(arguments);
    if ((size_t)length >= sizeof cause.suggestion)
        *cause.suggestion = '\0'; /* half a value would mislead */
    return cause;
}

void kith_error_set(kith_error *error, kith_cause cause, const char *format, ...)
{
    if (!error)
        return;
    kith_error made = {.cause = cause};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    *error = made;
}
