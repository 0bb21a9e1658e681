#include "keep.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

void column_set_add(column_set *set, size_t column)
{
    for (size_t i = 0; i < set->n_columns; i++)
        if (set->columns[i] == column)
            return;
    set->columns[set->n_columns++] = column;
}

static bool is_same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static bool is_same_folded(const char *a, const char *b)
{
    char *folded_a = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)a);
    char *folded_b = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)b);
    bool same = folded_a && folded_b && is_same(folded_a, folded_b);
    free(folded_a);
    free(folded_b);
    return same;
}

/* Adds every column of that name, and says whether there was one. */
static bool add_named(const kith_table_info *table, const char *name,
                      bool (*matches)(const char *, const char *), column_set *set)
{
    bool found = false;
    for (size_t column = 0; table->has_header && column < table->n_columns; column++)
        if (matches(table->columns[column].name, name)) {
            column_set_add(set, column);
            found = true;
        }
    return found;
}

static exit_code keep_column(const kith_table_info *table, const char *word, column_set *set)
{
    if (add_named(table, word, is_same, set) || add_named(table, word, is_same_folded, set))
        return SUCCESS;
    char *end;
    size_t number = strtoul(word, &end, 10);
    if (*end)
        number = is_same_folded(word, "last") ? table->n_columns : 0;
    if (number < 1 || number > table->n_columns)
        return fail("--keep: %s has no column '%s'; give a name, or a number from 1 to %zu",
                    table->source, word, table->n_columns);
    column_set_add(set, number - 1);
    return SUCCESS;
}

static char *trim(char *word)
{
    for (size_t length = strlen(word); length > 0 && word[length - 1] == ' '; length--)
        word[length - 1] = '\0';
    return word + strspn(word, " ");
}

exit_code keep_columns(const kith_table_info *table, const char *list, column_set *set)
{
    if (add_named(table, list, is_same, set)) /* a name may hold a comma */
        return SUCCESS;
    char *words = or_exit(strdup(list));
    exit_code code = SUCCESS;
    for (char *rest = words; rest && !code;)
        code = keep_column(table, trim(strsep(&rest, ",")), set);
    free(words);
    return code;
}
