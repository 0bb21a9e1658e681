#include "output/allocate.h"

#include <stdio.h>

kith_arena lasting_memory;

void *or_exit(void *pointer)
{
    if (!pointer)
        fail("out of memory");
    return pointer;
}

void *allocate(size_t n, size_t item_bytes)
{
    return or_exit(kith_arena_zeroed(&lasting_memory, n, item_bytes));
}

char *format_list(const char *format, va_list arguments)
{
    char *text;
    return or_exit(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return or_exit(kith_arena_adopt(&lasting_memory, text));
}
