/* Pieces of messages. They are returned by value, so that a call can stand among the arguments
 * of the printf that uses it. */
#ifndef KITH_MODEL_WORDING_H
#define KITH_MODEL_WORDING_H

#include <kith/table.h>

typedef struct {
    char text[512];
} kith_phrase;

/* In quotes, and cut short between two characters if it is long. */
kith_phrase kith_quote(const char *text);

/* The quoted name, or the number from 1 if it has none: what --label would take. */
kith_phrase kith_column_phrase(const kith_table *table, size_t column);

/* "train.csv: line 7", or for an array "train.npy: row 6". */
kith_phrase kith_row_phrase(const kith_table *table, size_t row);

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
