/* The migration from version 1, whose layout docs/model-file.md gives.
 *
 * That has one table with all columns, a letter for the role of each, and a weight and a mean for
 * each feature. In a model of points those describe the points. A second table, of zeros and of
 * each category's levels, then has the original columns, with roles and a scaling of its own. */
#include "model/file/fields.h"
#include "table/serialize.h"
#include "transform/axes.h"

enum { SETS, ROLE, SCAL, NUMS, ROWS, LABL, RECL, SHRK, PROJ, ORIG, N_SECTIONS };

static const char *const tags[N_SECTIONS] = {"SETS", "ROLE", "SCAL", "NUMS", "ROWS",
                                             "LABL", "RECL", "SHRK", "PROJ", "ORIG"};

typedef struct {
    const char *source;
    kith_reader sections[N_SECTIONS];
    kith_table *rows, *original;
    kith_schema *of_rows, *of_original;
    kith_model *model;
} migration;

static kith_status read_table(migration *self, size_t section, kith_table **table,
                              kith_error *error)
{
    kith_reader *reader = &self->sections[section];
    if (reader->at)
        KITH_TRY(kith_table_deserialize(reader, self->source, table, error));
    return *table && kith_table_describe(*table)->n_rows == 0 ? kith_fail_parts(self->source, error)
                                                              : KITH_OK;
}

static kith_status read_roles(migration *self, kith_reader *reader, const kith_table *table,
                              kith_task task, kith_schema **schema, kith_error *error)
{
    enum { NO_COORDINATES, LATITUDE_FIRST, LONGITUDE_FIRST };
    static const char letters[] = "-nclig"; /* in the order of kith_role */
    uint64_t coordinates = kith_read_unsigned(reader, 1);
    size_t n_columns = kith_read_count(reader, 1);
    KITH_SCOPED_BLOCK kith_role *roles = kith_allocate(n_columns, sizeof *roles);
    if (!roles)
        return kith_fail_memory(error, "to read %s", self->source);
    for (size_t c = 0; c < n_columns; c++) {
        const char *letter =
            memchr(letters, (int)kith_read_unsigned(reader, 1), sizeof letters - 1);
        reader->failed |= !letter;
        roles[c] = letter ? (kith_role)(letter - letters) : KITH_ROLE_LEFT_OUT;
    }
    if (!table || reader->failed || coordinates > LONGITUDE_FIRST ||
        n_columns != kith_table_describe(table)->n_columns)
        return kith_fail_parts(self->source, error);
    KITH_TRY(kith_schema_create(table, roles, task, coordinates != NO_COORDINATES,
                                coordinates == LONGITUDE_FIRST, schema, error));
    (*schema)->accepts_rounding = true;
    return KITH_OK;
}

static kith_per_column *append(kith_transforms *list, const kith_transform_class *kind,
                               size_t n_values)
{
    kith_per_column *transform = kith_per_column_create(kind, n_values);
    if (transform)
        list->items[list->n_items++] = &transform->base;
    return transform;
}

/* These two return false only for want of memory. */
static bool read_scaling(kith_reader *reader, size_t n_features, kith_transforms *list)
{
    kith_per_column *means = append(list, &kith_impute, n_features);
    kith_per_column *weights = means ? append(list, &kith_rescale, n_features) : NULL;
    reader->failed |= kith_read_unsigned(reader, 8) != n_features;
    for (size_t i = 0; weights && i < n_features; i++) {
        weights->values[i] = kith_read_finite(reader);
        means->values[i] = kith_read_finite(reader);
        reader->failed |= weights->values[i] < 0;
    }
    return weights;
}

static bool read_ranges(kith_reader *reader, size_t n_features, kith_transforms *list)
{
    kith_per_column *ends = append(list, &kith_range, KITH_RANGE_VALUES * n_features);
    for (size_t end = 0; ends && end < KITH_RANGE_VALUES; end++)
        for (size_t i = 0; i < n_features; i++)
            ends->values[KITH_RANGE_VALUES * i + end] = kith_read_finite(reader);
    return ends;
}

/* Unscaled features were stored with weights of 1. */
static void drop_scale_if(bool is_unscaled, kith_transforms *list)
{
    if (is_unscaled)
        kith_transform_release(list->items[--list->n_items]);
}

static bool are_all_ones(const kith_transform *weights, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (kith_per_column_get(weights, i) != 1)
            return false;
    return true;
}

static kith_status split_rows(migration *self, kith_error *error)
{
    const kith_schema *schema = self->of_rows;
    const size_t *columns[] = {schema->features, &schema->label_column, &schema->id_column,
                               &schema->group_column};
    for (size_t i = 0; i <= KITH_STORED_GROUPS; i++) {
        kith_selection selection = {
            .columns = columns[i], .n_columns = i == KITH_STORED_FEATURES ? schema->n_features : 1};
        if (*columns[i] != KITH_NO_COLUMN && !self->model->tables[i])
            KITH_TRY(kith_table_join(&(kith_table_part){self->rows, selection}, 1, self->source,
                                     &self->model->tables[i], error));
    }
    return KITH_OK;
}

static kith_status read_points(migration *self, kith_error *error)
{
    kith_model *model = self->model;
    kith_reader *reader = &self->sections[PROJ];
    KITH_TRY(read_table(self, ORIG, &self->original, error));
    KITH_TRY(read_roles(self, reader, self->original, KITH_TASK_AUTO, &self->of_original, error));
    /* The levels are learned from the table of the original columns. */
    kith_schema *schema = self->of_original;
    KITH_SCOPED_ROWS rows = {
        .columns = {self->source, self->original, schema->n_features, schema->features}};
    KITH_TRY(kith_schema_fit(schema, NULL, &rows, error));
    KITH_TRY(kith_schema_copy(schema, 0, self->source, &model->schema, error));
    model->schema->task = self->of_rows->task;

    size_t n_features = model->schema->n_features;
    if (!read_scaling(reader, n_features, &model->frozen))
        return kith_fail_memory(error, "to read %s", self->source);
    drop_scale_if(are_all_ones(kith_transforms_find(&model->frozen, &kith_rescale), n_features),
                  &model->frozen);
    kith_features features =
        kith_transforms_describe(&model->frozen, kith_model_original_features(model));
    kith_transform *projection = NULL;
    if (read_ranges(reader, n_features, &model->frozen))
        projection = kith_projection_load(reader, &features,
                                          model->shrinkage.projection != KITH_PROJECT_NONE);
    if (projection)
        model->frozen.items[model->frozen.n_items++] = projection;
    return projection || reader->failed ? KITH_OK
                                        : kith_fail_memory(error, "to read %s", self->source);
}

static kith_status migrate(migration *self, kith_error *error)
{
    kith_model *model = self->model;
    kith_reader *sections = self->sections;
    kith_file_reading file = {.source = self->source};
    kith_task task = kith_read_task(&file, &sections[SETS]);
    kith_read_parameters(&file, &sections[SETS], model);
    model->asked.is_plain_vote = model->applied.is_plain_vote = true;
    if (sections[RECL].at)
        kith_read_recalls(&sections[RECL], model);
    kith_read_shrinkage(&file, &sections[SHRK], &model->shrinkage);

    KITH_TRY(kith_check_names(&file, error));
    KITH_TRY(read_table(self, ROWS, &self->rows, error));
    KITH_TRY(read_table(self, LABL, &model->tables[KITH_STORED_LABELS], error));
    KITH_TRY(read_roles(self, &sections[ROLE], self->rows, task, &self->of_rows, error));
    KITH_TRY(split_rows(self, error));
    if (!read_scaling(&sections[SCAL], self->of_rows->n_features, &model->transforms) ||
        !kith_read_numbers(&sections[NUMS], model))
        return kith_fail_memory(error, "to read %s", self->source);
    drop_scale_if(model->applied.scale == KITH_SCALE_NONE, &model->transforms);

    const kith_shrinkage *shrinkage = &model->shrinkage;
    if (shrinkage->is_shrunken &&
        (shrinkage->projection != KITH_PROJECT_NONE || shrinkage->pruning == KITH_PRUNE_CENTRES))
        return read_points(self, error);
    model->schema = kith_schema_retain(self->of_rows);
    return KITH_OK;
}

kith_status kith_read_version_1(const kith_container *file, kith_model *model, kith_error *error)
{
    const kith_section_list list = {tags, N_SECTIONS, 0};
    const char *source = file->source;
    migration self = {source, .model = model};
    KITH_TRY(kith_container_split(file, list, self.sections, error));
    kith_status status = migrate(&self, error);
    kith_table_free(self.rows);
    kith_table_free(self.original);
    kith_schema_free(self.of_rows);
    kith_schema_free(self.of_original);
    return status ? status : kith_container_check(list, self.sections, source, error);
}
