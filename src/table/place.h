/* Pieces of messages. They are returned by value, so that a call can stand among the arguments
 * of the printf that uses it. */
#ifndef KITH_TABLE_PLACE_H
#define KITH_TABLE_PLACE_H

#include <kith/table.h>

typedef struct {
    char text[512];
} kith_phrase;

/* In quotes, cut short if it is long, and with ? for each control character. */
kith_phrase kith_quote_bytes(const char *text, size_t n_bytes);
kith_phrase kith_quote(const char *text);
kith_phrase kith_quote_cell(const kith_table *table, size_t row, size_t column);

/* The quoted name, or the number from 1 if it has none: what --label would take. */
kith_phrase kith_column_phrase(const kith_table *table, size_t column);

/* For the row of a whole column, or the column of a whole row. */
#define KITH_WHOLE SIZE_MAX

/* "train.csv: line 7, column 2 (width)", or for an array "train.npy: row 6, column 2". */
kith_phrase kith_place(const kith_table *table, size_t row, size_t column);

/* The same for a reader, whose rows are not yet in the table. Lines count from 1. */
kith_phrase kith_place_on_line(const kith_table *table, size_t line, size_t column);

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
