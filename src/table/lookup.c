/* From what a flag calls a column to its number. */
#include "base/error.h"
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/vocabulary.h"
#include "table/place.h"

#include <string.h>

char **kith_column_keys_create(const kith_table *table)
{
    const kith_table_info *info = kith_table_describe(table);
    char **keys = kith_allocate_zeroed(info->n_columns + 1, sizeof *keys);
    for (size_t c = 0; keys && c < info->n_columns; c++) {
        keys[c] = kith_name_key(info->has_header ? info->columns[c].name : "");
        if (!keys[c]) {
            kith_column_keys_free(keys);
            return NULL;
        }
    }
    return keys;
}

void kith_column_keys_free(char **keys)
{
    for (char **key = keys; key && *key; key++)
        free(*key);
    free(keys);
}

/* The one column with that key or, if `keys` is NULL, with that name. */
static size_t find_name(const kith_table *table, char *const *keys, const char *text)
{
    const kith_table_info *info = kith_table_describe(table);
    size_t found = KITH_NO_COLUMN;
    for (size_t c = 0; *text && info->has_header && c < info->n_columns; c++)
        if (strcmp(keys ? keys[c] : info->columns[c].name, text) == 0)
            found = found == KITH_NO_COLUMN ? c : KITH_AMBIGUOUS_COLUMN;
    return found;
}

static size_t find_position(const char *key, size_t n_columns)
{
    if (strcmp(key, "last") == 0)
        return n_columns - 1;
    char *end;
    unsigned long number = strtoul(key, &end, 10);
    return !*end && number >= 1 && number <= n_columns ? number - 1 : KITH_NO_COLUMN;
}

static kith_status fail_memory(const char *flag, kith_error *error)
{
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to find the columns", flag);
}

kith_status kith_column_find(const kith_table *table, char *const *keys, const char *flag,
                             const char *text, size_t *column, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(table);
    char *key = kith_name_key(text);
    if (!key)
        return fail_memory(flag, error);
    *column = find_name(table, NULL, text);
    if (*column == KITH_NO_COLUMN)
        *column = find_name(table, keys, key);
    if (*column == KITH_NO_COLUMN)
        *column = find_position(key, info->n_columns);
    free(key);

    if (*column == KITH_AMBIGUOUS_COLUMN)
        return kith_fail(error, KITH_ERR_DATA, "%s: %s has several columns %s; give its number",
                         flag, info->source, kith_quote(text).text);
    if (*column != KITH_NO_COLUMN)
        return KITH_OK;
    kith_list all = {0};
    for (size_t c = 0; c < info->n_columns; c++)
        kith_list_add(&all, kith_column_phrase(table, c));
    return kith_fail(error, KITH_ERR_DATA, "%s: %s has no column %s; its %zu columns are %s", flag,
                     info->source, kith_quote(text).text, info->n_columns, all.phrase.text);
}

kith_status kith_columns_find(const kith_table *table, const char *flag, const char *list,
                              size_t **columns, size_t *n_columns, kith_error *error)
{
    char **keys = kith_column_keys_create(table);
    char *items = strdup(list), *rest = NULL;
    *columns = kith_allocate(strlen(list), sizeof **columns);
    *n_columns = 0;
    kith_status status = keys && items && *columns ? KITH_OK : fail_memory(flag, error);

    /* A name may hold a comma. */
    const char *separators = find_name(table, NULL, list) == KITH_NO_COLUMN ? "," : "";
    for (char *item = status ? NULL : strtok_r(items, separators, &rest); item && !status;
         item = strtok_r(NULL, separators, &rest))
        status = kith_column_find(table, keys, flag, item, &(*columns)[(*n_columns)++], error);
    if (!status && *n_columns == 0)
        status = kith_fail(error, KITH_ERR_ARGUMENT, "%s: %s names no column", flag,
                           kith_quote(list).text);
    free(items);
    kith_column_keys_free(keys);
    if (status) {
        free(*columns);
        *columns = NULL;
        *n_columns = 0;
    }
    return status;
}
