#include "schema/column_map.h"

#include <string.h>

size_t *kith_column_map_start(const kith_table *table, size_t n_features, kith_rows *rows)
{
    const kith_table_info *info = kith_table_describe(table);
    size_t *features = kith_arena_take(&rows->memory, n_features, sizeof *features);
    rows->columns = (kith_column_map){.source = info->source,
                                      .table = table,
                                      .n_features = n_features,
                                      .features = features,
                                      .first_number = info->first_row + 1};
    return features;
}

kith_status kith_column_map_attach(kith_column_map *map, kith_role role, const kith_table *table,
                                   kith_error *error)
{
    const bool is_label = role == KITH_ROLE_LABEL;
    const char *noun = is_label ? "labels" : "ids";
    const kith_table_info *info = kith_table_describe(table);
    size_t n_rows = kith_table_describe(map->table)->n_rows;
    if (info->n_columns != 1)
        return kith_fail(error, KITH_ERR_DATA, "%s has %zu columns, but a file of %s has one",
                         info->source, info->n_columns, noun);
    if (info->n_rows != n_rows)
        return kith_fail(error, KITH_ERR_DATA, "%s has %zu %s, but %s has %zu rows", info->source,
                         info->n_rows, noun, map->source, n_rows);
    *(is_label ? &map->label : &map->id) = (kith_column_ref){table, 0};
    return KITH_OK;
}

static bool is_valid(kith_column_ref column, size_t n_rows)
{
    if (!column.table)
        return true;
    const kith_table_info *info = kith_table_describe(column.table);
    return column.column < info->n_columns && info->n_rows == n_rows;
}

bool kith_column_map_is_valid(const kith_column_map *map, size_t n_rows)
{
    for (size_t i = 0; map->table && i < map->n_features; i++)
        if (!is_valid((kith_column_ref){map->table, map->features[i]}, n_rows))
            return false;
    return is_valid(map->label, n_rows) && is_valid(map->id, n_rows) &&
           is_valid(map->group, n_rows);
}

kith_cause kith_suggest_column(kith_column_ref column, kith_code code, kith_setting setting)
{
    const char *name = kith_table_describe(column.table)->columns[column.column].name;
    kith_cause cause = {.code = code, .column = column.column + 1, .setting = setting};
    bool fits = name && *name && strlen(name) < sizeof cause.suggestion;
    return fits ? kith_suggest(cause, "%s", name) : kith_suggest(cause, "%zu", cause.column);
}

kith_occurrences *kith_column_occurrences(kith_diagnostics *diagnostics, kith_code code,
                                          kith_column_ref column)
{
    const kith_table_info *info = kith_table_describe(column.table);
    kith_occurrences *seen = kith_occurrences_find(diagnostics, code, info->source, column.column);
    if (seen && info->first_row == 0)
        *seen = (kith_occurrences){.item = seen->item};
    return seen;
}
