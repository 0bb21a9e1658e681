#include "transform/transform.h"

#include "base/error.h"
#include "base/memory.h"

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
    fitting->stats = kith_allocate(rows->n_columns, sizeof *fitting->stats);
    kith_status status = fitting->stats && kith_columns_open(rows, &fitting->columns)
                             ? kith_measure_centres(&fitting->columns, &job, fitting->stats)
                             : KITH_ERR_MEMORY;
    return kith_fitting_fail(fitting, status, error);
}

void kith_fitting_end(kith_fitting *fitting)
{
    kith_columns_close(&fitting->columns);
    free(fitting->stats);
}
