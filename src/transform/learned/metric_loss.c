/* Soft leave-one-out, as in NCA (Goldberger et al., 2004) and kernel regression (Weinberger and
 * Tesauro, 2007): each query is predicted from the candidates, weighted by exp(-distance).
 *
 * All rows of a batch are scored by the network that did not see the queries' fold. So the scores
 * earn only the weight that they deserve for new rows. */
#include <float.h>
#include <math.h>

#include "base/elementary.h"
#include "base/matrix.h"
#include "transform/learned/learning.h"

enum { BATCH = KITH_METRIC_BATCH };

/* The points of a batch are its candidates, padded, and then its queries. */
struct kith_metric_work {
    const kith_learning *learning;
    size_t fold;
    double factor; /* of each query's gradient */
    float *gradient;
    /* For each number or category, for each row: the upper of its two terms, or its level. A step
     * goes through the rows of one axis at a time, which would otherwise lie far apart. */
    kith_term *columns;

    kith_soft_points points;
    size_t *rows; /* of each point, as are the next three */
    float *groups, *periods, *targets;
    float *axes, *by_place; /* for each axis and point */
    float *costs;
    float
        *slopes; /* for each query and candidate: its weight, then the derivative by its distance */
    double *votes; /* four for each query and class */
    struct {
        double loss, by_smoothing, by_sharpening;
    } queries[BATCH];
};

static void transpose_terms(const kith_learning *learning, kith_term *columns)
{
    const kith_learned_space *self = learning->space;
    for (size_t row = 0; row < learning->n_rows; row++)
        for (size_t i = 0; i < self->n_numbers + self->n_categories; i++)
            columns[i * learning->n_rows + row] =
                i < self->n_numbers
                    ? learning->terms[row * self->n_terms + 2 * i + 1]
                    : (kith_term){.weight = (float)kith_matrix_value(&learning->rows->matrix, row,
                                                                     self->inputs[i].feature)};
}

kith_metric_work *kith_metric_work_create(const kith_learning *learning, kith_arena *memory)
{
    const kith_learned_space *self = learning->space;
    const size_t n_points = kith_padded(kith_min(learning->n_rows, KITH_MAX_CANDIDATES)) + BATCH;
    const size_t n_axes = kith_learned_axes(self), axis_bytes = n_points * sizeof(float);
    kith_metric_work *w = kith_arena_zeroed(memory, 1, sizeof *w);
    if (!w)
        return NULL;
    w->learning = learning;
    w->columns =
        kith_arena_take(memory, learning->n_rows, (n_axes - self->n_scores) * sizeof(kith_term));
    if (w->columns)
        transpose_terms(learning, w->columns);
    w->rows = kith_arena_take(memory, n_points, sizeof *w->rows);
    w->groups = kith_arena_take(memory, 1, axis_bytes);
    w->periods = kith_arena_take(memory, 1, axis_bytes);
    w->targets = kith_arena_take(memory, 1, axis_bytes);
    w->axes = kith_arena_take(memory, n_axes, axis_bytes);
    w->by_place = kith_arena_take(memory, n_axes, axis_bytes);
    w->costs = kith_arena_take(memory, n_axes, sizeof *w->costs);
    w->slopes = kith_arena_take(memory, BATCH, axis_bytes);
    w->votes =
        kith_arena_take(memory, learning->rows->targets.n_classes, 4 * BATCH * sizeof(double));
    w->points = (kith_soft_points){w->axes,
                                   .n_numbers = self->n_numbers + self->n_scores,
                                   .n_axes = n_axes,
                                   .costs = w->costs,
                                   .groups = w->groups,
                                   .periods = w->periods};
    return w;
}

void kith_metric_apply(const kith_learning *learning, const float *parameters)
{
    kith_learned_space *self = learning->space;
    const float *warps = parameters + kith_first_warp(self);
    /* More inputs start with less weight each. */
    const double root = sqrt((double)self->n_inputs), base = 3 / (root * sqrt(root));
    for (size_t i = 0; i < self->n_numbers + self->n_categories; i++) {
        const kith_learned_input *input = &self->inputs[i];
        const double weight =
            base * kith_exp((double)parameters[KITH_TEMPERATURE] + parameters[KITH_N_GLOBAL + i]);
        if (input->kind == KITH_INPUT_CATEGORY) {
            self->weights[kith_input_axis(self, i)] = (float)(1.6 * weight);
            continue;
        }
        for (size_t slot = input->first_slot + 1; slot < input->first_slot + input->n_slots; slot++)
            self->places[slot] = self->places[slot - 1] +
                                 (float)(weight * learning->rises[slot] * kith_exp(warps[slot]));
    }
    self->score_gain = kith_exp(parameters[KITH_SCORE_GAIN] + (learning->values ? 1.5 : 0));
    self->vote.smoothing = 0.02 * kith_exp(parameters[KITH_SMOOTHING]);
    self->vote.sharpening = fmax(1.0 + parameters[KITH_SHARPENING], 0.25);
}

/* Padding is of a period that no query comes after. */
static void list_points(kith_metric_work *w, const kith_metric_batch *batch)
{
    const kith_learning *learning = w->learning;
    const kith_rows *rows = learning->rows;
    const size_t n = w->points.n_candidates = kith_padded(batch->n_candidates);
    w->points.stride = n + BATCH;
    for (size_t point = 0; point < n + BATCH; point++) {
        const bool is_padding = point >= batch->n_candidates && point < n;
        const size_t row = w->rows[point] = is_padding  ? 0
                                            : point < n ? batch->candidates[point]
                                                        : batch->queries[point - n];
        w->groups[point] = (float)(rows->groups ? rows->groups[row] : row);
        w->periods[point] = is_padding          ? INFINITY
                            : learning->periods ? learning->periods[row]
                                                : (float)(point >= n);
        w->targets[point] =
            learning->values ? learning->values[row] : (float)rows->targets.classes[row];
    }
    for (size_t axis = 0; axis < w->points.n_axes; axis++)
        w->costs[axis] = (float)learning->space->weights[axis];
}

static bool place_axes(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const kith_metric_work *w = context;
    const kith_learning *learning = w->learning;
    const kith_learned_space *self = learning->space;
    const size_t n_points = w->points.stride, n_numbers = self->n_numbers,
                 n_scores = self->n_scores;
    for (size_t axis = first; axis < end; axis++) {
        float *restrict places = w->axes + axis * n_points;
        if (axis < n_numbers) {
            const kith_term *column = w->columns + axis * learning->n_rows;
            for (size_t i = 0; i < n_points; i++)
                places[i] = kith_number_place(self, column[w->rows[i]]);
        } else if (axis < n_numbers + n_scores) {
            const float *scores = learning->scores[w->fold] + axis - n_numbers;
            for (size_t i = 0; i < n_points; i++)
                places[i] = (float)self->score_gain * scores[w->rows[i] * n_scores];
        } else {
            const kith_term *column = w->columns + (axis - n_scores) * learning->n_rows;
            for (size_t i = 0; i < n_points; i++)
                places[i] = column[w->rows[i]].weight;
        }
    }
    return true;
}

void kith_learning_probabilities(const kith_learning *learning, const double *shares, double *logs,
                                 double *probabilities)
{
    const kith_vote_tuning *vote = &learning->space->vote;
    const size_t n_classes = learning->rows->targets.n_classes;
    for (size_t c = 0; c < n_classes; c++) {
        logs[c] = kith_log(shares[c] + vote->smoothing * learning->priors[c]);
        probabilities[c] = vote->sharpening * logs[c];
    }
    kith_softmax(probabilities, n_classes);
}

/* These two turn a query's weights into the derivatives of its loss by its distances. */
static void regress(kith_metric_work *w, size_t query, float *restrict slopes)
{
    const size_t n = w->points.n_candidates;
    const float *targets = w->targets;
    float weights[KITH_FLOAT_PAD] = {0}, sums[KITH_FLOAT_PAD] = {0};
    for (size_t j = 0; j < n; j += KITH_FLOAT_PAD)
        for (size_t lane = 0; lane < KITH_FLOAT_PAD; lane++) {
            weights[lane] += slopes[j + lane];
            sums[lane] += slopes[j + lane] * targets[j + lane];
        }
    double total = 0, sum = 0;
    for (size_t lane = 0; lane < KITH_FLOAT_PAD; lane++) {
        total += weights[lane];
        sum += sums[lane];
    }
    if (total == 0)
        return;
    const float mean = (float)(sum / total), error = mean - targets[n + query];
    const float factor = (float)(w->factor * error / total);
    w->queries[query].loss = (double)error * error / 2;
    for (size_t j = 0; j < n; j++)
        slopes[j] *= factor * (mean - targets[j]);
}

static void classify(kith_metric_work *w, size_t query, float *restrict slopes)
{
    const size_t n = w->points.n_candidates, n_classes = w->learning->rows->targets.n_classes;
    const kith_vote_tuning *vote = &w->learning->space->vote;
    const double *priors = w->learning->priors;
    const float *targets = w->targets;
    double *shares = w->votes + query * 4 * n_classes, *logs = shares + n_classes;
    double *errors = logs + n_classes, *by_share = errors + n_classes, total = 0, mean = 0;
    /* At first all four hold sums, so that an addition need not wait for the one before. */
    memset(shares, 0, 4 * n_classes * sizeof *shares);
    for (size_t j = 0; j < n; j++)
        shares[j % 4 * n_classes + (uint32_t)targets[j]] += slopes[j];
    for (size_t c = 0; c < n_classes; c++)
        total += shares[c] += logs[c] + errors[c] + by_share[c];
    if (total == 0)
        return;
    for (size_t c = 0; c < n_classes; c++)
        shares[c] /= total;
    kith_learning_probabilities(w->learning, shares, logs, errors);
    const size_t own = (size_t)targets[n + query];
    w->queries[query].loss = -kith_log(errors[own] + DBL_MIN);
    errors[own] -= 1;

    for (size_t c = 0; c < n_classes; c++) {
        const double smoothed = vote->smoothing * priors[c];
        by_share[c] = w->factor * errors[c] * vote->sharpening / (shares[c] + smoothed);
        w->queries[query].by_smoothing += by_share[c] * smoothed;
        w->queries[query].by_sharpening += w->factor * errors[c] * logs[c];
        mean += by_share[c] * shares[c];
    }
    for (size_t c = 0; c < n_classes; c++)
        by_share[c] = (mean - by_share[c]) / total;
    for (size_t j = 0; j < n; j++)
        slopes[j] *= (float)by_share[(uint32_t)targets[j]];
}

static bool predict_queries(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    kith_metric_work *w = context;
    const size_t n = w->points.n_candidates;
    for (size_t query = first; query < end; query++) {
        if (query % KITH_SOFT_QUERIES == 0)
            w->learning->kernels->learning.soft_weights(&w->points, n + query,
                                                        w->slopes + query * n);
        (w->learning->values ? regress : classify)(w, query, w->slopes + query * n);
    }
    return true;
}

/* The gradient by a number's weight, and by each rise of its warp. */
static void differentiate_number(const kith_metric_work *w, size_t number, const float *by_place)
{
    const kith_learned_space *self = w->learning->space;
    const kith_learned_input *input = &self->inputs[number];
    float *by_warp = w->gradient + kith_first_warp(self), above = 0, total = 0;
    const kith_term *column = w->columns + number * w->learning->n_rows;
    for (size_t point = 0; point < w->points.stride; point++) {
        const kith_term upper = column[w->rows[point]];
        by_warp[upper.slot - 1] += (1 - upper.weight) * by_place[point];
        by_warp[upper.slot] += upper.weight * by_place[point];
    }
    for (size_t slot = input->first_slot + input->n_slots - 1; slot > input->first_slot; slot--) {
        above += by_warp[slot];
        total += by_warp[slot] = above * (self->places[slot] - self->places[slot - 1]);
    }
    by_warp[input->first_slot] = 0;
    w->gradient[KITH_N_GLOBAL + number] = total;
}

static bool differentiate_axes(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const kith_metric_work *w = context;
    const kith_learned_space *self = w->learning->space;
    for (size_t axis = first; axis < end; axis++) {
        float *by_place = w->by_place + axis * w->points.stride;
        w->learning->kernels->learning.soft_gradient(&w->points, axis, w->slopes, by_place);
        if (axis < self->n_numbers)
            differentiate_number(w, axis, by_place);
        for (size_t query = 0; self->is_category[axis] && query < BATCH; query++)
            w->gradient[KITH_N_GLOBAL + axis - self->n_scores] +=
                w->costs[axis] * by_place[w->points.n_candidates + query];
    }
    return true;
}

kith_status kith_metric_loss(kith_metric_work *work, const kith_metric_batch *batch, double factor,
                             double *loss, float *gradient)
{
    const kith_learned_space *self = work->learning->space;
    kith_job *job = work->learning->job;
    work->fold = batch->fold;
    work->factor = factor / BATCH;
    work->gradient = memset(gradient, 0, kith_metric_size(self) * sizeof *gradient);
    memset(work->queries, 0, sizeof work->queries);
    list_points(work, batch);
    const size_t n_axes = work->points.n_axes, stride = work->points.stride;
    const double n = (double)stride;
    KITH_TRY(kith_parallel_ranges(job, n_axes, 1, n, place_axes, work));
    KITH_TRY(kith_parallel_ranges(job, BATCH, 2 * KITH_SOFT_QUERIES,
                                  n * (0.03 * (double)n_axes + 1), predict_queries, work));
    KITH_TRY(kith_parallel_ranges(job, n_axes, 1, 0.06 * n * BATCH, differentiate_axes, work));

    for (size_t i = KITH_N_GLOBAL; i < kith_first_warp(self); i++)
        gradient[KITH_TEMPERATURE] += gradient[i];
    for (size_t i = self->n_numbers * stride; i < work->points.n_numbers * stride; i++)
        gradient[KITH_SCORE_GAIN] += work->by_place[i] * work->axes[i];
    *loss = 0;
    for (size_t query = 0; query < BATCH; query++) {
        *loss += work->queries[query].loss / BATCH;
        gradient[KITH_SMOOTHING] += (float)work->queries[query].by_smoothing;
        gradient[KITH_SHARPENING] += (float)work->queries[query].by_sharpening;
    }
    return KITH_OK;
}
