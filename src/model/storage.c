#include "model/storage.h"

#include "base/error.h"
#include "base/memory.h"
#include "model/file/container.h"

#include <math.h>

kith_status kith_stored_parts_open(const kith_rows *rows, size_t n_features, kith_stored_parts *out,
                                   kith_error *error)
{
    const kith_column_map *map = &rows->columns;
    const kith_column_ref refs[KITH_N_STORED_TABLES] = {[KITH_STORED_LABELS] = map->label,
                                                        [KITH_STORED_IDS] = map->id,
                                                        [KITH_STORED_GROUPS] = map->group};
    size_t n_rows = rows->matrix.n_rows;
    *out = (kith_stored_parts){0};
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++) {
        out->columns[i] = refs[i].column;
        out->parts[i] =
            (kith_table_part){refs[i].table, {rows->table_rows, &out->columns[i], n_rows, 1}};
    }

    kith_table_part *features = &out->parts[KITH_STORED_FEATURES];
    if (!map->table) {
        kith_status status =
            kith_table_from_matrix(map->source, &rows->matrix, true, &out->points, error);
        *features = (kith_table_part){.table = out->points};
        return status;
    }
    if (!(out->features = kith_allocate(n_features, sizeof *out->features)))
        return kith_fail_memory(error, "to copy %s", map->source);
    for (size_t i = 0; i < n_features; i++)
        out->features[i] = i < map->n_features ? map->features[i] : KITH_ABSENT;
    *features =
        (kith_table_part){map->table, {rows->table_rows, out->features, n_rows, n_features}};
    return KITH_OK;
}

void kith_stored_parts_close(kith_stored_parts *parts)
{
    kith_table_free(parts->points);
    free(parts->features);
}

static bool tables_agree(const kith_model *model, size_t n_features)
{
    const kith_table *const *tables = (const kith_table *const *)model->tables;
    if (!tables[KITH_STORED_FEATURES])
        return false;
    size_t n_rows = kith_table_describe(tables[KITH_STORED_FEATURES])->n_rows;
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++) {
        const kith_table_info *info = tables[i] ? kith_table_describe(tables[i]) : NULL;
        if (info && (info->n_rows != n_rows ||
                     info->n_columns != (i == KITH_STORED_FEATURES ? n_features : 1)))
            return false;
    }
    return n_rows > 0 && n_rows >= model->applied.k &&
           (tables[KITH_STORED_LABELS] || model->schema->task == KITH_TASK_AUTO);
}

static kith_status map_features(kith_model *model, size_t n_features, kith_error *error)
{
    kith_rows *rows = &model->rows;
    const kith_table *table = model->tables[KITH_STORED_FEATURES];
    kith_status status = KITH_OK;
    if (model->shrinkage.holds_points) {
        void *storage;
        status = kith_table_matrix(table, NULL, NULL, &rows->matrix, &storage, error);
        kith_arena_adopt(&rows->memory, storage);
    } else {
        size_t *features = kith_arena_take(&rows->memory, n_features, sizeof *features);
        for (size_t i = 0; features && i < n_features; i++)
            features[i] = i;
        rows->columns.table = table;
        rows->columns.features = features;
        rows->columns.n_features = n_features;
    }
    return !status && rows->memory.failed ? kith_fail_memory(error, "for a model") : status;
}

kith_status kith_model_assemble(kith_model *model, kith_error *error)
{
    kith_column_map *map = &model->rows.columns;
    map->source = kith_table_describe(model->schema->head)->source;
    map->label.table = model->tables[KITH_STORED_LABELS];
    map->id.table = model->tables[KITH_STORED_IDS];
    map->group.table = model->tables[KITH_STORED_GROUPS];
    kith_model_note_points(model);

    kith_features original = {.n_columns = model->schema->n_features};
    size_t n_features = kith_transforms_describe(&model->frozen, original).n_columns;
    bool is_sound = tables_agree(model, n_features) &&
                    model->shrinkage.holds_points == (model->frozen.n_items > 0);
    kith_status status = is_sound ? map_features(model, n_features, error) : KITH_OK;
    if (is_sound && !status)
        status = kith_schema_fit(model->schema, NULL, &model->rows, error);
    /* Rows are listed only if some lack a label. */
    if (!status && (!is_sound || model->rows.table_rows))
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its parts do not fit together",
                         map->source);
    return status;
}

uint64_t kith_rows_number(const kith_rows *rows, size_t row)
{
    const kith_column_map *map = &rows->columns;
    if (map->numbers)
        return map->numbers[kith_rows_table_row(rows, row)];
    return map->first_number ? map->first_number + kith_rows_table_row(rows, row) : row + 1;
}

static kith_status join_tables(const kith_rows *rows, const kith_rows *added, kith_model *model,
                               kith_error *error)
{
    const char *source = kith_rows_source(rows);
    size_t n_features = model->schema->n_features;
    kith_stored_parts old, new = {0};
    kith_status status = kith_stored_parts_open(rows, n_features, &old, error);
    if (!status && added)
        status = kith_stored_parts_open(added, n_features, &new, error);
    for (size_t i = 0; !status && i < KITH_N_STORED_TABLES; i++) {
        kith_table_part parts[] = {old.parts[i], new.parts[i]};
        if (added && !parts[1].table) { /* as a label that is only set aside may be */
            static const size_t absent = KITH_ABSENT;
            parts[1] = new.parts[KITH_STORED_FEATURES];
            parts[1].selection.columns = &absent;
            parts[1].selection.n_columns = 1;
        }
        if (parts[0].table)
            status = kith_table_join(parts, added ? 2 : 1, source, &model->tables[i], error);
    }
    kith_stored_parts_close(&old);
    kith_stored_parts_close(&new);
    return status;
}

static kith_status number_rows(const kith_rows *rows, size_t n_added, kith_model *model,
                               kith_error *error)
{
    size_t n_rows = rows->matrix.n_rows;
    uint64_t *numbers = kith_arena_take(&model->rows.memory, n_rows + n_added, sizeof *numbers);
    if (!numbers)
        return kith_fail_memory(error, "for a model of %zu rows", n_rows + n_added);
    if (!rows->columns.numbers && !rows->columns.first_number)
        model->next_number = n_rows + 1;
    for (size_t row = 0; row < n_rows + n_added; row++)
        numbers[row] = row < n_rows ? kith_rows_number(rows, row) : model->next_number++;
    model->rows.columns.numbers = numbers;
    return KITH_OK;
}

kith_status kith_model_rebuild(const kith_model *pattern, const kith_rows *rows,
                               const kith_rows *added, kith_model **out, kith_error *error)
{
    kith_status status = kith_model_derive(pattern, &(kith_rows){0}, out, error);
    if (status)
        return status;
    kith_model *model = *out;
    model->is_fitted = model->kept_transforms = pattern->is_fitted;
    model->applied = pattern->applied;
    kith_transforms_extend(&model->transforms, &pattern->transforms);

    /* The levels and the classes follow from the values, so the schema is fitted again. */
    kith_schema_release(model->schema);
    model->schema = NULL;
    status = kith_schema_copy(pattern->schema, added ? added->columns.n_features : 0,
                              kith_rows_source(rows), &model->schema, error);
    if (!status)
        status = join_tables(rows, added, model, error);
    if (!status)
        status = number_rows(rows, added ? added->matrix.n_rows : 0, model, error);
    if (!status)
        status = kith_model_assemble(model, error);
    return kith_model_finish(status, out);
}

kith_status kith_model_copy(const kith_model *model, kith_model **copy, kith_error *error)
{
    return kith_model_rebuild(model, &model->rows, NULL, copy, error);
}
