#include "transform/transform.h"

void *kith_transform_allocate(const kith_transform_class *kind, size_t n_bytes)
{
    kith_transform *transform = calloc(1, n_bytes);
    if (transform) {
        transform->kind = kind;
        atomic_init(&transform->n_users, 1);
    }
    return transform;
}

void kith_transform_release(kith_transform *transform)
{
    if (!transform || atomic_fetch_sub(&transform->n_users, 1) > 1)
        return;
    kith_arena_release(&transform->memory);
    free(transform);
}

void *kith_transform_check(kith_transform *transform)
{
    if (!transform->memory.failed)
        return transform;
    kith_transform_release(transform);
    return NULL;
}

kith_status kith_fitting_fail(const kith_fitting *fitting, kith_status status, kith_error *error)
{
    if (status == KITH_ERR_CANCELLED)
        return kith_fail(error, status, "fitting was cancelled");
    return status ? kith_fail_memory(error, "to fit %zu columns", fitting->rows->matrix.n_columns)
                  : KITH_OK;
}

kith_status kith_fitting_measure(kith_fitting *fitting, kith_error *error)
{
    if (fitting->stats)
        return KITH_OK;
    const kith_matrix *rows = &fitting->rows->matrix;
    kith_job job;
    kith_job_start(&job, fitting->run, 0);
    fitting->stats = kith_arena_take(&fitting->memory, rows->n_columns, sizeof *fitting->stats);
    kith_status status =
        fitting->stats && kith_columns_open(rows, &fitting->columns, &fitting->memory)
            ? kith_measure_centres(&fitting->columns, &job, fitting->stats)
            : KITH_ERR_MEMORY;
    return kith_fitting_fail(fitting, status, error);
}

void kith_fitting_end(kith_fitting *fitting)
{
    kith_arena_release(&fitting->memory);
}

kith_per_column *kith_per_column_create(const kith_transform_class *kind, size_t n_values)
{
    kith_per_column *self = kith_transform_allocate(kind, sizeof *self);
    if (!self)
        return NULL;
    self->n_values = n_values;
    self->values = kith_arena_take(&self->base.memory, n_values, sizeof *self->values);
    return kith_transform_check(&self->base);
}

void kith_per_column_save(const kith_transform *base, kith_writer *writer)
{
    const kith_per_column *self = (const kith_per_column *)base;
    kith_write_unsigned(writer, 8, self->n_values);
    for (size_t i = 0; i < self->n_values; i++)
        kith_write_double(writer, self->values[i]);
}

kith_status kith_per_column_start(const kith_transform_class *kind, kith_fitting *fitting,
                                  size_t n_each, kith_transform **out, double **values,
                                  kith_error *error)
{
    KITH_TRY(kith_fitting_measure(fitting, error));
    kith_per_column *self = kith_per_column_create(kind, n_each * fitting->rows->matrix.n_columns);
    if (!self)
        return kith_fail_memory(error, "to fit %zu columns", fitting->rows->matrix.n_columns);
    *out = &self->base;
    *values = self->values;
    return KITH_OK;
}

kith_transform *kith_per_column_load(const kith_transform_class *kind, kith_reader *reader,
                                     size_t n_most, double least)
{
    size_t n_values = kith_read_count(reader, sizeof(double));
    reader->failed |= n_values > n_most;
    kith_per_column *self = kith_per_column_create(kind, n_values);
    for (size_t i = 0; self && i < n_values; i++) {
        self->values[i] = kith_read_finite(reader);
        reader->failed |= self->values[i] < least;
    }
    return (kith_transform *)self;
}
