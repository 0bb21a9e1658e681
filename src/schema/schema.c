#include "schema/schema.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/levels.h"
#include "table/table.h"

#include <string.h>

const char *kith_task_name(kith_task task)
{
    static const char *const names[] = {"auto", "classify", "regress"};
    return (unsigned)task < KITH_N_TASKS ? names[task] : NULL;
}

const char *kith_role_name(kith_role role)
{
    static const char *const names[] = {"left out", "number", "category", "label", "id", "group"};
    return (unsigned)role < KITH_N_ROLES ? names[role] : NULL;
}

kith_schema *kith_schema_retain(kith_schema *schema)
{
    if (schema)
        atomic_fetch_add(&schema->n_users, 1);
    return schema;
}

void kith_schema_release(kith_schema *schema)
{
    if (!schema || atomic_fetch_sub(&schema->n_users, 1) > 1)
        return;
    for (size_t i = 0; schema->levels && i < schema->n_features; i++)
        kith_levels_release(&schema->levels[i]);
    if (schema->classes)
        kith_levels_release(schema->classes);
    kith_table_free(schema->head);
    free(schema->roles);
    free(schema->label_name);
    free(schema->features);
    free(schema->is_category);
    free(schema->levels);
    free(schema->classes);
    free(schema);
}

static kith_status fail_memory(const char *source, kith_error *error)
{
    return kith_fail_memory(error, "for the columns of %s", source);
}

/* Lists the columns by role. False if the roles contradict each other. */
static bool index_roles(kith_schema *schema, size_t n_columns, size_t *n_categories)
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
        else if (role != KITH_ROLE_LEFT_OUT)
            schema->features[schema->n_features++] = c;
        *n_categories += role == KITH_ROLE_CATEGORY;
    }
    return schema->coordinates ? schema->n_features == 2 && *n_categories == 0
                               : schema->n_features > 0;
}

/* False if there is no memory. */
static bool flag_categories(kith_schema *schema)
{
    schema->is_category = kith_allocate(schema->n_features, sizeof *schema->is_category);
    schema->levels = kith_allocate_zeroed(schema->n_features, sizeof *schema->levels);
    for (size_t i = 0; schema->is_category && i < schema->n_features; i++)
        schema->is_category[i] = schema->roles[schema->features[i]] == KITH_ROLE_CATEGORY;
    return schema->is_category && schema->levels;
}

static kith_status take_head(kith_schema *schema, const kith_table *table, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(table);
    if (info->n_rows == 0) {
        schema->head = kith_table_retain(table);
        return KITH_OK;
    }
    bool *is_unused = kith_allocate(info->n_columns, sizeof *is_unused);
    if (!is_unused)
        return fail_memory(info->source, error);
    for (size_t c = 0; c < info->n_columns; c++)
        is_unused[c] = schema->roles[c] == KITH_ROLE_LEFT_OUT;
    kith_status status = kith_table_head(table, is_unused, 0, info->source, &schema->head, error);
    free(is_unused);
    return status;
}

static kith_status fill(kith_schema *schema, const kith_table *table, const kith_role *roles,
                        bool is_longitude_first, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(table);
    schema->roles = kith_allocate(info->n_columns, sizeof *roles);
    schema->features = kith_allocate(info->n_columns, sizeof *schema->features);
    schema->classes = calloc(1, sizeof *schema->classes);
    if (!schema->roles || !schema->features || !schema->classes)
        return fail_memory(info->source, error);
    memcpy(schema->roles, roles, info->n_columns * sizeof *roles);

    size_t n_categories = 0;
    if (!kith_task_name(schema->task) || !index_roles(schema, info->n_columns, &n_categories))
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its parts do not fit together",
                         info->source);
    if (schema->coordinates && is_longitude_first) {
        size_t longitude = schema->features[0];
        schema->features[0] = schema->features[1];
        schema->features[1] = longitude;
    }
    if (n_categories > 0 && !flag_categories(schema))
        return fail_memory(info->source, error);
    return take_head(schema, table, error);
}

kith_status kith_schema_create(const kith_table *table, const kith_role *roles, kith_task task,
                               bool coordinates, bool is_longitude_first, kith_schema **schema,
                               kith_error *error)
{
    *schema = NULL;
    kith_schema *made = calloc(1, sizeof *made);
    if (!made)
        return fail_memory(kith_table_describe(table)->source, error);
    atomic_init(&made->n_users, 1);
    made->task = task;
    made->coordinates = coordinates;
    kith_status status = fill(made, table, roles, is_longitude_first, error);
    if (status)
        kith_schema_release(made);
    else
        *schema = made;
    return status;
}

/* False if there is no memory. */
static bool copy_learned(const kith_schema *schema, kith_schema *copy)
{
    for (size_t i = 0; schema->levels && i < schema->n_features; i++)
        for (size_t level = 0; level < kith_schema_count_levels(schema, i); level++)
            if (!kith_levels_add_from(&copy->levels[i], &schema->levels[i], level))
                return false;
    copy->label_name = schema->label_name ? strdup(schema->label_name) : NULL;
    return copy->label_name || !schema->label_name;
}

/* Columns that the schema lacks are numbers. */
static kith_status copy_with_head(const kith_schema *schema, const kith_table *head,
                                  kith_schema **copy, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(head);
    const size_t n_old = kith_table_describe(schema->head)->n_columns;
    kith_role *roles = kith_allocate(info->n_columns, sizeof *roles);
    if (!roles)
        return fail_memory(info->source, error);
    for (size_t c = 0; c < info->n_columns; c++)
        roles[c] = c < n_old ? schema->roles[c] : KITH_ROLE_NUMBER;
    kith_status status = kith_schema_create(head, roles, schema->task, schema->coordinates,
                                            kith_schema_is_longitude_first(schema), copy, error);
    free(roles);
    if (status || copy_learned(schema, *copy))
        return status;
    kith_schema_release(*copy);
    *copy = NULL;
    return fail_memory(info->source, error);
}

kith_status kith_schema_copy(const kith_schema *schema, size_t n_features, const char *source,
                             kith_schema **copy, kith_error *error)
{
    *copy = NULL;
    size_t n_extra = kith_max(n_features, schema->n_features) - schema->n_features;
    size_t n_columns = kith_table_describe(schema->head)->n_columns + n_extra;
    kith_table *head;
    kith_status status = kith_table_head(schema->head, NULL, n_columns, source, &head, error);
    if (status)
        return status;
    status = copy_with_head(schema, head, copy, error);
    kith_table_free(head);
    return status;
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
