/* Fitting the distance. Each step predicts a batch of rows from the others, and follows the
 * gradient of that loss.
 *
 * Where the rows are too many for all to be candidates, the first steps draw a sample of them, and
 * the last take each query's true neighbours, which lie closer together. */
#include <math.h>

#include "base/matrix.h"
#include "index/batches.h"
#include "transform/learned/learning.h"

enum { BATCH = KITH_METRIC_BATCH };

typedef struct {
    kith_learning *learning;
    kith_optimiser optimiser;
    double row_worth; /* against the priors */
    kith_sampler folds[KITH_LEARNED_FOLDS];
    kith_metric_batch *batch;
    kith_metric_work *work;
    kith_arena memory;
} metric_fit;

/* The rate falls to 0 over the second half of the steps. */
static kith_status take_step(metric_fit *m, size_t step, size_t n_steps)
{
    kith_optimiser *optimiser = &m->optimiser;
    double loss;
    m->batch->fold = step % KITH_LEARNED_FOLDS;
    KITH_TRY(kith_metric_loss(m->work, m->batch, 1 / optimiser->variance, &loss,
                              optimiser->state.gradient));
    if (m->learning->values)
        kith_optimiser_note_errors(optimiser, loss);
    kith_optimiser_step(optimiser, m->learning->kernels,
                        fmin(1, 2 * (1 - (double)step / (double)n_steps)),
                        m->row_worth * (double)m->learning->n_rows);
    kith_metric_apply(m->learning, optimiser->state.values);
    kith_job_advance(m->learning->job, 1);
    return KITH_OK;
}

static kith_status learn_from_sample(metric_fit *m)
{
    kith_metric_batch *batch = m->batch;
    kith_sampler all = kith_sampler_create(m->learning, KITH_UNSEEN, false, &m->memory);
    if (m->memory.failed)
        return KITH_ERR_MEMORY;
    batch->n_candidates = kith_min(all.n_rows, kith_most_candidates(m->learning->space));
    memcpy(batch->candidates, all.rows, batch->n_candidates * sizeof *all.rows);
    for (size_t step = 0; step < KITH_SAMPLE_STEPS; step++) {
        if (batch->n_candidates < all.n_rows)
            kith_sampler_draw(&all, batch->n_candidates, batch->candidates);
        kith_sampler_draw(&m->folds[step % KITH_LEARNED_FOLDS], BATCH, batch->queries);
        KITH_TRY(take_step(m, step, KITH_SAMPLE_STEPS));
    }
    return KITH_OK;
}

static kith_status transform_rows(metric_fit *m, const kith_rows *rows, kith_matrix *points)
{
    const kith_learning *learning = m->learning;
    const size_t n_rows = rows->matrix.n_rows, n_axes = kith_learned_axes(learning->space);
    float *values = kith_arena_take(&m->memory, n_rows, n_axes * sizeof *values);
    *points = kith_matrix_dense(values, KITH_FLOAT32, n_rows, n_axes);
    return values ? kith_learned_points(learning->space, learning->kernels, rows, learning->job,
                                        values)
                  : KITH_ERR_MEMORY;
}

/* Finds each query's neighbours among the rows that may judge it, in the space as it is. */
static kith_status find_neighbours(metric_fit *m, const size_t *queries, size_t n_queries,
                                   kith_neighbours *lists)
{
    const kith_learned_space *self = m->learning->space;
    const kith_rows *rows = m->learning->rows;
    int64_t *excluded = kith_arena_take(&m->memory, n_queries, sizeof *excluded);
    size_t *groups = kith_arena_take(&m->memory, n_queries, sizeof *groups);
    if (m->memory.failed)
        return KITH_ERR_MEMORY;
    for (size_t i = 0; i < n_queries; i++) {
        excluded[i] = (int64_t)queries[i];
        groups[i] = rows->groups ? rows->groups[queries[i]] : 0;
    }
    KITH_SCOPED_ROWS left_out = {0};
    kith_matrix points, query_points;
    KITH_TRY(kith_rows_take(rows, queries, n_queries, &left_out, NULL));
    left_out.are_left_out = true;
    KITH_TRY(transform_rows(m, rows, &points));
    KITH_TRY(transform_rows(m, &left_out, &query_points));

    kith_index_options options = {
        {KITH_MANHATTAN, .weights = self->weights, .is_category = self->is_category},
        .borrow = true,
        .run = kith_job_nested(m->learning->job)};
    KITH_SCOPED(kith_index_release) kith_index *index = NULL;
    KITH_TRY(kith_index_create(&points, &options, &index, NULL));
    kith_job search;
    kith_job_start(&search, &options.run, n_queries);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = {index, &query_points, .k = kith_most_candidates(self) / BATCH,
                            .memory_bytes = SIZE_MAX, .job = &search};
    batches.filter = (kith_row_filter){.excluded = excluded,
                                       .row_groups = rows->groups,
                                       .query_groups = groups,
                                       .row_keys = rows->times,
                                       .query_keys = left_out.times};
    kith_status status = KITH_OK;
    if (kith_batches_next(&batches, &status, NULL))
        *lists = kith_batches_keep(&batches);
    return status;
}

/* Draws a batch of queries from each fold in turn, and finds their neighbours. */
static kith_status search_batches(metric_fit *m, size_t n_batches, size_t *queries,
                                  kith_neighbours *lists)
{
    for (size_t i = 0; i < n_batches; i++)
        kith_sampler_draw(&m->folds[i % KITH_LEARNED_FOLDS], BATCH, queries + i * BATCH);
    return find_neighbours(m, queries, n_batches * BATCH, lists);
}

static kith_status learn_from_neighbours(metric_fit *m)
{
    kith_metric_batch *batch = m->batch;
    size_t *queries = kith_arena_take(&m->memory, KITH_NEIGHBOUR_STEPS, BATCH * sizeof *queries);
    size_t *last_step = kith_arena_zeroed(&m->memory, m->learning->n_rows, sizeof *last_step);
    if (m->memory.failed)
        return KITH_ERR_MEMORY;
    KITH_SCOPED(kith_neighbours_free) kith_neighbours lists = {0};
    KITH_TRY(search_batches(m, KITH_NEIGHBOUR_STEPS, queries, &lists));

    for (size_t step = 0; step < KITH_NEIGHBOUR_STEPS; step++) {
        batch->n_candidates = 0;
        const size_t end = kith_neighbours_start(&lists, (step + 1) * BATCH);
        for (size_t i = kith_neighbours_start(&lists, step * BATCH); i < end; i++) {
            const size_t row = (size_t)lists.rows[i];
            if (last_step[row] != step + 1)
                batch->candidates[batch->n_candidates++] = row;
            last_step[row] = step + 1;
        }
        memcpy(batch->queries, queries + step * BATCH, sizeof batch->queries);
        KITH_TRY(take_step(m, step, KITH_NEIGHBOUR_STEPS));
    }
    return KITH_OK;
}

/* Fits what takes many queries at once. */
static kith_status finish(metric_fit *m)
{
    enum { MAX_BATCHES = 64 };
    const kith_learning *learning = m->learning;
    size_t queries[MAX_BATCHES * BATCH];
    KITH_SCOPED(kith_neighbours_free) kith_neighbours lists = {0};
    if (!learning->values && learning->rows->relations.has_inferred_groups) {
        KITH_TRY(search_batches(m, MAX_BATCHES / 2, queries, &lists));
        return kith_learn_far_queries(learning, queries, &lists);
    }
    if (m->row_worth < 1) {
        KITH_TRY(search_batches(m, MAX_BATCHES, queries, &lists));
        const float softening = (float)kith_find_softening(learning, queries, &lists);
        float *parameters = m->optimiser.state.values;
        parameters[KITH_TEMPERATURE] -= softening;
        parameters[KITH_SCORE_GAIN] -= softening;
        kith_metric_apply(learning, parameters);
    }
    return KITH_OK;
}

static kith_status start(metric_fit *m)
{
    kith_learning *learning = m->learning;
    const kith_learned_space *self = learning->space;
    const size_t size = kith_metric_size(self);
    float *rates = kith_arena_take(&m->memory, size, sizeof *rates);
    float *precisions = kith_arena_take(&m->memory, size, sizeof *precisions);
    m->optimiser = kith_optimiser_create(size, rates, precisions, &m->memory);
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++)
        m->folds[fold] = kith_sampler_create(learning, fold, true, &m->memory);
    m->batch = kith_arena_take(&m->memory, 1, sizeof *m->batch);
    m->work = kith_metric_work_create(learning, &m->memory);
    if (m->memory.failed)
        return KITH_ERR_MEMORY;

    /* With few rows for each input, their weights and warps stay near where they start. */
    const double trust =
        sqrt((double)learning->n_rows / (double)(learning->n_rows + 30 * self->n_inputs));
    const struct {
        double rate, deviation; /* of the prior */
    } rules[] = {[KITH_TEMPERATURE] = {0.075, 10},
                 [KITH_SCORE_GAIN] = {0.15, 0.7},
                 [KITH_SMOOTHING] = {0.1, 1.5},
                 [KITH_SHARPENING] = {0.02, 0.5},
                 [KITH_N_GLOBAL] = {0.15, 0.7 * trust}, /* weights */
                 {0.1, 0.5 * trust}};                   /* warps */
    for (size_t i = 0; i < size; i++) {
        const size_t rule = kith_min(i, KITH_N_GLOBAL) + (i >= kith_first_warp(self));
        rates[i] = (float)rules[rule].rate;
        precisions[i] = (float)(1 / (rules[rule].deviation * rules[rule].deviation));
    }
    kith_metric_apply(learning, m->optimiser.state.values);
    return KITH_OK;
}

static void end_fit(metric_fit *m)
{
    kith_arena_release(&m->memory);
}

kith_status kith_learn_metric(kith_learning *learning)
{
    KITH_SCOPED(end_fit) metric_fit m = {learning, .row_worth = kith_row_worth(learning)};

    KITH_TRY(start(&m));
    KITH_TRY(learn_from_sample(&m));
    if (learning->n_rows > kith_most_candidates(learning->space))
        KITH_TRY(learn_from_neighbours(&m));
    return finish(&m);
}
