#include "output/log.h"

#include "output/progress.h"
#include "output/remedies.h"
#include "report/glyph.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_quiet;

void log_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

static void write_line(const char *prefix, const char *format, va_list arguments)
{
    char message[8192];
    (void)vsnprintf(message, sizeof message, format, arguments);
    progress_erase();
    (void)fputs(prefix, stderr);
    for (const char *at = message, *end = at + strlen(at); at < end;) {
        kith_glyph shown = kith_glyph_next(&at, end);
        (void)fwrite(shown.bytes, 1, shown.n_bytes, stderr);
    }
    (void)fputc('\n', stderr);
}

void log_choice(const char *format, ...)
{
    if (is_quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line("kith: ", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("kith: warning: ", format, arguments);
    va_end(arguments);
}

void log_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("kith: error: ", format, arguments);
    va_end(arguments);
}

exit_code log_outcome(kith_status status, kith_diagnostics *diagnostics, const kith_error *error)
{
    for (size_t i = 0; diagnostics && i < diagnostics->n_items; i++) {
        const kith_diagnostic *item = &diagnostics->items[i];
        if (item->severity == KITH_WARNING)
            log_warning("%s%s", item->message, remedy_for(&item->cause).text);
        else
            log_choice("%s%s", item->message, remedy_for(&item->cause).text);
    }
    if (diagnostics)
        kith_diagnostics_free(diagnostics);
    if (status == KITH_OK)
        return SUCCESS;
    log_error("%s%s", error->message, remedy_for(&error->cause).text);
    return status == KITH_ERR_ARGUMENT ? BAD_USAGE : FAILURE;
}

void *or_exit(void *pointer)
{
    if (!pointer)
        exit(fail("out of memory"));
    return pointer;
}
