/* Pieces of messages. They are returned by value, so that a call can stand among the arguments of
 * the printf that uses it. */
#ifndef KITH_BASE_MESSAGE_H
#define KITH_BASE_MESSAGE_H

#include "base/error.h"

typedef struct {
    char text[512];
} kith_phrase;

/* What does not fit is cut. */
KITH_PRINTF(1) kith_phrase kith_phrase_of(const char *format, ...);

/* Adds to the end, as far as there is room. */
KITH_PRINTF(2) void kith_phrase_append(kith_phrase *phrase, const char *format, ...);

/* Adds the text as kith_quote shows it, but without the quotes. */
void kith_phrase_append_excerpt(kith_phrase *phrase, const char *text, size_t n_bytes);

/* In quotes, cut short if it is long, and with ? for each control character. */
kith_phrase kith_quote_bytes(const char *text, size_t n_bytes);
kith_phrase kith_quote(const char *text);

enum { KITH_LIST_ITEMS = 8 };

/* Items between commas, with "..." for all after the first few. Zeroed, it is empty. */
typedef struct {
    size_t n_items;
    kith_phrase phrase;
} kith_list;

void kith_list_add(kith_list *list, kith_phrase item);

static inline const char *kith_plural(size_t n)
{
    return n == 1 ? "" : "s";
}

#endif
