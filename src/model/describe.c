/* A model's columns and rows, as its user knows them. */
#include <math.h>
#include <stdio.h>

#include "model/model.h"
#include "model/parameters.h"
#include "table/matrix/narrow.h"
#include "table/place.h"
#include "transform/axes.h"

/* NULL unless the rows are points. */
static const kith_projection *projection_of(const kith_model *model)
{
    return (const kith_projection *)kith_transforms_find(&model->frozen, &kith_project);
}

enum { N_OTHERS = 4 };

/* The label, the id, the group and the time that the model has, in that order. */
static size_t list_others(const kith_model *model, kith_column_info others[N_OTHERS])
{
    const kith_column_map *map = &model->rows.columns;
    bool had_label_column = model->schema->label_column != KITH_NO_COLUMN;
    const kith_column_info all[] = {
        {NULL, KITH_ROLE_LABEL, NAN, had_label_column ? map->label.table : NULL, map->label.column},
        {NULL, KITH_ROLE_ID, NAN, map->id.table, map->id.column},
        {NULL, KITH_ROLE_GROUP, NAN, map->group.table, map->group.column},
        {NULL, KITH_ROLE_TIME, NAN, map->time.table, map->time.column}};
    size_t n = 0;
    for (size_t i = 0; i < N_OTHERS; i++)
        if (all[i].table)
            others[n++] = all[i];
    return n;
}

kith_model_info kith_model_describe(const kith_model *model)
{
    const kith_rows *rows = &model->rows;
    const kith_projection *projection = projection_of(model);
    kith_column_info others[N_OTHERS];
    kith_model_info info = {.source = kith_rows_source(rows),
                            .like = model->schema->head,
                            .roles = model->schema->roles,
                            .n_rows = kith_model_count_rows(model),
                            .has_deferred = kith_changes_exist(&model->changes),
                            .row_bound = kith_model_row_bound(model),
                            .n_features = rows->matrix.n_columns,
                            .n_columns = projection
                                             ? projection->n_dims + list_others(model, others)
                                             : kith_table_describe(model->schema->head)->n_columns,
                            .has_ids = rows->columns.id.table,
                            .has_groups = rows->columns.group.table,
                            .plain_folds = model->schema->structure.plain_folds,
                            .time_column = model->schema->structure.time_column - 1,
                            .task = model->schema->task,
                            .n_classes = rows->targets.n_classes,
                            .class_names = rows->targets.class_names,
                            .shrinkage = model->shrinkage,
                            .version = model->version};
    if (model->is_fitted) {
        info.is_fitted = true;
        info.is_tuned = kith_parameters_open(&model->asked);
        info.asked = model->asked;
        info.applied = model->applied;
        info.choice = model->choice;
        info.kept_transforms = model->kept_transforms;
    }
    if (model->index)
        info.index = kith_index_describe(model->index);
    return info;
}

/* "pc1" and so on; or, if the axes were kept, "age", "port=Cherbourg" and so on. NULL if the
 * columns have no names. */
static const char *name_dimension(const kith_model *model, const kith_projection *projection,
                                  size_t dimension, char buffer[KITH_NAME_BYTES])
{
    const kith_schema *schema = model->schema;
    const kith_table_info *head = kith_table_describe(schema->head);
    if (!head->has_header)
        return NULL;
    if (projection->basis) {
        (void)snprintf(buffer, KITH_NAME_BYTES, "%s%zu", isnan(projection->variance) ? "rp" : "pc",
                       dimension + 1);
        return buffer;
    }
    size_t feature = 0, level = dimension;
    for (; level >= kith_max(projection->n_levels[feature], 1); feature++)
        level -= kith_max(projection->n_levels[feature], 1);
    const char *name = head->columns[schema->features[feature]].name;
    if (level >= kith_schema_count_levels(schema, feature))
        return name;
    int length = snprintf(buffer, KITH_NAME_BYTES, "%s=%s", name,
                          kith_schema_level_name(schema, feature, level));
    /* Rather no level than half a character of it. */
    return length < KITH_NAME_BYTES ? buffer : name;
}

size_t kith_model_feature_column(const kith_model *model, size_t feature)
{
    const kith_schema *schema = model->schema;
    if (!schema || model->shrinkage.holds_points)
        return feature;
    if (feature < schema->n_features)
        return schema->features[feature];
    return kith_table_describe(schema->head)->n_columns + feature - schema->n_features;
}

const char *kith_model_feature_name(const kith_model *model, size_t feature,
                                    char buffer[KITH_NAME_BYTES])
{
    const kith_table_info *head = model->schema ? kith_table_describe(model->schema->head) : NULL;
    const kith_projection *projection = projection_of(model);
    size_t column = kith_model_feature_column(model, feature);
    const char *name = projection ? name_dimension(model, projection, feature, buffer)
                       : head && column < head->n_columns ? head->columns[column].name
                                                          : NULL;
    if (name && *name)
        return name;
    /* A sparse file numbers its features itself, after the label. */
    if (head && !projection && head->is_sparse && head->label_column == 0)
        (void)snprintf(buffer, KITH_NAME_BYTES, "index %zu",
                       kith_source_column(head, column) - head->is_zero_based);
    else
        (void)snprintf(buffer, KITH_NAME_BYTES, "column %zu", column + 1);
    return buffer;
}

static kith_column_info describe_feature(const kith_model *model, const char *name, size_t feature)
{
    const kith_rows *rows = &model->rows;
    const kith_transform *scale = kith_transforms_find(&model->transforms, &kith_rescale);
    return (kith_column_info){
        .name = name,
        .role =
            rows->is_category ? kith_schema_feature_role(model->schema, feature) : KITH_ROLE_NUMBER,
        .weight = !model->is_fitted || kith_model_learned(model) ||
                          model->applied.scale == KITH_SCALE_WHITEN
                      ? NAN
                  : scale ? kith_per_column_get(scale, feature)
                          : 1,
        .table = model->tables[KITH_STORED_FEATURES],
        .column = rows->columns.table ? rows->columns.features[feature] : feature};
}

/* Features are in the order of their columns, unless they are two coordinates. */
static size_t feature_of(const kith_schema *schema, size_t column)
{
    size_t low = 0;
    for (size_t end = schema->n_features; schema->features[low] != column;) {
        size_t middle = low + (end - low) / 2;
        if (schema->features[middle] <= column || end - low == 2)
            low = middle;
        else
            end = middle;
    }
    return low;
}

kith_column_info kith_model_column(const kith_model *model, size_t column,
                                   char buffer[KITH_NAME_BYTES])
{
    const kith_schema *schema = model->schema;
    const kith_projection *projection = projection_of(model);
    if (projection && column < projection->n_dims)
        return describe_feature(model, name_dimension(model, projection, column, buffer), column);

    kith_column_info others[N_OTHERS];
    size_t n_others = list_others(model, others);
    if (projection) {
        kith_column_info other = others[column - projection->n_dims];
        other.name = kith_table_describe(other.table)->columns[other.column].name;
        return other;
    }
    const char *name = kith_table_describe(schema->head)->columns[column].name;
    kith_role role = schema->roles[column];
    if (kith_role_is_feature(role))
        return describe_feature(model, name, feature_of(schema, column));
    for (size_t i = 0; i < n_others; i++)
        if (others[i].role == role)
            return (kith_column_info){name, role, NAN, others[i].table, others[i].column};
    return (kith_column_info){name, role, NAN, NULL, 0};
}

kith_named_row kith_model_row(const kith_model *model, size_t row, char buffer[2 * KITH_CELL_BYTES])
{
    size_t place = row;
    const kith_rows *rows = kith_model_locate(model, &place);
    kith_named_row name = kith_rows_name(rows, place, buffer);
    name.row = row;
    return name;
}

static kith_column_ref find_cells(const kith_schema *schema, const kith_column_map *map,
                                  size_t column)
{
    const kith_role role = schema->roles[column];
    const kith_column_ref others[KITH_N_ROLES] = {[KITH_ROLE_LABEL] = map->label,
                                                  [KITH_ROLE_ID] = map->id,
                                                  [KITH_ROLE_GROUP] = map->group,
                                                  [KITH_ROLE_TIME] = map->time};
    if (!map->table || others[role].table)
        return others[role];
    if (kith_role_is_feature(role))
        return (kith_column_ref){map->table, map->features[feature_of(schema, column)]};
    /* A table of stored features is narrower than the training table. */
    const bool is_training = !map->partners && kith_table_describe(map->table)->n_columns ==
                                                   kith_table_describe(schema->head)->n_columns;
    return kith_column_of(map->table, is_training ? column : KITH_NO_COLUMN);
}

kith_status kith_model_cells(const kith_model *model, size_t column, kith_setting setting,
                             kith_column_ref *cells, kith_error *error)
{
    *cells = find_cells(model->schema, &model->rows.columns, column);
    if (cells->table)
        return KITH_OK;
    return kith_fail_because(
        error, KITH_ERR_DATA, KITH_CAUSE(.setting = setting),
        "the model of %s does not keep the cells of column %s, which was %s",
        kith_rows_source(&model->rows), kith_column_phrase(model->schema->head, column).text,
        model->shrinkage.holds_points
            ? "shrunk away"
            : "left out; a group or a time is not a feature either, and is kept");
}

kith_status kith_model_find_columns(const kith_model *model, const char *const *list,
                                    size_t *columns, size_t *n_columns, kith_error *error)
{
    KITH_TRY(kith_table_find_columns(model->schema->head, list, columns, n_columns, error));
    for (size_t i = 0; i < *n_columns; i++)
        KITH_TRY(kith_model_cells(model, columns[i], 0, &(kith_column_ref){0}, error));
    return kith_model_check_file(model, NULL, error);
}

const char *kith_model_text(const kith_model *model, size_t row, size_t column,
                            char buffer[KITH_CELL_BYTES])
{
    const kith_rows *rows = kith_model_locate(model, &row);
    const kith_column_ref cells = find_cells(model->schema, &rows->columns, column);
    return cells.table
               ? kith_table_text(cells.table, kith_rows_table_row(rows, row), cells.column, buffer)
               : "";
}

double kith_model_imputed_value(const kith_model *model, size_t feature)
{
    const kith_learned_space *learned = kith_model_learned(model);
    for (size_t i = 0; learned && i < learned->n_numbers; i++)
        if (learned->inputs[i].feature == feature)
            return learned->inputs[i].median;
    const kith_transform *means = kith_transforms_find(&model->transforms, &kith_impute);
    return means ? kith_per_column_get(means, feature) : 0;
}

void kith_model_row_values(const kith_model *model, const kith_rows *rows, size_t row,
                           double *values)
{
    size_t n_values = model->rows.matrix.n_columns;
    kith_matrix_read_row(&rows->matrix, row, n_values, values);

    /* A point that still has one axis for each column can go back to that column's unit. */
    const kith_projection *projection = projection_of(model);
    if (!projection || projection->basis || projection->n_axes != projection->n_columns)
        return;
    for (size_t i = 0; i < n_values; i++)
        values[i] = projection->centre[i] +
                    (projection->gains[i] > 0 ? values[i] / projection->gains[i] : 0);
}
