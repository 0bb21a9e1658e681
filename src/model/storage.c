/* The original values that a model keeps: what its file holds, and what adding and removing change.
 * Columns that were left out, and rows without a label, stay behind, as they may be private. */
#include "model/model.h"
#include "table/matrix/narrow.h"
#include "table/serialize.h"

kith_status kith_stored_parts_open(const kith_rows *rows, size_t n_features, kith_stored_parts *out,
                                   kith_error *error)
{
    const kith_column_map *map = &rows->columns;
    const kith_column_ref refs[KITH_N_STORED_TABLES] = {[KITH_STORED_LABELS] = map->label,
                                                        [KITH_STORED_IDS] = map->id,
                                                        [KITH_STORED_GROUPS] = map->group,
                                                        [KITH_STORED_TIMES] = map->time};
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

kith_status kith_model_forget_words(const kith_model *model, kith_error *error)
{
    const kith_schema *schema = model->schema;
    kith_table *head = schema->head;
    KITH_SCOPED(kith_stored_parts_close) kith_stored_parts stored = {0};
    KITH_TRY(kith_stored_parts_open(&model->rows, schema->n_features, &stored, error));
    head->word_hashes.n_bytes = 0;
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++)
        if (stored.parts[i].table)
            kith_table_learn_words(head, stored.parts[i].table, stored.parts[i].selection);

    /* Points have no words, but their axes keep the levels. */
    for (size_t i = 0; model->shrinkage.holds_points && i < schema->n_features; i++)
        for (size_t level = 0; level < kith_schema_count_levels(schema, i); level++)
            if (head->columns[schema->features[i]].is_text && *schema->levels[i].names[level])
                kith_table_learn_word(head, schema->levels[i].names[level]);
    return head->word_hashes.failed ? kith_fail_memory(error, "for a model") : KITH_OK;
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

kith_status kith_model_assemble(kith_model *model, kith_error *error)
{
    kith_column_map *map = &model->rows.columns;
    map->source = kith_schema_source(model->schema);
    map->label.table = model->tables[KITH_STORED_LABELS];
    map->id.table = model->tables[KITH_STORED_IDS];
    map->group.table = model->tables[KITH_STORED_GROUPS];
    map->time.table = model->tables[KITH_STORED_TIMES];
    kith_model_note_points(model);

    kith_features original = {.n_columns = model->schema->n_features};
    size_t n_features = kith_transforms_describe(&model->frozen, original).n_columns;
    if (!tables_agree(model, n_features) ||
        model->shrinkage.holds_points != (model->frozen.n_items > 0))
        return kith_fail_parts(map->source, error);

    kith_rows *rows = &model->rows;
    if (model->shrinkage.holds_points) {
        void *storage;
        KITH_TRY(kith_table_matrix(model->tables[KITH_STORED_FEATURES], NULL, NULL, &rows->matrix,
                                   &storage, error));
        kith_arena_adopt(&rows->memory, storage);
    } else {
        size_t *features = kith_arena_take(&rows->memory, n_features, sizeof *features);
        for (size_t i = 0; features && i < n_features; i++)
            features[i] = i;
        map->table = model->tables[KITH_STORED_FEATURES];
        map->features = features;
        map->n_features = n_features;
    }
    if (rows->memory.failed)
        return kith_fail_memory(error, "for a model");
    KITH_TRY(kith_schema_fit(model->schema, NULL, rows, error));
    /* Rows are listed only if some lack a label. */
    return rows->table_rows ? kith_fail_parts(map->source, error) : KITH_OK;
}

static kith_status join_tables(const kith_rows *rows, const kith_rows *added, kith_model *model,
                               kith_error *error)
{
    const char *source = kith_rows_source(rows);
    size_t n_features = model->schema->n_features;
    KITH_SCOPED(kith_stored_parts_close) kith_stored_parts old = {0}, new = {0};
    KITH_TRY(kith_stored_parts_open(rows, n_features, &old, error));
    if (added)
        KITH_TRY(kith_stored_parts_open(added, n_features, &new, error));
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++) {
        kith_table_part parts[] = {old.parts[i], new.parts[i]};
        if (added && !parts[1].table) { /* as a label that is only set aside may be */
            static const size_t absent = KITH_ABSENT;
            parts[1] = new.parts[KITH_STORED_FEATURES];
            parts[1].selection.columns = &absent;
            parts[1].selection.n_columns = 1;
        }
        if (parts[0].table)
            KITH_TRY(kith_table_join(parts, added ? 2 : 1, source, &model->tables[i], error));
    }
    return KITH_OK;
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
    KITH_TRY(kith_model_derive(pattern, &(kith_rows){0}, out, error));
    kith_model *model = *out;
    model->is_fitted = model->kept_transforms = pattern->is_fitted;
    model->applied = pattern->applied;
    const bool renews_k = kith_model_has_learned_k(pattern);
    model->applied.k = renews_k ? 1 : model->applied.k;
    kith_transforms_extend(&model->transforms, &pattern->transforms);

    /* The levels and the classes follow from the values, so the schema is fitted again. */
    kith_schema_free(model->schema);
    KITH_TRY(kith_schema_copy(pattern->schema, added ? added->columns.n_features : 0,
                              kith_rows_source(rows), &model->schema, error));
    if (added && added->columns.table)
        KITH_TRY(kith_table_copy_source_columns(model->schema->head, added->aligned, error));
    KITH_TRY(join_tables(rows, added, model, error));
    KITH_TRY(kith_rows_check_files(rows, error));
    if (added)
        KITH_TRY(kith_rows_check_files(added, error));
    KITH_TRY(number_rows(rows, added ? added->matrix.n_rows : 0, model, error));
    KITH_TRY(kith_model_assemble(model, error));
    if (renews_k)
        model->applied.k = kith_learned_k(&model->rows);
    if (kith_model_learned(pattern)) {
        kith_transforms_clear(&model->transforms);
        if (!(model->transforms.items[0] =
                  kith_learned_recode(kith_model_learned(pattern), rows, &model->rows)))
            return kith_rows_fail_memory(rows, error);
        model->transforms.n_items = 1;
    }
    return kith_model_forget_words(model, error);
}
