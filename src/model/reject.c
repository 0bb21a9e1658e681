/* A query is rejected if its mean distance from its nearest rows is above that of most training
 * rows from theirs. */
#include <math.h>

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

/* A space that was fitted to the targets hides a remote value in a column that says little of them.
 * Such a model gets a plain one beside it. */
static kith_status make_plain_model(kith_model *model, const kith_run *run, kith_error *error)
{
    const kith_parameters *applied = &model->applied;
    if (applied->scale < KITH_SCALE_RELEVANCE)
        return KITH_OK;
    const kith_parameters plain = {.k = 1,
                                   .metric = applied->metric,
                                   .p = applied->p,
                                   .scale = KITH_SCALE_STANDARD,
                                   .ties = KITH_TIES_LOWEST};
    KITH_TRY(kith_model_derive(model, NULL, &model->plain, error));
    KITH_TRY(kith_model_fit_transforms(model->plain, &plain, NULL, run, error));
    return kith_model_build_index(model->plain, model->memory_bytes, run, error);
}

/* The model, with the same rows, in whose space remoteness is measured. */
static const kith_model *measuring_model(const kith_model *model)
{
    return model->plain ? model->plain : model;
}

/* Writes each row's mean distance from its neighbours, or infinity if it has none. */
static kith_status measure(const kith_model *model, const kith_rows *rows, kith_row_filter filter,
                           const kith_run *run, double *means, kith_error *error)
{
    size_t k = kith_max(kith_min(N_NEIGHBOURS, model->rows.matrix.n_rows - 1), 1);
    KITH_SCOPED_QUERIES queries = {0};
    KITH_TRY(kith_queries_open(measuring_model(model), rows, run, &queries, error));
    kith_job job;
    kith_job_start(&job, run, rows->matrix.n_rows);
    KITH_SCOPED(kith_batches_close) kith_batches batches = kith_queries_search(&queries, k, &job);
    batches.filter = filter;
    kith_status status = KITH_OK;
    while (kith_queries_next(&queries, &batches, &status, error))
        for (size_t i = 0; i < batches.lists.n_queries; i++) {
            kith_neighbours list = kith_neighbours_of(&batches.lists, i);
            means[batches.first + i] = kith_mean_distance(list.distances, list.k);
        }
    return status;
}

kith_status kith_model_find_reject_limit(kith_model *model, const kith_run *run, kith_error *error)
{
    KITH_TRY(make_plain_model(model, run, error));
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
    KITH_SCOPED_ROWS sample = {0};
    KITH_TRY(kith_rows_take(all, list, n, &sample, error));
    KITH_TRY(measure(model, &sample, filter, run, means, error));
    kith_sort_doubles(means, n);
    while (n > 0 && isinf(means[n - 1]))
        n--;
    /* If no row has a neighbour, all are one point or one group. Only the first shows a limit. */
    model->reject_limit = n             ? means[kith_min((size_t)(share * (double)n), n - 1)]
                          : all->groups ? INFINITY
                                        : 0;
    return KITH_OK;
}

static void leave_empty(const kith_predictions *one, size_t n_classes)
{
    double *values[] = {one->values, one->lower, one->upper};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (values[i])
            *values[i] = NAN;
    if (one->classes)
        *one->classes = KITH_NO_CLASS;
    for (size_t c = 0; one->probabilities && c < n_classes; c++)
        one->probabilities[c] = 0;
    for (size_t c = 0; one->sets && c < n_classes; c++)
        one->sets[c] = true;
}

kith_status kith_queries_reject(const kith_queries *queries, const kith_run *run,
                                kith_predictions *out, kith_error *error)
{
    const kith_model *model = queries->model;
    if (model->applied.reject == 0)
        return KITH_OK;
    const size_t n_queries = queries->points.n_rows, n_classes = model->rows.targets.n_classes;
    KITH_SCOPED_BLOCK double *means = kith_allocate(n_queries, sizeof *means);
    if (!means)
        return kith_fail_memory(error, "to measure %zu queries", n_queries);
    KITH_TRY(measure(model, &queries->rows, (kith_row_filter){0}, run, means, error));
    for (size_t query = 0; query < n_queries; query++)
        if (means[query] > model->reject_limit) {
            kith_predictions one = kith_predictions_slice(out, n_classes, query, 1);
            leave_empty(&one, n_classes);
            out->n_rejected++;
        }
    return KITH_OK;
}
