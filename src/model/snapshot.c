/* From a model to a snapshot and back. */
#include "model/snapshot.h"

#include "base/memory.h"
#include "schema/column_stats.h"
#include "tasks/shrink/intake.h"
#include "table/place.h"

/* A snapshot's dataset, which alone has row numbers, knows its way back. */
typedef struct {
    kith_dataset dataset;
    const kith_snapshot *owner;
} owned_dataset;

const kith_snapshot *kith_dataset_snapshot(const kith_dataset *dataset)
{
    return dataset->row_numbers ? ((const owned_dataset *)dataset)->owner : NULL;
}

static size_t count_columns(const kith_table *table)
{
    return kith_table_describe(table)->n_columns;
}

static kith_status allocate(size_t n_rows, size_t n_columns, kith_snapshot **out, kith_error *error)
{
    kith_snapshot *made = *out = calloc(1, sizeof *made);
    if (made) {
        made->roles = kith_allocate(n_columns, sizeof *made->roles);
        made->row_numbers = kith_allocate(n_rows, sizeof *made->row_numbers);
    }
    return made && made->roles && made->row_numbers
               ? KITH_OK
               : kith_fail(error, KITH_ERR_MEMORY, "no memory for a model of %zu rows", n_rows);
}

kith_status kith_snapshot_start(const kith_snapshot *pattern, size_t n_rows, size_t n_columns,
                                kith_snapshot **out, kith_error *error)
{
    kith_status status = allocate(n_rows, n_columns, out, error);
    if (status)
        return status;
    kith_snapshot *made = *out;
    made->asked = pattern->asked;
    made->applied = pattern->applied;
    made->task = pattern->task;
    made->coordinates = pattern->coordinates;
    made->next_number = pattern->next_number;
    made->shrinkage = pattern->shrinkage;
    made->intake = kith_intake_share(pattern->intake);
    size_t n_old = count_columns(pattern->table);
    for (size_t c = 0; c < n_columns; c++)
        made->roles[c] = c < n_old ? pattern->roles[c] : KITH_ROLE_NUMBER;
    size_t n_features = pattern->scaling.n_features + n_columns - n_old;
    if (!kith_scaling_copy(&pattern->scaling, made->applied.scale, n_features, &made->scaling))
        return kith_dataset_no_memory(pattern->dataset, error);
    return KITH_OK;
}

/* False if the roles contradict each other or the scaling. */
static bool give_roles(const kith_snapshot *snapshot, kith_dataset *dataset)
{
    size_t *const single[KITH_N_ROLES] = {[KITH_ROLE_LABEL] = &dataset->label_column,
                                          [KITH_ROLE_ID] = &dataset->id_column,
                                          [KITH_ROLE_GROUP] = &dataset->group_column};
    kith_feature *features = dataset->features;
    for (size_t c = 0; c < count_columns(snapshot->table); c++) {
        kith_role role = snapshot->roles[c];
        if (single[role] && *single[role] != KITH_NO_COLUMN)
            return false;
        if (single[role])
            *single[role] = c;
        else if (role != KITH_ROLE_LEFT_OUT)
            features[dataset->n_features++] =
                (kith_feature){.column = c, .is_category = role == KITH_ROLE_CATEGORY};
    }
    if (dataset->coordinates &&
        (dataset->n_features != 2 || features[0].is_category || features[1].is_category))
        return false;
    if (snapshot->coordinates == KITH_LONGITUDE_FIRST) {
        kith_feature longitude = features[0];
        features[0] = features[1];
        features[1] = longitude;
    }
    bool has_labels = snapshot->labels || dataset->label_column != KITH_NO_COLUMN;
    return dataset->n_features > 0 && dataset->n_features == snapshot->scaling.n_features &&
           (dataset->for_search ? !snapshot->labels : has_labels);
}

static bool fits_intake(const kith_snapshot *snapshot, const kith_dataset *dataset)
{
    const kith_dataset *original = snapshot->intake->original->dataset;
    for (size_t i = 0; i < dataset->n_features; i++)
        if (dataset->features[i].is_category || dataset->features[i].column != i)
            return false;
    return dataset->n_features == kith_projector_describe(snapshot->intake->projector).n_dims &&
           (dataset->label_column == KITH_NO_COLUMN) ==
               (original->label_column == KITH_NO_COLUMN) &&
           !dataset->coordinates && !kith_table_describe(snapshot->table)->is_sparse;
}

static kith_status fill_dataset(kith_snapshot *snapshot, kith_dataset *dataset, kith_error *error)
{
    dataset->task = snapshot->task;
    dataset->for_search = snapshot->task == KITH_TASK_AUTO;
    dataset->coordinates = snapshot->coordinates != KITH_NO_COORDINATES;
    dataset->row_numbers = snapshot->row_numbers;
    dataset->next_number = snapshot->next_number;
    dataset->features = kith_allocate(count_columns(snapshot->table), sizeof *dataset->features);
    if (!dataset->features)
        return kith_dataset_no_memory(dataset, error);
    bool is_sound =
        give_roles(snapshot, dataset) && (!snapshot->intake || fits_intake(snapshot, dataset));
    kith_status status = KITH_OK;
    if (is_sound && !dataset->for_search)
        status = kith_dataset_read_targets(dataset, snapshot->labels, error);
    if (!status && (!is_sound || dataset->rows || snapshot->applied.k > dataset->n_rows))
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its parts do not fit together",
                         kith_dataset_source(dataset));
    return status;
}

static kith_status make_dataset(kith_snapshot *snapshot, kith_error *error)
{
    kith_status status = kith_dataset_start(snapshot->table, &snapshot->dataset, error);
    if (status)
        return status;
    owned_dataset *owned = realloc(snapshot->dataset, sizeof *owned);
    if (!owned)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for a model");
    owned->owner = snapshot;
    snapshot->dataset = &owned->dataset;
    status = fill_dataset(snapshot, snapshot->dataset, error);
    status = kith_dataset_finish(status, &snapshot->dataset, error);
    if (!status && snapshot->intake)
        snapshot->dataset->training = snapshot->intake->original->dataset;
    return status;
}

kith_status kith_snapshot_finish(kith_status status, kith_snapshot **out, kith_error *error)
{
    if (!status)
        status = make_dataset(*out, error);
    if (status) {
        kith_snapshot_free(*out);
        *out = NULL;
    }
    return status;
}

kith_status kith_ids_collect(const kith_dataset *dataset, kith_vocabulary *ids, kith_error *error)
{
    const kith_table *table = dataset->table;
    size_t column = dataset->id_column, n_before = ids->n_words;
    for (size_t i = 0; i < dataset->n_rows; i++) {
        size_t row = kith_dataset_table_row(dataset, i);
        if (kith_cell_is_missing(table, row, column))
            return kith_fail(error, KITH_ERR_DATA, "%s: a model's rows need ids, and this has none",
                             kith_place(table, row, column).text);
        char buffer[KITH_CELL_BYTES];
        const char *id = kith_table_text(table, row, column, buffer);
        int32_t code = kith_vocabulary_add(ids, id, "");
        if (code < 0)
            return kith_dataset_no_memory(dataset, error);
        if ((size_t)code < n_before)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: duplicate id: the model already has a row %s; remove that first",
                             kith_place(table, row, column).text, kith_quote(id).text);
        if ((size_t)code < n_before + i)
            return kith_fail(
                error, KITH_ERR_DATA,
                "%s: duplicate id: an earlier row is %s too, and a model's ids must differ",
                kith_place(table, row, column).text, kith_quote(id).text);
    }
    return KITH_OK;
}

kith_status kith_ids_check(const kith_dataset *dataset, kith_error *error)
{
    kith_vocabulary ids = {0};
    kith_status status =
        dataset->id_column == KITH_NO_COLUMN ? KITH_OK : kith_ids_collect(dataset, &ids, error);
    kith_vocabulary_free(&ids);
    return status;
}

/* Columns that were left out keep their names and places, so that other files still match by
 * position. Their values, which may be private, stay behind. */
kith_status kith_snapshot_copy_rows(const kith_dataset *dataset, kith_selection rows,
                                    const char *name, kith_snapshot *snapshot, kith_error *error)
{
    size_t n_columns = count_columns(dataset->table);
    size_t *columns = kith_allocate(n_columns, sizeof *columns);
    if (!columns)
        return kith_dataset_no_memory(dataset, error);
    for (size_t c = 0; c < n_columns; c++)
        columns[c] = snapshot->roles[c] == KITH_ROLE_LEFT_OUT ? KITH_ABSENT : c;
    const kith_table_part parts[] = {
        {dataset->table, {.rows = columns, .n_rows = 0}}, /* the names alone */
        {dataset->table, {rows.rows, columns, rows.n_rows, n_columns}},
    };
    kith_status status = kith_table_join(parts, 2, name, &snapshot->table, error);
    free(columns);
    return status;
}

/* Without what belongs to the run that made the model. */
static kith_model_options lasting(kith_model_options options)
{
    options.run = (kith_run){0};
    options.n_features = options.memory_bytes = 0;
    return options;
}

kith_status kith_snapshot_begin(const kith_model *model, kith_selection rows, const char *name,
                                kith_snapshot **out, kith_error *error)
{
    const kith_dataset *dataset = model->training.dataset;
    kith_status status = allocate(rows.n_rows, count_columns(dataset->table), out, error);
    if (status)
        return status;
    kith_snapshot *snapshot = *out;
    snapshot->asked = lasting(model->asked);
    snapshot->applied = lasting(model->options);
    snapshot->task = dataset->task;
    if (dataset->coordinates)
        snapshot->coordinates = dataset->features[0].column < dataset->features[1].column
                                    ? KITH_LATITUDE_FIRST
                                    : KITH_LONGITUDE_FIRST;
    kith_dataset_roles(dataset, snapshot->roles);
    for (size_t i = 0; i < rows.n_rows; i++)
        snapshot->row_numbers[i] = kith_dataset_row_number(dataset, rows.rows ? rows.rows[i] : i);
    snapshot->next_number = kith_table_describe(dataset->table)->n_rows + 1;

    const kith_snapshot *earlier = kith_dataset_snapshot(dataset);
    if (earlier) {
        snapshot->next_number = earlier->next_number;
        snapshot->shrinkage = earlier->shrinkage;
        snapshot->intake = kith_intake_share(earlier->intake);
    }
    if (!kith_scaling_copy(&model->scaling, model->options.scale, dataset->n_features,
                           &snapshot->scaling))
        return kith_dataset_no_memory(dataset, error);
    kith_table_part labels = {dataset->label_table, rows};
    return labels.table ? kith_table_join(&labels, 1, name, &snapshot->labels, error) : KITH_OK;
}

kith_status kith_snapshot_create(const kith_model *model, const char *name,
                                 kith_snapshot **snapshot, kith_error *error)
{
    *snapshot = NULL;
    const kith_dataset *dataset = model->training.dataset;
    kith_selection rows = {.rows = dataset->rows, .n_rows = dataset->n_rows};
    kith_status status = kith_ids_check(dataset, error);
    if (!status)
        status = kith_snapshot_begin(model, rows, name, snapshot, error);
    if (!status)
        status = kith_snapshot_copy_rows(dataset, rows, name, *snapshot, error);
    return kith_snapshot_finish(status, snapshot, error);
}

void kith_snapshot_free(kith_snapshot *snapshot)
{
    if (!snapshot)
        return;
    kith_dataset_free(snapshot->dataset);
    kith_table_free(snapshot->table);
    kith_table_free(snapshot->labels);
    kith_scaling_free(&snapshot->scaling);
    kith_intake_release(snapshot->intake);
    free(snapshot->roles);
    free(snapshot->row_numbers);
    free(snapshot);
}

kith_snapshot_info kith_snapshot_describe(const kith_snapshot *snapshot)
{
    return (kith_snapshot_info){KITH_FILE_VERSION, snapshot->dataset, snapshot->asked,
                                snapshot->applied, snapshot->scaling.weights};
}

kith_status kith_model_restore(const kith_snapshot *snapshot, const kith_model_options *options,
                               kith_model **model, kith_error *error)
{
    *model = NULL;
    const kith_model_options *applied = &snapshot->applied;
    options = options ? options : applied;
    if (options->choose || options->metric != applied->metric || options->scale != applied->scale)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%s must be fitted afresh for a new choice, metric or scale",
                         kith_dataset_source(snapshot->dataset));
    kith_subset all = kith_subset_all(snapshot->dataset);
    kith_status status = kith_model_fit(&all, options, &snapshot->scaling, model, error);
    if (!status && options == applied)
        (*model)->asked = snapshot->asked;
    return status;
}
