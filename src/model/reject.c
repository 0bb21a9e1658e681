/* A query is rejected if its mean distance from its nearest rows is above that of most training
 * rows from theirs. */
#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/select.h"
#include "model/model.h"

enum {
    /* Fewer would let one near copy hide a remote row, and more would blur the edge of the data. */
    N_NEIGHBOURS = 10,
    /* The limit is read from a sample, with about so many rows beyond it. */
    MIN_SAMPLE = 10000,
    MIN_BEYOND = 100,
};

kith_status kith_measure_remoteness(const kith_model *model, const kith_matrix *points,
                                    kith_row_filter filter, const kith_run *run, double *means,
                                    kith_error *error)
{
    kith_job job;
    kith_job_start(&job, run, points->n_rows);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = {.index = model->index,
                            .queries = points,
                            .k = kith_max(kith_min(N_NEIGHBOURS, model->points.n_rows - 1), 1),
                            .filter = filter,
                            .memory_bytes = model->memory_bytes,
                            .job = &job};
    kith_status status = KITH_OK;
    while (kith_batches_next(&batches, &status, error))
        for (size_t i = 0; i < batches.lists.n_queries; i++) {
            kith_neighbours list = kith_neighbours_of(&batches.lists, i);
            means[batches.first + i] = kith_mean_distance(list.distances, list.k);
        }
    return status;
}

kith_status kith_model_find_reject_limit(kith_model *model, const kith_run *run, kith_error *error)
{
    const kith_model *measured = kith_model_for_rejecting(model);
    const kith_rows *all = &model->rows;
    const double share = model->applied.reject;
    size_t n = (size_t)fmin(fmax(MIN_SAMPLE, MIN_BEYOND / (1 - share)), (double)all->matrix.n_rows);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    size_t *list = kith_arena_take(&scratch, n, sizeof *list);
    size_t *own_groups = kith_arena_take(&scratch, n, sizeof *own_groups);
    double *means = kith_arena_take(&scratch, n, sizeof *means);
    if (scratch.failed)
        return kith_fail_memory(error, "to measure %zu rows", n);
    kith_draw_rows(all->matrix.n_rows, n, model->applied.seed, list);
    for (size_t i = 0; all->groups && i < n; i++)
        own_groups[i] = all->groups[list[i]];
    /* A row's duplicates, itself among them, say nothing of how far a new row lies. */
    kith_row_filter filter = {
        .row_groups = all->groups, .query_groups = own_groups, .without_duplicates = true};
    kith_matrix sample;
    if (!kith_matrix_gather(&measured->points, list, n, &sample, &scratch))
        return kith_fail_memory(error, "to measure %zu rows", n);
    KITH_TRY(kith_measure_remoteness(measured, &sample, filter, run, means, error));
    kith_sort_doubles(means, n);
    while (n > 0 && isinf(means[n - 1]))
        n--;
    /* If no row has a neighbour, all are one point or one group. Only the first shows a limit. */
    model->reject_limit = n             ? means[kith_min((size_t)(share * (double)n), n - 1)]
                          : all->groups ? INFINITY
                                        : 0;
    return KITH_OK;
}
