#include "output/log.h"

#include "output/progress.h"
#include "report/glyph.h"

#include <stdarg.h>
#include <stdio.h>

log_level log_least_level = LOG_CHOICE;

void log_line(log_level level, const char *format, ...)
{
    static const char *const prefixes[] = {[LOG_DETAIL] = "kith: ",
                                           [LOG_CHOICE] = "kith: ",
                                           [LOG_WARNING] = "kith: warning: ",
                                           [LOG_ERROR] = "kith: error: "};
    if (level < log_least_level)
        return;
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    progress_erase();
    (void)fputs(prefixes[level], stderr);
    for (const char *at = message; *at;)
        (void)fputs(kith_glyph_next(&at).bytes, stderr);
    (void)fputc('\n', stderr);
}
