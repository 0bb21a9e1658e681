#include "table/place.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { QUOTE_BYTES = 50 }; /* so that a list of quotes fits a phrase */

__attribute__((format(printf, 2, 3))) static void append(kith_phrase *phrase, const char *format,
                                                         ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

static void append_excerpt(kith_phrase *phrase, const char *text, size_t n_bytes)
{
    size_t at = 0;
    while (at < n_bytes && at < QUOTE_BYTES) {
        utf8proc_int32_t character;
        utf8proc_ssize_t n = utf8proc_iterate((const utf8proc_uint8_t *)text + at,
                                              (utf8proc_ssize_t)(n_bytes - at), &character);
        bool is_shown = n > 0 && utf8proc_category(character) != UTF8PROC_CATEGORY_CC;
        append(phrase, "%.*s", is_shown ? (int)n : 1, is_shown ? text + at : "?");
        at += n > 0 ? (size_t)n : 1;
    }
    if (at < n_bytes)
        append(phrase, "...");
}

kith_phrase kith_quote_bytes(const char *text, size_t n_bytes)
{
    kith_phrase phrase = {"'"};
    append_excerpt(&phrase, text, n_bytes);
    append(&phrase, "'");
    return phrase;
}

kith_phrase kith_quote(const char *text)
{
    return kith_quote_bytes(text, strlen(text));
}

kith_phrase kith_quote_cell(const kith_table *table, size_t row, size_t column)
{
    char buffer[KITH_CELL_BYTES];
    return kith_quote(kith_table_text(table, row, column, buffer));
}

/* NULL also while the first line is being read, before the table has columns. */
static const char *name_of(const kith_table_info *info, size_t column)
{
    const char *name = column < info->n_columns ? info->columns[column].name : NULL;
    return name && *name ? name : NULL;
}

kith_phrase kith_column_phrase(const kith_table *table, size_t column)
{
    const char *name = name_of(kith_table_describe(table), column);
    if (name)
        return kith_quote(name);
    kith_phrase phrase = {""};
    append(&phrase, "%zu", column + 1);
    return phrase;
}

static kith_phrase place(const kith_table *table, const char *unit, size_t line, size_t column)
{
    const kith_table_info *info = kith_table_describe(table);
    kith_phrase phrase = {""};
    append(&phrase, "%.380s:", info->source);
    if (line != KITH_WHOLE)
        append(&phrase, " %s %zu%s", unit, line, column != KITH_WHOLE ? "," : "");
    if (column != KITH_WHOLE)
        append(&phrase, " column %zu", column + 1);
    const char *name = name_of(info, column);
    if (name) {
        append(&phrase, " (");
        append_excerpt(&phrase, name, strlen(name));
        append(&phrase, ")");
    }
    return phrase;
}

kith_phrase kith_place_on_line(const kith_table *table, size_t line, size_t column)
{
    return place(table, "line", line, column);
}

kith_phrase kith_place(const kith_table *table, size_t row, size_t column)
{
    if (row == KITH_WHOLE)
        return kith_place_on_line(table, KITH_WHOLE, column);
    size_t line = kith_table_line(table, row);
    size_t number = kith_table_describe(table)->first_row + row + 1;
    return line ? place(table, "line", line, column) : place(table, "row", number, column);
}

void kith_list_add(kith_list *list, kith_phrase item)
{
    size_t position = list->n_items++;
    if (position <= KITH_LIST_ITEMS)
        append(&list->phrase, "%s%s", position ? ", " : "",
               position < KITH_LIST_ITEMS ? item.text : "...");
}
