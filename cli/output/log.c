#include "tell.h"

#include "progress.h"
#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_quiet;

void tell_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

static void tell(const char *prefix, const char *format, va_list arguments)
{
    char message[8192];
    (void)vsnprintf(message, sizeof message, format, arguments);
    progress_erase();
    (void)fputs(prefix, stderr);
    for (const char *at = message, *end = at + strlen(at); at < end;) {
        glyph shown = text_next_glyph(&at, end);
        (void)fwrite(shown.bytes, 1, shown.n_bytes, stderr);
    }
    (void)fputc('\n', stderr);
}

void tell_choice(const char *format, ...)
{
    if (is_quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    tell("kith: ", format, arguments);
    va_end(arguments);
}

void tell_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("kith: warning: ", format, arguments);
    va_end(arguments);
}

void tell_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("kith: error: ", format, arguments);
    va_end(arguments);
}

void tell_notes(kith_notes notes)
{
    for (size_t i = 0; i < notes.n_items; i++)
        if (notes.items[i].kind == KITH_WARNING)
            tell_warning("%s", notes.items[i].text);
        else
            tell_choice("%s", notes.items[i].text);
}

exit_code tell_status(kith_status status, const kith_error *error)
{
    if (status == KITH_OK)
        return SUCCESS;
    tell_error("%s", error->message);
    return status == KITH_ERR_ARGUMENT ? BAD_USAGE : FAILURE;
}

void *or_exit(void *pointer)
{
    if (!pointer)
        exit(fail("out of memory"));
    return pointer;
}
