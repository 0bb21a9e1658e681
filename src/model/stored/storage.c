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
    return tables[KITH_STORED_LABELS] || model->schema->task == KITH_TASK_AUTO;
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

/* The stored parts of several sets of rows. */
typedef struct {
    size_t n;
    kith_stored_parts *each;
    kith_table_part *parts; /* room for one of each */
} part_list;

static void close_parts(part_list *list)
{
    for (size_t i = 0; list->each && i < list->n; i++)
        kith_stored_parts_close(&list->each[i]);
    free(list->each);
    free(list->parts);
}

/* The first rows say whether there is such a table. Others may lack it, as a label that is only set
 * aside may be. */
static kith_status join_table(const part_list *list, size_t kind, const char *source,
                              kith_table **out, kith_error *error)
{
    static const size_t absent = KITH_ABSENT;
    if (list->n == 0 || !list->each->parts[kind].table)
        return KITH_OK;
    for (size_t i = 0; i < list->n; i++) {
        list->parts[i] = list->each[i].parts[kind];
        if (list->parts[i].table)
            continue;
        list->parts[i] = list->each[i].parts[KITH_STORED_FEATURES];
        list->parts[i].selection.columns = &absent;
        list->parts[i].selection.n_columns = 1;
    }
    return kith_table_join(list->parts, list->n, source, out, error);
}

kith_status kith_rows_store(const kith_rows *each, size_t n, size_t n_features, bool are_vectors,
                            const kith_run *run, kith_table *tables[KITH_N_STORED_TABLES],
                            kith_error *error)
{
    KITH_SCOPED(close_parts)
    part_list list = {0, kith_allocate(n, sizeof *list.each), kith_allocate(n, sizeof *list.parts)};
    if (!list.each || !list.parts)
        return kith_fail_memory(error, "to copy %s", kith_rows_source(each));
    for (size_t i = 0; i < n; i++)
        if (each[i].matrix.n_rows > 0)
            KITH_TRY(kith_stored_parts_open(&each[i], n_features, &list.each[list.n++], error));
    for (size_t kind = 0; kind < KITH_N_STORED_TABLES; kind++)
        KITH_TRY(kind == KITH_STORED_FEATURES && are_vectors
                     ? kith_vectors_stack(each, n, run, &tables[kind], error)
                     : join_table(&list, kind, kith_rows_source(each), &tables[kind], error));
    for (size_t i = 0; i < n; i++)
        KITH_TRY(kith_rows_check_files(&each[i], error));
    return KITH_OK;
}

/* What changes leave of a model's own rows, and then of each addition. */
typedef struct {
    size_t n;
    kith_rows *each;
    size_t n_rows;
    bool are_vectors;
} kept_rows;

static void release_kept(kept_rows *kept)
{
    for (size_t i = 0; kept->each && i < kept->n; i++)
        kith_rows_free(&kept->each[i]);
    free(kept->each);
}

static kith_status keep_rows(const kith_model *model, const kith_changes *changes, kept_rows *kept,
                             kith_error *error)
{
    kept->n = 1 + changes->n_additions;
    kept->each = kith_allocate_zeroed(kept->n, sizeof *kept->each);
    if (!kept->each)
        return kith_fail_memory(error, "to copy %s", kith_rows_source(&model->rows));
    kept->are_vectors = kith_model_is_of_vectors(model);
    for (size_t i = 0; i < changes->n_additions; i++)
        kept->are_vectors = kept->are_vectors && changes->additions[i].are_vectors;
    for (size_t i = 0; i < kept->n; i++) {
        const kith_addition *added = i ? &changes->additions[i - 1] : NULL;
        KITH_TRY(kith_changes_keep(changes, added ? &added->rows : &model->rows,
                                   added ? added->first_row : 0, kept->are_vectors, &kept->each[i],
                                   error));
        kept->n_rows += kept->each[i].matrix.n_rows;
    }
    return KITH_OK;
}

static kith_status number_rows(const kept_rows *kept, kith_model *model, kith_error *error)
{
    uint64_t *numbers = kith_arena_take(&model->rows.memory, kept->n_rows, sizeof *numbers);
    if (!numbers)
        return kith_fail_memory(error, "for a model of %zu rows", kept->n_rows);
    model->rows.columns.numbers = numbers;
    if (!kept->each->columns.numbers && !kept->each->columns.first_number)
        model->next_number = kept->n_rows + 1;
    for (const kith_rows *rows = kept->each; rows < kept->each + kept->n; rows++)
        for (size_t row = 0; row < rows->matrix.n_rows; row++)
            *numbers++ = kith_rows_number(rows, row);
    return KITH_OK;
}

/* The levels and the classes follow from the values, so the schema is fitted again. Only the last
 * addition can widen it, as such a one is not deferred. */
static kith_status copy_schema(const kith_model *pattern, const kith_changes *changes,
                               kith_model *model, kith_error *error)
{
    const kith_rows *last =
        changes->n_additions ? &changes->additions[changes->n_additions - 1].rows : NULL;
    kith_schema_free(model->schema);
    KITH_TRY(kith_schema_copy(pattern->schema, last ? last->columns.n_features : 0,
                              kith_rows_source(&pattern->rows), &model->schema, error));
    return last && last->columns.table
               ? kith_table_copy_source_columns(model->schema->head, last->aligned, error)
               : KITH_OK;
}

kith_status kith_model_rebuild(const kith_model *pattern, const kith_changes *changes,
                               const kith_run *run, kith_model **out, kith_error *error)
{
    KITH_TRY(kith_model_derive(pattern, &(kith_rows){0}, out, error));
    kith_model *model = *out;
    model->is_fitted = model->kept_transforms = pattern->is_fitted;
    model->applied = pattern->applied;
    model->next_number += changes->n_numbers;
    kith_transforms_extend(&model->transforms, &pattern->transforms);
    KITH_SCOPED(release_kept) kept_rows kept = {0};
    KITH_TRY(kith_model_check_file(pattern, run, error));
    KITH_TRY(keep_rows(pattern, changes, &kept, error));
    KITH_TRY(copy_schema(pattern, changes, model, error));
    KITH_TRY(kith_rows_store(kept.each, kept.n, model->schema->n_features, kept.are_vectors, run,
                             model->tables, error));
    KITH_TRY(number_rows(&kept, model, error));
    KITH_TRY(kith_model_assemble(model, error));
    if (kith_model_has_learned_k(pattern))
        model->applied.k = kith_learned_k(&model->rows);
    if (kith_model_learned(pattern)) {
        kith_transforms_clear(&model->transforms);
        if (!(model->transforms.items[0] =
                  kith_learned_recode(kith_model_learned(pattern), kept.each, &model->rows)))
            return kith_rows_fail_memory(kept.each, error);
        model->transforms.n_items = 1;
    }
    return kith_model_forget_words(model, error);
}
