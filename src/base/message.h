/* Pieces of messages. They are returned by value, so that a call can stand among the arguments of
 * the printf that uses it. */
#ifndef KITH_BASE_MESSAGE_H
#define KITH_BASE_MESSAGE_H

#include <stddef.h>

typedef struct {
    char text[512];
} kith_phrase;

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
