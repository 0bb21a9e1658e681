#include "base/message.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { QUOTE_BYTES = 50 }; /* so that a list of quotes fits a phrase */

kith_phrase kith_phrase_of(const char *format, ...)
{
    kith_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

void kith_phrase_append(kith_phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

void kith_phrase_append_excerpt(kith_phrase *phrase, const char *text, size_t n_bytes)
{
    size_t at = 0;
    while (at < n_bytes && at < QUOTE_BYTES) {
        uint32_t code;
        size_t length = kith_utf8_decode(text + at, n_bytes - at, &code);
        bool is_shown = length > 0 && !is_control(code);
        kith_phrase_append(phrase, "%.*s", is_shown ? (int)length : 1, is_shown ? text + at : "?");
        at += length > 0 ? length : 1;
    }
    if (at < n_bytes)
        kith_phrase_append(phrase, "...");
}

kith_phrase kith_quote_bytes(const char *text, size_t n_bytes)
{
    kith_phrase phrase = {"'"};
    kith_phrase_append_excerpt(&phrase, text, n_bytes);
    kith_phrase_append(&phrase, "'");
    return phrase;
}

kith_phrase kith_quote(const char *text)
{
    return kith_quote_bytes(text, strlen(text));
}

void kith_list_add(kith_list *list, kith_phrase item)
{
    size_t position = list->n_items++;
    if (position <= KITH_LIST_ITEMS)
        kith_phrase_append(&list->phrase, "%s%s", position ? ", " : "",
                           position < KITH_LIST_ITEMS ? item.text : "...");
}
