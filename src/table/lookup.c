#include "table/lookup.h"

#include "base/dictionary.h"
#include "base/fold.h"
#include "table/matrix/narrow.h"
#include "table/place.h"
#include "table/table.h"

char **kith_column_keys_create(const kith_table *table)
{
    const kith_table_info *info = &table->info;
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

static void release_search(name_search *self)
{
    kith_column_keys_free(self->keys);
}

/* The one column with that key or, if `keys` is NULL, with that name. */
static size_t find_name(const kith_table *table, char *const *keys, const char *text)
{
    const kith_table_info *info = &table->info;
    size_t found = KITH_NO_COLUMN;
    for (size_t c = 0; *text && info->has_header && c < info->n_columns; c++)
        if (strcmp(keys ? keys[c] : info->columns[c].name, text) == 0)
            found = found == KITH_NO_COLUMN ? c : KITH_AMBIGUOUS_COLUMN;
    return found;
}

static size_t find_position(const char *key, const kith_table_info *info)
{
    if (strcmp(key, "last") == 0)
        return info->n_columns - 1;
    char *end;
    const size_t number = strtoull(key, &end, 10);
    return !*end && number >= 1 ? kith_find_source_column(info, number - 1) : KITH_NO_COLUMN;
}

static kith_status find(name_search *self, const char *text, size_t *column, kith_error *error)
{
    const kith_table_info *info = &self->table->info;
    const kith_cause cause = {.setting = self->setting};
    *column = find_name(self->table, NULL, text);
    if (*column == KITH_NO_COLUMN) {
        if (info->has_header && !self->keys)
            self->keys = kith_column_keys_create(self->table);
        KITH_SCOPED_BLOCK char *key = kith_name_key(text);
        if (!key || (info->has_header && !self->keys))
            return kith_fail_memory(error, "to find the columns");
        *column = find_name(self->table, self->keys, key);
        *column = *column == KITH_NO_COLUMN ? find_position(key, info) : *column;
    }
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
    KITH_SCOPED(release_search) name_search self = {table, setting, NULL};
    return find(&self, text, column, error);
}

kith_status kith_columns_find(const kith_table *table, kith_setting setting,
                              const char *const *list, size_t *columns, size_t *n_columns,
                              kith_error *error)
{
    KITH_SCOPED(release_search) name_search self = {table, setting, NULL};
    KITH_SCOPED_BLOCK bool *is_found = kith_allocate_zeroed(table->info.n_columns, sizeof(bool));
    size_t n_found = *n_columns = 0, column;
    for (; list && *list; list++) {
        /* A name may hold a comma. */
        const char *separators = find_name(table, NULL, *list) == KITH_NO_COLUMN ? "," : "";
        KITH_SCOPED_BLOCK char *names = kith_allocate(strlen(*list) + 1, 1);
        if (!names || !is_found)
            return kith_fail_memory(error, "to find the columns");
        memcpy(names, *list, strlen(*list) + 1);
        char *rest = NULL, *name = strtok_r(names, separators, &rest);
        if (!name)
            return kith_fail_because(error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = setting),
                                     "%s names no column", kith_quote(*list).text);
        for (; name; name = strtok_r(NULL, separators, &rest)) {
            KITH_TRY(find(&self, name, &column, error));
            if (!is_found[column])
                columns[n_found++] = column;
            is_found[column] = true;
        }
    }
    *n_columns = n_found;
    return KITH_OK;
}

kith_status kith_table_find_columns(const kith_table *table, const char *const *list,
                                    size_t *columns, size_t *n_columns, kith_error *error)
{
    return kith_columns_find(table, KITH_SETTING_NONE, list, columns, n_columns, error);
}

typedef char *name_key_fn(const char *name);

/* As kith_name_key, without what parts the words, since programs write "Sib Sp" as "Sib.Sp",
 * "sib_sp" or "SibSp". It stays between digits, and as a minus: x1_1 is not x11, nor t-1 t1. */
static char *joined_key(const char *name)
{
    char *key = kith_name_key(name), *end = key;
    for (const char *at = key; at && *at; at++) {
        bool is_in_number =
            kith_digit(at[1]) < 10 && (*at == '-' || (end > key && kith_digit(end[-1]) < 10));
        if (is_in_number || !strchr(" _-.", *at))
            *end++ = *at;
    }
    if (end > key)
        *end = '\0';
    return key;
}

/* The columns of both tables that share a key. */
typedef struct {
    size_t n_from, n_to;
    size_t first_to; /* that is still free; `next` leads to the others */
} namesakes;

/* Pairs columns that have no partner yet. Repeats of a key pair off in order, if both tables have
 * as many and no more than `max_repeats`. */
static bool pair_by(const kith_table_info *from, const kith_table_info *to, name_key_fn *key_of,
                    size_t max_repeats, size_t *partners)
{
    size_t n_from = from->n_columns, n_all = n_from + to->n_columns;
    KITH_SCOPED(kith_dictionary_release) kith_dictionary names = {0};
    KITH_SCOPED_BLOCK int32_t *codes = kith_allocate(n_all, sizeof *codes);
    KITH_SCOPED_BLOCK namesakes *groups = kith_allocate_zeroed(n_all, sizeof *groups);
    KITH_SCOPED_BLOCK size_t *next = kith_allocate(to->n_columns, sizeof *next);
    if (!codes || !groups || !next)
        return false;
    for (size_t i = n_all; i-- > 0;) {
        KITH_SCOPED_BLOCK char *key =
            key_of(i < n_from ? from->columns[i].name : to->columns[i - n_from].name);
        codes[i] = key ? kith_dictionary_add(&names, kith_span_of(key)) : -1;
        if (codes[i] < 0)
            return false;
        namesakes *group = &groups[codes[i]];
        group->n_from += i < n_from;
        if (i >= n_from) {
            next[i - n_from] = group->first_to;
            group->first_to = i - n_from;
            group->n_to++;
        }
    }
    for (size_t c = 0; c < n_from; c++) {
        namesakes *group = &groups[codes[c]];
        if (partners[c] < to->n_columns || group->n_to == 0)
            continue;
        bool is_paired = group->n_to == group->n_from && group->n_to <= max_repeats;
        partners[c] = is_paired ? group->first_to : KITH_AMBIGUOUS_COLUMN;
        group->first_to = next[group->first_to];
    }
    return true;
}

kith_status kith_columns_pair(const kith_table *from, const kith_table *to, size_t **partners,
                              kith_error *error)
{
    const kith_table_info *a = &from->info, *b = &to->info;
    bool by_name = a->has_header && b->has_header;
    KITH_SCOPED_BLOCK size_t *found = kith_allocate(a->n_columns, sizeof *found);
    for (size_t c = 0; found && c < a->n_columns; c++)
        found[c] = !by_name && a->n_columns == b->n_columns ? c : KITH_NO_COLUMN;
    /* Exact spellings go first, since one table may have both "T" and "t". */
    if (!found || (by_name && (!pair_by(a, b, strdup, SIZE_MAX, found) ||
                               !pair_by(a, b, kith_name_key, 1, found) ||
                               !pair_by(a, b, joined_key, 1, found))))
        return kith_fail_memory(error, "to match the columns of %s", b->source);
    *partners = kith_steal(&found);
    return KITH_OK;
}
