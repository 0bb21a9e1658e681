#include "model/wording.h"

#include <stdio.h>
#include <string.h>

enum { QUOTE_BYTES = 50, LIST_ITEMS = 8 }; /* so that a list of quotes fits a phrase */

kith_phrase kith_quote(const char *text)
{
    size_t length = strnlen(text, QUOTE_BYTES);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    kith_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "'%.*s%s'", (int)length, text,
             text[length] ? "..." : "");
    return phrase;
}

kith_phrase kith_column_phrase(const kith_table *table, size_t column)
{
    const char *name = kith_table_describe(table)->columns[column].name;
    if (name && *name)
        return kith_quote(name);
    kith_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%zu", column + 1);
    return phrase;
}

kith_phrase kith_row_phrase(const kith_table *table, size_t row)
{
    size_t line = kith_table_line(table, row);
    kith_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.480s: %s %zu", kith_table_describe(table)->source,
             line ? "line" : "row", line ? line : row + 1);
    return phrase;
}

void kith_list_add(kith_list *list, kith_phrase item)
{
    size_t position = list->n_items++, length = strlen(list->phrase.text);
    if (position <= LIST_ITEMS)
        snprintf(list->phrase.text + length, sizeof list->phrase.text - length, "%s%.60s",
                 position ? ", " : "", position < LIST_ITEMS ? item.text : "...");
}
