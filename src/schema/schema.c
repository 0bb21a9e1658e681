#include "schema/schema.h"

#include "base/memory.h"
#include "schema/column_stats.h"
#include "table/table.h"

const char *kith_task_name(kith_task task)
{
    static const char *const names[] = {"auto", "classify", "regress"};
    return (unsigned)task < KITH_N_TASKS ? names[task] : NULL;
}

const char *kith_spellings_name(kith_spellings spellings)
{
    static const char *const names[] = {"auto", "merge", "exact"};
    return (unsigned)spellings < KITH_N_SPELLING_RULES ? names[spellings] : NULL;
}

const char *kith_role_name(kith_role role)
{
    static const char *const names[] = {"left out", "number", "category", "label",
                                        "id",       "group",  "time",     "text"};
    return (unsigned)role < KITH_N_ROLES ? names[role] : NULL;
}

kith_schema *kith_schema_retain(kith_schema *schema)
{
    if (schema)
        atomic_fetch_add(&schema->n_users, 1);
    return schema;
}

void kith_schema_free(kith_schema *schema)
{
    if (!schema || atomic_fetch_sub(&schema->n_users, 1) > 1)
        return;
    for (size_t i = 0; schema->levels && i < schema->n_features; i++)
        kith_levels_release(&schema->levels[i]);
    kith_levels_release(&schema->classes);
    kith_vocabulary_release(&schema->vocabulary);
    kith_table_free(schema->head);
    kith_arena_release(&schema->memory);
    free(schema);
}

static kith_status fail_memory(const char *source, kith_error *error)
{
    return kith_fail_memory(error, "for the columns of %s", source);
}

/* Lists the columns by role. False if the roles contradict each other. */
static bool index_roles(kith_schema *schema, size_t n_columns, bool *has_categories)
{
    size_t *const single[KITH_N_ROLES] = {[KITH_ROLE_LABEL] = &schema->label_column,
                                          [KITH_ROLE_ID] = &schema->id_column,
                                          [KITH_ROLE_GROUP] = &schema->group_column};
    schema->label_column = schema->id_column = schema->group_column = KITH_NO_COLUMN;
    for (size_t c = 0; c < n_columns; c++) {
        kith_role role = schema->roles[c];
        if (!kith_role_name(role) || (single[role] && *single[role] != KITH_NO_COLUMN))
            return false;
        if (single[role])
            *single[role] = c;
        else if (role != KITH_ROLE_LEFT_OUT && role != KITH_ROLE_TIME)
            schema->features[schema->n_features++] = c;
        *has_categories |= role == KITH_ROLE_CATEGORY || role == KITH_ROLE_TEXT;
        schema->has_texts |= role == KITH_ROLE_TEXT;
    }
    return schema->coordinates ? schema->n_features == 2 && !*has_categories
                               : schema->n_features > 0;
}

kith_status kith_schema_create(const kith_table *table, const kith_role *roles, kith_task task,
                               bool coordinates, bool is_longitude_first, kith_schema **out,
                               kith_error *error)
{
    const kith_table_info *info = kith_table_describe(table);
    kith_schema *schema = *out = calloc(1, sizeof *schema);
    if (!schema)
        return fail_memory(info->source, error);
    *schema = (kith_schema){.n_users = 1, .task = task, .coordinates = coordinates};
    kith_arena *memory = &schema->memory;
    schema->roles = kith_arena_copy(memory, roles, info->n_columns, sizeof *roles);
    schema->features = kith_arena_take(memory, info->n_columns, sizeof *schema->features);
    KITH_SCOPED_BLOCK bool *is_unused = kith_allocate(info->n_columns, sizeof *is_unused);
    if (memory->failed || !is_unused)
        return fail_memory(info->source, error);

    bool has_categories = false;
    if (!kith_task_name(task) || !index_roles(schema, info->n_columns, &has_categories))
        return kith_fail_parts(info->source, error);
    if (coordinates && is_longitude_first) {
        size_t longitude = schema->features[0];
        schema->features[0] = schema->features[1];
        schema->features[1] = longitude;
    }
    if (has_categories) {
        schema->is_category = kith_arena_take(memory, schema->n_features, sizeof(bool));
        schema->levels = kith_arena_zeroed(memory, schema->n_features, sizeof *schema->levels);
        schema->matchings =
            kith_arena_zeroed(memory, schema->n_features, sizeof *schema->matchings);
        if (memory->failed)
            return fail_memory(info->source, error);
        for (size_t i = 0; i < schema->n_features; i++)
            schema->is_category[i] = roles[schema->features[i]] != KITH_ROLE_NUMBER;
    }

    if (info->n_rows == 0) {
        schema->head = kith_table_retain(table);
        return KITH_OK;
    }
    for (size_t c = 0; c < info->n_columns; c++)
        is_unused[c] = roles[c] == KITH_ROLE_LEFT_OUT;
    return kith_table_head(table, is_unused, 0, info->source, &schema->head, error);
}

bool kith_schema_reserve_sentinels(kith_schema *schema)
{
    if (schema->sentinels)
        return true;
    const size_t n_columns = kith_table_describe(schema->head)->n_columns;
    schema->sentinels = kith_arena_take(&schema->memory, n_columns, sizeof *schema->sentinels);
    for (size_t c = 0; schema->sentinels && c < n_columns; c++)
        schema->sentinels[c] = NAN;
    return schema->sentinels;
}

/* How values are read. The copy may have more features, which are plain numbers. */
static void copy_rules(const kith_schema *schema, kith_schema *copy)
{
    copy->is_group_inferred = schema->is_group_inferred;
    copy->accepts_rounding = schema->accepts_rounding;
    copy->class_matching = schema->class_matching;
    if (schema->matchings)
        memcpy(copy->matchings, schema->matchings, schema->n_features * sizeof *copy->matchings);
    if (schema->sentinels && kith_schema_reserve_sentinels(copy))
        memcpy(copy->sentinels, schema->sentinels,
               kith_table_describe(schema->head)->n_columns * sizeof *copy->sentinels);
}

kith_status kith_schema_copy(const kith_schema *schema, size_t n_features, const char *source,
                             kith_schema **copy, kith_error *error)
{
    *copy = NULL;
    const size_t n_old = kith_table_describe(schema->head)->n_columns;
    const size_t n_columns = n_old + kith_max(n_features, schema->n_features) - schema->n_features;
    KITH_SCOPED(kith_table_release) kith_table *head = NULL;
    KITH_TRY(kith_table_head(schema->head, NULL, n_columns, source, &head, error));
    KITH_SCOPED_BLOCK kith_role *roles = kith_allocate(n_columns, sizeof *roles);
    if (!roles)
        return fail_memory(source, error);
    for (size_t c = 0; c < n_columns; c++)
        roles[c] = c < n_old ? schema->roles[c] : KITH_ROLE_NUMBER;
    KITH_TRY(kith_schema_create(head, roles, schema->task, schema->coordinates,
                                kith_schema_is_longitude_first(schema), copy, error));
    for (size_t i = 0; i < schema->n_features; i++)
        for (size_t level = 0; level < kith_schema_count_levels(schema, i); level++)
            if (!kith_levels_add_from(&(*copy)->levels[i], &schema->levels[i], level))
                return fail_memory(source, error);
    copy_rules(schema, *copy);
    (*copy)->structure = schema->structure;
    (*copy)->label_name = kith_arena_text(&(*copy)->memory, schema->label_name);
    return (*copy)->memory.failed ? fail_memory(source, error) : KITH_OK;
}

size_t kith_schema_find_feature(const kith_schema *schema, size_t column)
{
    for (size_t i = 0; i < schema->n_features; i++)
        if (schema->features[i] == column)
            return i;
    return KITH_NO_COLUMN;
}

size_t kith_schema_count_levels(const kith_schema *schema, size_t feature)
{
    bool is_category = kith_schema_is_category(schema, feature);
    return is_category ? kith_levels_count(&schema->levels[feature]) : 0;
}

const char *kith_schema_level_name(const kith_schema *schema, size_t feature, size_t level)
{
    bool exists = level < kith_schema_count_levels(schema, feature);
    return exists ? schema->levels[feature].names[level] : "";
}

bool kith_schema_is_of_measurements(const kith_schema *schema)
{
    for (size_t i = 0; i < schema->n_features; i++)
        if (!kith_column_at(schema->head, schema->features[i])->is_measurement)
            return false;
    return true;
}

bool kith_schema_has_dates(const kith_schema *schema)
{
    for (size_t i = 0; i < schema->n_features; i++) {
        const size_t column = schema->features[i];
        const kith_column *about = kith_column_at(schema->head, column);
        if (!kith_schema_is_category(schema, i) &&
            (about->date_format || kith_column_is_date(about) ||
             column + 1 == schema->structure.time_column))
            return true;
    }
    return false;
}

bool kith_schema_is_id_category(const kith_schema *schema, size_t feature)
{
    return kith_schema_count_levels(schema, feature) > KITH_FEW_IDS &&
           kith_name_is_id(kith_column_at(schema->head, schema->features[feature])->name);
}

bool kith_schema_is_of_texts(const kith_schema *schema)
{
    for (size_t i = 0; schema && i < schema->n_features; i++)
        if (!kith_schema_is_text(schema, i))
            return false;
    return schema;
}
