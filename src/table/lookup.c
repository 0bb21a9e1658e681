#include "table/lookup.h"

#include "base/dictionary.h"
#include "base/fold.h"
#include "base/memory.h"
#include "table/place.h"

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

typedef struct {
    const kith_table *table;
    kith_setting setting;
    char **keys; /* made when they are first needed */
} name_search;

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

/* False if memory runs out. */
static bool find_by_key(name_search *self, const char *text, size_t *column)
{
    const kith_table_info *info = kith_table_describe(self->table);
    if (info->has_header && !self->keys)
        self->keys = kith_column_keys_create(self->table);
    char *key = self->keys || !info->has_header ? kith_name_key(text) : NULL;
    if (!key)
        return false;
    *column = find_name(self->table, self->keys, key);
    if (*column == KITH_NO_COLUMN)
        *column = find_position(key, info->n_columns);
    free(key);
    return true;
}

static kith_status find(name_search *self, const char *text, size_t *column, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(self->table);
    const kith_cause cause = {.setting = self->setting};
    *column = find_name(self->table, NULL, text);
    if (*column == KITH_NO_COLUMN && !find_by_key(self, text, column))
        return kith_fail_memory(error, "to find the columns");
    if (*column == KITH_AMBIGUOUS_COLUMN)
        return kith_fail_because(error, KITH_ERR_DATA, cause,
                                 "%s has several columns %s; give its number", info->source,
                                 kith_quote(text).text);
    if (*column != KITH_NO_COLUMN)
        return KITH_OK;
    kith_list all = {0};
    for (size_t c = 0; c < info->n_columns; c++)
        kith_list_add(&all, kith_column_phrase(self->table, c));
    return kith_fail_because(error, KITH_ERR_DATA, cause,
                             "%s has no column %s; its %zu columns are %s", info->source,
                             kith_quote(text).text, info->n_columns, all.phrase.text);
}

kith_status kith_column_find(const kith_table *table, kith_setting setting, const char *text,
                             size_t *column, kith_error *error)
{
    name_search self = {table, setting, NULL};
    kith_status status = find(&self, text, column, error);
    kith_column_keys_free(self.keys);
    return status;
}

/* Adds the columns that one item of a list names. */
static kith_status find_item(name_search *self, const char *item, bool *is_found, size_t *columns,
                             size_t *n_columns, kith_error *error)
{
    /* A name may hold a comma. */
    const char *separators = find_name(self->table, NULL, item) == KITH_NO_COLUMN ? "," : "";
    if (!item[strspn(item, separators)])
        return kith_fail_because(error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = self->setting),
                                 "%s names no column", kith_quote(item).text);
    char *names = strdup(item), *rest = NULL;
    if (!names)
        return kith_fail_memory(error, "to find the columns");
    kith_status status = KITH_OK;
    for (char *name = strtok_r(names, separators, &rest); name && status == KITH_OK;
         name = strtok_r(NULL, separators, &rest)) {
        size_t column;
        status = find(self, name, &column, error);
        if (status == KITH_OK && !is_found[column]) {
            is_found[column] = true;
            columns[(*n_columns)++] = column;
        }
    }
    free(names);
    return status;
}

kith_status kith_columns_find(const kith_table *table, kith_setting setting,
                              const char *const *list, size_t *columns, size_t *n_columns,
                              kith_error *error)
{
    name_search self = {table, setting, NULL};
    bool *is_found = kith_allocate_zeroed(kith_table_describe(table)->n_columns, sizeof *is_found);
    kith_status status = is_found ? KITH_OK : kith_fail_memory(error, "to find the columns");
    for (*n_columns = 0; status == KITH_OK && list && *list; list++)
        status = find_item(&self, *list, is_found, columns, n_columns, error);
    if (status != KITH_OK)
        *n_columns = 0;
    free(is_found);
    kith_column_keys_free(self.keys);
    return status;
}

kith_status kith_table_find_columns(const kith_table *table, const char *const *list,
                                    size_t *columns, size_t *n_columns, kith_error *error)
{
    return kith_columns_find(table, KITH_SETTING_NONE, list, columns, n_columns, error);
}

typedef char *name_key_fn(const char *name);

/* The columns of both tables that share a key. */
typedef struct {
    size_t n_from, n_to;
    size_t first_to; /* that is still free; `next` leads to the others */
} namesakes;

/* Numbers the names of a table. */
static bool add_names(const kith_table_info *table, name_key_fn *key_of, kith_dictionary *names,
                      int32_t *codes)
{
    for (size_t c = 0; c < table->n_columns; c++) {
        char *key = key_of(table->columns[c].name);
        codes[c] = key ? kith_dictionary_add(names, kith_span_of(key)) : -1;
        free(key);
        if (codes[c] < 0)
            return false;
    }
    return true;
}

/* Pairs columns that have no partner yet. Repeats of a key pair off in order, if both tables have
 * as many and no more than `max_repeats`. */
static bool pair_by(const kith_table_info *from, const kith_table_info *to, name_key_fn *key_of,
                    size_t max_repeats, size_t *partners)
{
    kith_dictionary names = {0};
    int32_t *codes = kith_allocate(from->n_columns + to->n_columns, sizeof *codes);
    namesakes *groups = kith_allocate_zeroed(from->n_columns + to->n_columns, sizeof *groups);
    size_t *next = kith_allocate(to->n_columns, sizeof *next);
    bool ok = codes && groups && next && add_names(from, key_of, &names, codes) &&
              add_names(to, key_of, &names, codes + from->n_columns);
    for (size_t c = to->n_columns; ok && c-- > 0;) {
        namesakes *group = &groups[codes[from->n_columns + c]];
        next[c] = group->first_to;
        group->first_to = c;
        group->n_to++;
    }
    for (size_t c = 0; ok && c < from->n_columns; c++)
        groups[codes[c]].n_from++;
    for (size_t c = 0; ok && c < from->n_columns; c++) {
        namesakes *group = &groups[codes[c]];
        if (partners[c] < to->n_columns || group->n_to == 0)
            continue;
        if (group->n_to == group->n_from && group->n_to <= max_repeats) {
            partners[c] = group->first_to;
            group->first_to = next[group->first_to];
        } else {
            partners[c] = KITH_AMBIGUOUS_COLUMN;
        }
    }
    kith_dictionary_release(&names);
    free(codes);
    free(groups);
    free(next);
    return ok;
}

kith_status kith_columns_pair(const kith_table *from, const kith_table *to, size_t **partners,
                              kith_error *error)
{
    const kith_table_info *a = kith_table_describe(from), *b = kith_table_describe(to);
    bool by_name = a->has_header && b->has_header;
    size_t *found = kith_allocate(a->n_columns, sizeof *found);
    for (size_t c = 0; found && c < a->n_columns; c++)
        found[c] = !by_name && a->n_columns == b->n_columns ? c : KITH_NO_COLUMN;
    /* Exact spellings go first, since one table may have both "T" and "t". */
    if (!found || (by_name && (!pair_by(a, b, strdup, SIZE_MAX, found) ||
                               !pair_by(a, b, kith_name_key, 1, found)))) {
        free(found);
        return kith_fail_memory(error, "to match the columns of %s", b->source);
    }
    *partners = found;
    return KITH_OK;
}
