#include "tasks/shrink/intake.h"

#include "transform/projection.h"
#include "transform/column_stats.h"
#include "table/place.h"

kith_intake *kith_intake_allocate(void)
{
    kith_intake *intake = calloc(1, sizeof *intake);
    if (intake)
        atomic_init(&intake->n_users, 1);
    return intake;
}

kith_intake *kith_intake_share(kith_intake *intake)
{
    if (intake)
        atomic_fetch_add(&intake->n_users, 1);
    return intake;
}

void kith_intake_release(kith_intake *intake)
{
    if (!intake || atomic_fetch_sub(&intake->n_users, 1) > 1)
        return;
    kith_snapshot_free(intake->original);
    kith_projector_free(intake->projector);
    free(intake->ranges);
    free(intake);
}

kith_intake *kith_dataset_intake(const kith_dataset *dataset)
{
    const kith_snapshot *snapshot = kith_dataset_snapshot(dataset);
    return snapshot ? snapshot->intake : NULL;
}

static bool find_ranges(const kith_model *base, size_t n_features, double *ranges)
{
    kith_summary *summaries = kith_allocate(base->rows.n_columns, sizeof *summaries);
    kith_columns columns;
    kith_job job;
    kith_job_start(&job, &(kith_run){.n_threads = base->options.run.n_threads}, 0);
    bool ok = kith_columns_open(&base->rows, &columns) && summaries &&
              kith_summarise_centres(&columns, &job, summaries) == KITH_OK;
    for (size_t i = 0; ok && i < n_features; i++) {
        ranges[i] = summaries[i].low;
        ranges[n_features + i] = summaries[i].high;
    }
    kith_columns_close(&columns);
    free(summaries);
    return ok;
}

static kith_status fill(const kith_model *base, const char *name, kith_intake *intake,
                        kith_error *error)
{
    const kith_dataset *dataset = base->training.dataset;
    intake->original = calloc(1, sizeof *intake->original);
    intake->ranges = kith_allocate(2 * dataset->n_features, sizeof *intake->ranges);
    if (!intake->original || !intake->ranges ||
        !find_ranges(base, dataset->n_features, intake->ranges) ||
        !kith_scaling_copy(&base->scaling, base->options.scale, dataset->n_features,
                           &intake->original->scaling))
        return kith_dataset_no_memory(dataset, error);
    kith_snapshot *original = intake->original;
    original->roles =
        kith_allocate(kith_table_describe(dataset->table)->n_columns, sizeof(kith_role));
    if (!original->roles)
        return kith_dataset_no_memory(dataset, error);
    kith_dataset_roles(dataset, original->roles);
    kith_status status = kith_intake_outline(dataset, name, &original->table, error);
    return kith_snapshot_finish(status, &intake->original, error);
}

kith_status kith_intake_create(const kith_model *base, kith_projector *projector, const char *name,
                               kith_intake **intake, kith_error *error)
{
    *intake = kith_intake_allocate();
    if (!*intake) {
        kith_projector_free(projector);
        return kith_dataset_no_memory(base->training.dataset, error);
    }
    (*intake)->projector = projector;
    kith_status status = fill(base, name, *intake, error);
    if (status) {
        kith_intake_release(*intake);
        *intake = NULL;
    }
    return status;
}

static kith_status check_points(const kith_subset *rows, const kith_matrix *points,
                                kith_error *error)
{
    const float *values = points->values;
    for (size_t i = 0; i < points->n_rows * points->n_columns; i++)
        if (!isfinite(values[i]))
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: a value is too large for the float32 of a shrunken model",
                             kith_place(rows->dataset->table,
                                        kith_subset_table_row(rows, i / points->n_columns),
                                        KITH_WHOLE)
                                 .text);
    return KITH_OK;
}

kith_status kith_intake_project(const kith_intake *intake, const kith_subset *rows,
                                const kith_run *run, kith_matrix *points, kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows, n_dims = intake->projector->info.n_dims;
    float *values = kith_allocate(n_rows, n_dims * sizeof *values);
    *points = kith_matrix_dense(values, KITH_FLOAT32, n_rows, n_dims);
    if (!values)
        return kith_dataset_no_memory(rows->dataset, error);
    kith_matrix filled;
    void *memory;
    kith_status status =
        kith_fill_in(&rows->matrix, intake->original->scaling.means, &filled, &memory, error);
    if (!status)
        status = kith_projector_run(intake->projector, &filled, run, values, error);
    free(memory);
    return status ? status : check_points(rows, points, error);
}
