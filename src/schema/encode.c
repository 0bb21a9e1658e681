/* From a column map to encoded rows: the targets first, as they decide which rows stay. */
#include "base/memory.h"
#include "schema/column_map.h"
#include "schema/column_stats.h"
#include "schema/features.h"
#include "schema/targets.h"

#include <string.h>

/* Only the parts of a damaged model file can disagree. */
static bool fits_schema(const kith_schema *schema, const kith_rows *rows)
{
    const kith_column_map *map = &rows->columns;
    if (rows->matrix.n_rows == 0 || !kith_column_map_is_valid(map, rows->matrix.n_rows) ||
        (schema->task != KITH_TASK_AUTO && !map->label.table))
        return false;
    if (map->table)
        return map->n_features == schema->n_features;

    /* Points can neither teach levels nor lose rows. */
    for (size_t i = 0; i < schema->n_features; i++)
        if (kith_schema_is_category(schema, i) && kith_schema_count_levels(schema, i) == 0)
            return false;
    return schema->task == KITH_TASK_AUTO ||
           kith_column_at(map->label.table, map->label.column)->n_missing == 0;
}

/* False if there is no memory. */
static bool learn_label_name(kith_schema *schema, kith_column_ref label)
{
    const char *name = label.table ? kith_column_at(label.table, label.column)->name : NULL;
    if (schema->label_column != KITH_NO_COLUMN || schema->label_name || !name || !*name)
        return true;
    schema->label_name = strdup(name);
    return schema->label_name != NULL;
}

static kith_status encode_groups(kith_rows *rows, kith_diagnostics *diagnostics, kith_error *error)
{
    kith_levels levels = {0};
    kith_level_encoder encoder = {.column = rows->columns.group,
                                  .role = KITH_ROLE_GROUP,
                                  .added = &levels,
                                  .diagnostics = diagnostics};
    int32_t *codes = kith_allocate_zeroed(rows->matrix.n_rows, sizeof *codes);
    size_t *groups = kith_arena_take(&rows->memory, rows->matrix.n_rows, sizeof *groups);
    bool ok = codes && groups && kith_levels_encode(&encoder, rows, codes);
    for (size_t row = 0; ok && row < rows->matrix.n_rows; row++)
        groups[row] = (size_t)codes[row];
    rows->groups = groups;
    kith_levels_release(&levels);
    free(codes);
    return ok ? KITH_OK : kith_rows_fail_memory(rows, error);
}

kith_status kith_schema_fit(kith_schema *schema, kith_diagnostics *diagnostics, kith_rows *rows,
                            kith_error *error)
{
    const kith_column_map *map = &rows->columns;
    if (map->table)
        rows->matrix.n_rows = kith_table_describe(map->table)->n_rows;
    if (!fits_schema(schema, rows))
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its parts do not fit together",
                         kith_rows_source(rows));
    if (!learn_label_name(schema, map->label))
        return kith_rows_fail_memory(rows, error);
    kith_levels_release(schema->classes);
    for (size_t i = 0; map->table && schema->levels && i < schema->n_features; i++)
        kith_levels_release(&schema->levels[i]);

    kith_status status = KITH_OK;
    if (schema->task != KITH_TASK_AUTO)
        status = kith_targets_fit(schema, diagnostics, rows, error);
    if (!status && map->table)
        status = kith_features_encode(schema, schema->levels, diagnostics, rows, error);
    if (!status && map->group.table)
        status = encode_groups(rows, diagnostics, error);
    return kith_diagnostics_check(diagnostics, status, error);
}

kith_status kith_schema_encode(const kith_schema *schema, const kith_input *input, kith_rows *rows,
                               kith_error *error)
{
    rows->matrix.n_rows = kith_table_describe(rows->columns.table)->n_rows;
    kith_status status = KITH_OK;
    if (input->purpose != KITH_AS_QUERIES && schema->task != KITH_TASK_AUTO)
        status = kith_targets_encode(schema, input, rows, error);
    if (!status)
        status = kith_features_encode(schema, NULL, input->diagnostics, rows, error);
    return kith_diagnostics_check(input->diagnostics, status, error);
}
