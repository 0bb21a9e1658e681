/* Adding rows to a snapshot. */
#include "base/memory.h"
#include "tasks/shrink/intake.h"
#include "table/place.h"

static kith_status check_has(const kith_dataset *addition, size_t own, size_t stored,
                             const char *role, kith_error *error)
{
    if (stored == KITH_NO_COLUMN || own != KITH_NO_COLUMN)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_DATA, "%s cannot be added without the %s, column %s of %s",
                     kith_dataset_source(addition), role,
                     kith_column_phrase(addition->training->table, stored).text,
                     kith_dataset_source(addition->training));
}

static kith_status check_ids(const kith_dataset *addition, kith_error *error)
{
    const kith_dataset *stored = addition->training;
    kith_status status = check_has(addition, addition->id_column, stored->id_column, "id", error);
    if (status || stored->id_column == KITH_NO_COLUMN)
        return status;
    kith_vocabulary ids = {0};
    status = kith_ids_collect(stored, &ids, error);
    if (!status)
        status = kith_ids_collect(addition, &ids, error);
    kith_vocabulary_free(&ids);
    return status;
}

/* Lists the columns of both tables that make up each of the n_columns of the new one. */
static void line_up(const kith_dataset *addition, size_t n_columns, size_t *old, size_t *new)
{
    const kith_dataset *stored = addition->training;
    size_t n_old = kith_table_describe(stored->table)->n_columns;
    for (size_t c = 0; c < n_columns; c++) {
        old[c] = c < n_old ? c : KITH_ABSENT;
        new[c] = c >= n_old                  ? c
                 : c == stored->label_column ? addition->label_column
                 : c == stored->id_column    ? addition->id_column
                 : c == stored->group_column ? addition->group_column
                                             : KITH_ABSENT;
    }
    for (size_t i = 0; i < kith_min(stored->n_features, addition->n_features); i++)
        new[stored->features[i].column] = addition->features[i].column;
}

static kith_status join_rows(const kith_snapshot *snapshot, const kith_dataset *addition,
                             size_t n_columns, kith_snapshot *larger, kith_error *error)
{
    size_t *old = kith_allocate(2 * n_columns, sizeof *old);
    if (!old)
        return kith_dataset_no_memory(addition, error);
    line_up(addition, n_columns, old, old + n_columns);
    const char *name = kith_dataset_source(snapshot->dataset);
    kith_table_part parts[] = {
        {snapshot->table, {.columns = old, .n_columns = n_columns}},
        {addition->table, {addition->rows, old + n_columns, addition->n_rows, n_columns}},
    };
    kith_status status = KITH_OK;
    kith_table *points = NULL;
    if (snapshot->intake) {
        parts[1].selection.columns += addition->matrix.n_columns;
        parts[1].selection.n_columns -= addition->matrix.n_columns;
        status = kith_intake_tabulate(snapshot->intake, &addition->matrix, parts[1], name, &points,
                                      error);
        parts[1] = (kith_table_part){.table = points};
    }
    if (!status)
        status = kith_table_join(parts, 2, name, &larger->table, error);
    kith_table_free(points);
    free(old);
    const kith_table_part labels[] = {
        {.table = snapshot->labels},
        {addition->label_table, {.rows = addition->rows, .n_rows = addition->n_rows}},
    };
    if (!status && snapshot->labels)
        status = kith_table_join(labels, 2, name, &larger->labels, error);
    return status;
}

/* Rows that the index would refuse must not get into the file, where they would break it. */
static kith_status try_out(const kith_snapshot *larger, kith_error *error)
{
    kith_model_options options = larger->applied;
    options.algorithm = KITH_BRUTE;
    kith_model *model;
    kith_status status = kith_model_restore(larger, &options, &model, error);
    kith_model_free(model);
    return status;
}

static kith_status extend(const kith_snapshot *snapshot, const kith_dataset *addition,
                          kith_snapshot **larger, kith_error *error)
{
    const kith_dataset *stored = snapshot->dataset;
    size_t n_columns = kith_table_describe(snapshot->table)->n_columns +
                       addition->matrix.n_columns - stored->n_features;
    size_t n_rows = stored->n_rows + addition->n_rows;
    kith_status status = kith_snapshot_start(snapshot, n_rows, n_columns, larger, error);
    for (size_t row = 0; !status && row < n_rows; row++)
        (*larger)->row_numbers[row] =
            row < stored->n_rows ? snapshot->row_numbers[row] : (*larger)->next_number++;
    if (!status)
        status = join_rows(snapshot, addition, n_columns, *larger, error);
    return kith_snapshot_finish(status, larger, error);
}

kith_status kith_snapshot_add(const kith_snapshot *snapshot, const kith_table *table,
                              const kith_table *labels, kith_snapshot **larger, kith_notes *notes,
                              kith_error *error)
{
    *larger = NULL;
    *notes = (kith_notes){0};
    const kith_dataset *stored = snapshot->dataset;
    if (labels && !snapshot->labels)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "--labels does not apply, as %s was not fitted with a file of labels",
                         kith_dataset_source(stored));
    kith_dataset *addition;
    kith_status status = kith_dataset_admit_addition(stored, table, labels, &addition, error);
    if (!status)
        status = check_ids(addition, error);
    if (!status)
        status = check_has(addition, addition->group_column, stored->group_column, "group", error);
    if (!status)
        status = extend(snapshot, addition, larger, error);
    if (!status)
        status = try_out(*larger, error);
    if (status) {
        kith_snapshot_free(*larger);
        *larger = NULL;
    } else {
        *notes = addition->notebook.notes;
        addition->notebook = (kith_notebook){0};
    }
    kith_dataset_free(addition);
    return status;
}
