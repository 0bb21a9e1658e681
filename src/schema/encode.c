/* From a column map to encoded rows: the targets first, as they decide which rows stay. */
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/encoding.h"

static bool is_valid(kith_column_ref column, size_t n_rows)
{
    const kith_table_info *info = column.table ? kith_table_describe(column.table) : NULL;
    return !info || (column.column < info->n_columns && info->n_rows == n_rows);
}

/* Only the parts of a damaged model file can disagree. */
static bool fits_schema(const kith_schema *schema, const kith_rows *rows)
{
    const kith_column_map *map = &rows->columns;
    const size_t n_rows = rows->matrix.n_rows;
    const bool may_be_empty =
        schema->task == KITH_TASK_AUTO && map->table && !map->table->chunks && !schema->is_category;
    if ((n_rows == 0 && !may_be_empty) || !is_valid(map->label, n_rows) ||
        !is_valid(map->id, n_rows) || !is_valid(map->group, n_rows) ||
        !is_valid(map->time, n_rows) || (schema->task != KITH_TASK_AUTO && !map->label.table))
        return false;
    if (map->table)
        return map->n_features == schema->n_features &&
               map->n_features <= kith_table_describe(map->table)->n_columns;

    /* Points can neither teach levels nor lose rows. */
    for (size_t i = 0; i < schema->n_features; i++)
        if (kith_schema_is_category(schema, i) && kith_schema_count_levels(schema, i) == 0)
            return false;
    return schema->task == KITH_TASK_AUTO ||
           kith_column_at(map->label.table, map->label.column)->n_missing == 0;
}

static kith_status encode_groups(kith_rows *rows, kith_diagnostics *diagnostics, kith_error *error)
{
    KITH_SCOPED(kith_levels_release) kith_levels levels = {0};
    kith_level_encoder encoder = {rows->columns.group, KITH_ROLE_GROUP, .added = &levels,
                                  .diagnostics = diagnostics};
    KITH_SCOPED_BLOCK int32_t *codes = kith_allocate_zeroed(rows->matrix.n_rows, sizeof *codes);
    size_t *groups = kith_arena_take(&rows->memory, rows->matrix.n_rows, sizeof *groups);
    if (!codes || !groups || !kith_levels_encode(&encoder, rows, codes))
        return kith_rows_fail_memory(rows, error);
    for (size_t row = 0; row < rows->matrix.n_rows; row++)
        groups[row] = (size_t)codes[row];
    rows->groups = groups;
    return KITH_OK;
}

kith_status kith_schema_fit(kith_schema *schema, kith_diagnostics *diagnostics, kith_rows *rows,
                            kith_error *error)
{
    const kith_column_map *map = &rows->columns;
    if (map->table)
        rows->matrix.n_rows = kith_table_describe(map->table)->n_rows;
    if (!fits_schema(schema, rows))
        return kith_fail_parts(kith_rows_source(rows), error);
    const kith_column_ref label = map->label;
    const char *name = label.table ? kith_column_at(label.table, label.column)->name : NULL;
    if (schema->label_column == KITH_NO_COLUMN && !schema->label_name && name && *name)
        schema->label_name = kith_arena_text(&schema->memory, name);
    if (schema->memory.failed)
        return kith_rows_fail_memory(rows, error);
    kith_levels_release(&schema->classes);
    for (size_t i = 0; map->table && schema->levels && i < schema->n_features; i++)
        kith_levels_release(&schema->levels[i]);

    const kith_input input = {.diagnostics = diagnostics};
    if (schema->task != KITH_TASK_AUTO)
        KITH_TRY(kith_targets_encode(schema, &schema->classes, &input, rows, error));
    if (map->table)
        KITH_TRY(kith_features_encode(schema, schema->levels, &input, rows, error));
    if (map->table && schema->has_texts)
        KITH_TRY(kith_texts_encode(schema, &schema->vocabulary, rows, error));
    if (map->group.table)
        KITH_TRY(encode_groups(rows, diagnostics, error));
    return kith_rows_check_files(rows, error);
}

kith_status kith_schema_encode(const kith_schema *schema, const kith_input *input, kith_rows *rows,
                               kith_error *error)
{
    rows->matrix.n_rows = kith_table_describe(rows->columns.table)->n_rows;
    if (input->purpose != KITH_AS_QUERIES && rows->matrix.n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s has no rows", kith_rows_source(rows));
    if (input->purpose != KITH_AS_QUERIES && schema->task != KITH_TASK_AUTO)
        KITH_TRY(kith_targets_encode(schema, NULL, input, rows, error));
    KITH_TRY(kith_features_encode(schema, NULL, input, rows, error));
    if (schema->vocabulary.starts)
        KITH_TRY(kith_texts_encode(schema, NULL, rows, error));
    return kith_rows_check_files(rows, error);
}
