/* Which of a query's values moved its prediction: Shapley values by sampled permutations (Štrumbelj
 * and Kononenko, 2014), each paired with its reverse (Mitchell et al., 2022).
 *
 * A walk starts from a training row, the background, and takes over the query's values one at a
 * time. The model predicts every row on the way, and a column is credited with the change at its
 * step. Each walk ends at the query, so the credits add up exactly, however few walks there are.
 *
 * A background would be the nearest row of its own walks, and hold them at its target. So it is
 * left out of their searches, unless the query's own vote depends on it. */
#include <math.h>

#include "base/random.h"
#include "tasks/explain/explain.h"
#include "tasks/tasks.h"

enum {
    MAX_PLAIN_FEATURES = 64, /* more are pixels or an embedding, and no one of them tells much */
    MAX_STEPS = 32,          /* of a walk; if there are more features, the last takes the rest */
    BATCH_BACKGROUNDS = 16,
    MAX_BACKGROUNDS = 8 * BATCH_BACKGROUNDS,
    N_CANDIDATES = 4096, /* rows from which the backgrounds are picked */
};

/* In values that a scan of the rows would read. A search costs the second even in a small table. */
static const double work_budget = 4e9, work_of_a_search = 4e5;

typedef struct {
    const kith_queries *query;
    kith_model model; /* a view of the query's, which gives every row a prediction */
    kith_random random;
    const int64_t *near; /* the rows that the query's vote depends on */
    size_t n_near;
    const uint64_t *allowed; /* the rows that pass the query's filter, or NULL without one */
    size_t n_features, n_steps;
    size_t n_backgrounds, backgrounds[MAX_BACKGROUNDS];
    size_t *order; /* the features; each of the first has a step of its own */
    size_t *steps; /* of each feature */
    double amounts[MAX_STEPS];
    kith_arena memory;
    kith_explanation *out;
} walker;

static kith_status no_memory(kith_error *error)
{
    return kith_fail_memory(error, "for the columns' contributions");
}

static size_t count_backgrounds(const walker *self)
{
    const kith_matrix *points = &self->model.points;
    const double scan = (double)kith_matrix_count_values(points);
    const double n = work_budget / (2 * (double)self->n_steps * (scan + work_of_a_search));
    return kith_min((size_t)fmin(fmax(n, BATCH_BACKGROUNDS), MAX_BACKGROUNDS), points->n_rows);
}

/* Evenly spaced in the order of their targets, so that even a few give a typical baseline. */
static kith_status pick_backgrounds(walker *self, kith_error *error)
{
    const kith_rows *rows = &self->model.rows;
    const size_t n = kith_min(rows->matrix.n_rows, N_CANDIDATES);
    size_t *drawn = kith_arena_take(&self->memory, n, sizeof *drawn);
    size_t *order = kith_arena_take(&self->memory, n, sizeof *order);
    double *targets = kith_arena_take(&self->memory, n, sizeof *targets);
    double *tie_breaks = kith_arena_take(&self->memory, n, sizeof *tie_breaks);
    if (self->memory.failed)
        return no_memory(error);
    kith_draw_rows(rows->matrix.n_rows, n, kith_random_bits(&self->random), drawn);
    for (size_t i = 0; i < n; i++) {
        targets[i] = rows->targets.classes ? rows->targets.classes[drawn[i]]
                                           : rows->targets.values[drawn[i]];
        tie_breaks[i] = kith_random_unit(&self->random);
    }
    KITH_TRY(kith_rank_scores(targets, tie_breaks, n, order, error));
    self->n_backgrounds = count_backgrounds(self);
    for (size_t i = 0; i < self->n_backgrounds; i++)
        self->backgrounds[i] = drawn[order[(2 * i + 1) * n / (2 * self->n_backgrounds)]];
    return KITH_OK;
}

/* The features that set the query farthest from the backgrounds get steps of their own. */
static kith_status assign_steps(walker *self, kith_error *error)
{
    const size_t n = self->n_features;
    double *shares = kith_arena_take(&self->memory, n, sizeof *shares);
    double *totals = kith_arena_zeroed(&self->memory, n, sizeof *totals);
    self->order = kith_arena_take(&self->memory, n, sizeof *self->order);
    self->steps = kith_arena_take(&self->memory, n, sizeof *self->steps);
    if (self->memory.failed)
        return no_memory(error);
    for (size_t i = 0; n > MAX_STEPS && i < self->n_backgrounds; i++) {
        KITH_TRY(kith_feature_shares(self->query, self->backgrounds[i], shares, error));
        for (size_t j = 0; j < n; j++)
            totals[j] += shares[j];
    }
    KITH_TRY(kith_rank_scores(totals, NULL, n, self->order, error));
    for (size_t j = 0; j < n; j++)
        self->steps[self->order[j]] = kith_min(j, self->n_steps - 1);
    return KITH_OK;
}

/* Room for the rows of both walks from each of some backgrounds. Check their arena afterwards. */
static kith_rows allocate_hybrids(const walker *self, const size_t *backgrounds, size_t n)
{
    const kith_rows *known = &self->model.rows;
    const size_t n_each = 2 * self->n_steps;
    kith_rows rows = {.is_category = known->is_category, .vocabulary = known->vocabulary};
    const kith_matrix shape = {.type = KITH_FLOAT64, .n_columns = self->n_features};
    rows.matrix = kith_matrix_allocate(&shape, n * n_each, false, 0, &rows.memory);
    if (!rows.vocabulary)
        return rows;
    size_t n_words = n * kith_matrix_stored(&self->query->rows.words, 0).n;
    for (size_t i = 0; i < n; i++)
        n_words += kith_matrix_stored(&known->words, backgrounds[i]).n;
    rows.words =
        kith_matrix_allocate(&known->words, n * n_each, true, n_words * n_each, &rows.memory);
    return rows;
}

/* Writes the next row: the query's values for the steps that are taken, and else the background's.
 */
static void write_hybrid(const walker *self, size_t background, const bool *is_taken,
                         const kith_rows *hybrids, size_t row)
{
    double *values = (double *)kith_matrix_row(&hybrids->matrix, row);
    int64_t *starts = (int64_t *)hybrids->words.row_starts;
    if (starts)
        starts[row + 1] = starts[row];
    for (size_t j = 0; j < self->n_features; j++) {
        const kith_rows *from = is_taken[self->steps[j]] ? &self->query->rows : &self->model.rows;
        const size_t own = is_taken[self->steps[j]] ? 0 : background;
        values[j] = kith_matrix_value(&from->matrix, own, j);
        const kith_words words = kith_rows_words(from, own, j);
        for (size_t i = 0; starts && i < words.n; i++, starts[row + 1]++) {
            ((int32_t *)hybrids->words.columns)[starts[row + 1]] = words.codes[i];
            ((float *)hybrids->words.values)[starts[row + 1]] = words.weights[i];
        }
    }
}

/* Writes the row before each step of a random walk and of its reverse, and which step that is. */
static void write_walks(walker *self, size_t background, const kith_rows *hybrids, size_t first,
                        size_t *steps)
{
    const size_t n = self->n_steps;
    for (size_t i = 0; i < n; i++) {
        const size_t other = kith_random_below(&self->random, i + 1);
        steps[i] = other < i ? steps[other] : i;
        steps[other] = i;
    }
    for (size_t i = 0; i < n; i++)
        steps[n + i] = steps[n - 1 - i];
    for (size_t start = 0; start < 2 * n; start += n) {
        bool is_taken[MAX_STEPS] = {false};
        for (size_t i = start; i < start + n; i++) {
            write_hybrid(self, background, is_taken, hybrids, first + i);
            is_taken[steps[i]] = true;
        }
    }
}

static double outcome_of(const walker *self, const kith_predictions *predicted, size_t row)
{
    if (predicted->values)
        return predicted->values[row];
    return predicted->probabilities[row * self->model.rows.targets.n_classes +
                                    (size_t)self->out->predicted_class];
}

static bool is_near(const walker *self, size_t row)
{
    for (size_t i = 0; i < self->n_near; i++)
        if (self->near[i] == (int64_t)row)
            return true;
    return false;
}

static kith_status walk_from(walker *self, const size_t *backgrounds, size_t n, kith_job *job,
                             kith_error *error)
{
    KITH_SCOPED_ROWS hybrids = allocate_hybrids(self, backgrounds, n);
    const size_t n_steps = self->n_steps, n_rows = hybrids.matrix.n_rows;
    size_t *steps = kith_arena_take(&hybrids.memory, n_rows, sizeof *steps);
    int64_t *excluded = kith_arena_take(&hybrids.memory, n_rows, sizeof *excluded);
    kith_predictions predicted =
        kith_predictions_allocate(&self->model, n_rows, true, false, &hybrids.memory);
    if (hybrids.memory.failed)
        return no_memory(error);
    for (size_t i = 0, first = 0; i < n; i++, first += 2 * n_steps) {
        write_walks(self, backgrounds[i], &hybrids, first, steps + first);
        const int64_t own = is_near(self, backgrounds[i]) ? -1 : (int64_t)backgrounds[i];
        for (size_t row = first; row < first + 2 * n_steps; row++)
            excluded[row] = own;
    }
    KITH_SCOPED_QUERIES queries = {0};
    KITH_TRY(kith_queries_open(&self->model, &hybrids, &job->run, &queries, error));
    queries.filter = (kith_row_filter){.allowed = self->allowed, .excluded = excluded};
    KITH_TRY(kith_queries_predict(&queries, job, &predicted, error));

    kith_explanation *out = self->out;
    const double end = predicted.values ? out->predicted_value : out->probability;
    const double n_walks = 2 * (double)self->n_backgrounds;
    for (size_t row = 0; row < n_rows; row++) {
        const double before = outcome_of(self, &predicted, row) / n_walks;
        const double after = (row + 1) % n_steps ? outcome_of(self, &predicted, row + 1) : end;
        self->amounts[steps[row]] += after / n_walks - before;
        out->baseline += row % n_steps ? 0 : before;
    }
    return KITH_OK;
}

static kith_status list_contributions(const walker *self, kith_error *error)
{
    kith_explanation *out = self->out;
    kith_arena *memory = kith_result_arena(out);
    const bool has_rest = self->n_features > self->n_steps;
    const size_t n = self->n_steps - has_rest;
    double sizes[MAX_STEPS];
    size_t ranked[MAX_STEPS];
    for (size_t step = 0; step < n; step++)
        sizes[step] = fabs(self->amounts[step]);
    KITH_TRY(kith_rank_scores(sizes, NULL, n, ranked, error));
    out->contributions = kith_arena_take(memory, n, sizeof *out->contributions);
    for (size_t i = 0; out->contributions && i < n; i++) {
        const size_t feature = self->order[ranked[i]];
        char buffer[KITH_NAME_BYTES];
        out->contributions[out->n_contributions++] = (kith_contribution){
            kith_model_feature_column(&self->model, feature),
            kith_arena_text(memory, kith_model_feature_name(&self->model, feature, buffer)),
            kith_read_cell(&self->query->rows, 0, feature, memory), self->amounts[ranked[i]]};
    }
    out->other_contribution = has_rest ? self->amounts[n] : 0;
    out->n_background = self->n_backgrounds;
    return memory->failed ? no_memory(error) : KITH_OK;
}

/* Every row on a walk has the query's own filter, whatever its values. */
static kith_status allow_rows(walker *self, kith_error *error)
{
    const kith_row_filter *filter = &self->query->filter;
    const size_t n_rows = self->model.rows.matrix.n_rows;
    if (kith_row_filter_is_empty(filter))
        return KITH_OK;
    kith_row_set excluded = kith_row_set_of(filter, 0);
    excluded.slots = kith_arena_take(&self->memory, excluded.n_slots, sizeof *excluded.slots);
    uint64_t *allowed = kith_arena_zeroed(&self->memory, n_rows / 64 + 1, sizeof *allowed);
    if (self->memory.failed)
        return no_memory(error);
    kith_row_set_fill(&excluded);
    for (size_t row = 0; row < n_rows; row++) {
        const bool is_excluded = excluded.n_slots ? kith_row_set_has(&excluded, row)
                                                  : kith_row_filter_excludes(filter, 0, row);
        if (!is_excluded && kith_row_filter_selects(filter, 0, row))
            allowed[row / 64] |= (uint64_t)1 << row % 64;
    }
    self->allowed = allowed;
    return KITH_OK;
}

static kith_status walk(walker *self, const kith_run *run, kith_error *error)
{
    KITH_TRY(allow_rows(self, error));
    KITH_TRY(pick_backgrounds(self, error));
    KITH_TRY(assign_steps(self, error));
    kith_job job;
    kith_job_start(&job, run, 2 * self->n_steps * self->n_backgrounds);
    self->out->baseline = 0;
    for (size_t first = 0; first < self->n_backgrounds; first += BATCH_BACKGROUNDS)
        KITH_TRY(walk_from(self, self->backgrounds + first,
                           kith_min(BATCH_BACKGROUNDS, self->n_backgrounds - first), &job, error));
    return list_contributions(self, error);
}

kith_status kith_explain_contributions(const kith_queries *query, const int64_t *near,
                                       size_t n_near, const kith_run *run,
                                       kith_explanation *explanation, kith_error *error)
{
    const kith_model *model = query->model;
    const size_t n_features = explanation->n_features;
    if ((isnan(explanation->probability) && isnan(explanation->predicted_value)) ||
        model->shrinkage.holds_points || kith_matrix_is_sparse(&model->rows.matrix) ||
        n_features < 2 || (n_features > MAX_PLAIN_FEATURES && !kith_model_learned(model)))
        return KITH_OK;
    walker self = {.query = query,
                   .model = *model,
                   .random = {model->applied.seed},
                   .near = near,
                   .n_near = n_near,
                   .n_features = n_features,
                   .n_steps = kith_min(n_features, MAX_STEPS),
                   .out = explanation};
    self.model.applied.reject = 0;
    self.model.applied.outside = KITH_OUTSIDE_NEAREST;
    const kith_status status = walk(&self, run, error);
    kith_arena_release(&self.memory);
    return status;
}
