/* Fitting the networks, one without each fold. The additive part is fitted first, and then all of
 * it, while the held-out folds still gain. So where columns do not interact, the hidden layer adds
 * nothing. */
#include <math.h>

#include "base/elementary.h"
#include "transform/learned/learning.h"

typedef struct {
    kith_optimiser optimiser;
    kith_sampler training, held_out;
    kith_network_work work;
    float *current, *average; /* networks */
    double loss;              /* of the average, on the held-out rows */
} trainer;

typedef struct {
    kith_learning *learning;
    float *rates, *precisions; /* of each parameter */
    size_t n_steps;            /* in a round */
    double lowest_loss;
    trainer trainers[KITH_LEARNED_FOLDS];
} training;

/* The standard deviations of the priors, for the units that go straight to the scores and for the
 * hidden ones, and the factors of their rates. */
typedef struct {
    double direct, hidden, direct_rate, hidden_rate;
} slot_rule;

static const slot_rule slope_rule = {0.5, 0.5, 1, 1}, knot_rule = {0.3, 0.2, 1, 0.5},
                       level_rule = {0.3, 0.3, 1, 0.5}, bias_rule = {100, 100, 1, 1};
/* A word's weight is a fraction of 1, so its parameters must be larger. */
static const slot_rule word_rule = {4, 0.3, 5, 0.5};

static void set_rule(training *t, size_t parameter, double rate, double deviation)
{
    t->rates[parameter] = (float)rate;
    t->precisions[parameter] = (float)(1 / (deviation * deviation));
}

static void set_rules(training *t, double direct_rate, double hidden_rate)
{
    const kith_learned_space *self = t->learning->space;
    const size_t width = self->width, n_scores = self->n_scores;
    const double unit =
        t->learning->values ? 0.4 : 1; /* a standard score moves less than a logit */
    const kith_learned_input *input = self->inputs, *end = input + self->n_inputs;
    for (size_t slot = 0; slot < self->n_slots; slot++) {
        while (input < end && slot >= input->first_slot + input->n_slots)
            input++;
        const slot_rule rule = input == end                         ? bias_rule
                               : input->kind == KITH_INPUT_TEXT     ? word_rule
                               : input->kind == KITH_INPUT_CATEGORY ? level_rule
                               : slot == input->first_slot          ? slope_rule
                                                                    : knot_rule;
        for (size_t u = 0; u < n_scores; u++)
            set_rule(t, slot * width + u, direct_rate * rule.direct_rate * unit,
                     rule.direct * unit);
        for (size_t u = n_scores; u < width; u++)
            set_rule(t, slot * width + u, hidden_rate * rule.hidden_rate, rule.hidden);
    }
    for (size_t u = n_scores; u < width; u++)
        for (size_t s = 0; s < n_scores; s++)
            set_rule(t, self->n_slots * width + u * kith_padded(n_scores) + s, hidden_rate * unit,
                     0.5 * unit);
}

static void draw_hidden(const kith_learned_space *self, double deviation, kith_random *random,
                        float *units)
{
    for (size_t u = self->n_scores; u < self->width; u++)
        units[u] = (float)((kith_random_unit(random) - 0.5) * sqrt(12) * deviation);
}

/* The hidden units start as random planes, and the scores as the priors. */
static void start_parameters(kith_learning *learning, float *parameters)
{
    const kith_learned_space *self = learning->space;
    const size_t width = self->width, n_scores = self->n_scores;
    for (size_t i = 0; i < self->n_numbers + self->n_categories; i++) {
        const kith_learned_input *input = &self->inputs[i];
        const size_t end = input->first_slot + (i < self->n_numbers ? 1 : input->n_slots);
        for (size_t slot = input->first_slot; slot < end; slot++) {
            /* Little could be learned to undo the start of a rare level. */
            const double count = learning->shares[slot] * (double)learning->n_rows;
            draw_hidden(self, count / (count + 50) / sqrt((double)self->n_inputs),
                        &learning->random, parameters + slot * width);
        }
    }
    float *biases = parameters + (self->n_slots - 1) * width, *outputs = biases + width;
    draw_hidden(self, 0.3, &learning->random, biases);
    const double *priors = learning->codes ? NULL : learning->priors;
    for (size_t s = 0; s < n_scores; s++) {
        outputs[s * kith_padded(n_scores) + s] = 1;
        if (priors)
            biases[s] = (float)kith_log(n_scores > 1 ? priors[s] : priors[1] / priors[0]);
    }
}

static kith_status start(training *t, kith_arena *memory)
{
    kith_learning *learning = t->learning;
    kith_learned_space *self = learning->space;
    const size_t size = kith_network_size(self);
    t->rates = kith_arena_zeroed(memory, size, sizeof(float));
    t->precisions = kith_arena_zeroed(memory, size, sizeof(float));
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++) {
        trainer *one = &t->trainers[fold];
        one->optimiser = kith_optimiser_create(size, t->rates, t->precisions, memory);
        one->training = kith_sampler_create(learning, fold, false, memory);
        one->held_out = kith_sampler_create(learning, fold, true, memory);
        one->work = kith_network_work_create(self, memory);
        one->current = kith_arena_take(memory, size, sizeof(float));
        one->average = kith_arena_take(memory, size, sizeof(float));
        if (memory->failed)
            return KITH_ERR_MEMORY;
        for (size_t i = 0, row; i < one->held_out.n_rows; i++)
            kith_sampler_draw(&one->held_out, 1, &row); /* so that its first rows are a sample */
        start_parameters(learning, one->optimiser.state.values);
        kith_network_expand(learning, one->optimiser.state.values, one->current);
        memcpy(one->average, one->current, size * sizeof(float));
        memcpy(self->networks[fold], one->current, size * sizeof(float));
    }
    return KITH_OK;
}

static void take_step(const kith_learning *learning, trainer *one)
{
    enum { N = KITH_NETWORK_BATCH };
    kith_optimiser *optimiser = &one->optimiser;
    size_t rows[N];
    kith_sampler_draw(&one->training, N, rows);
    const double loss = kith_network_loss(learning, one->current, rows, N, &one->work);
    if (learning->values || learning->codes)
        kith_optimiser_note_errors(optimiser, loss / (double)(N * learning->space->n_scores));
    kith_network_gradient(learning, one->current, rows, N, (float)(1 / (optimiser->variance * N)),
                          &one->work, optimiser->state.gradient);
    kith_optimiser_step(optimiser, learning->kernels, 1, (double)one->training.n_rows);
    kith_network_expand(learning, optimiser->state.values, one->current);
}

/* The steps are noisy, so what counts is a running average of the networks. */
static void run_round(void *context, size_t fold, size_t worker)
{
    enum { ENOUGH_HELD_OUT = 4096 };
    (void)worker;
    training *t = context;
    trainer *one = &t->trainers[fold];
    const size_t size = kith_network_size(t->learning->space);
    const float recency = 1.5F / (float)t->n_steps;
    for (size_t step = 0; step < t->n_steps && kith_job_continues(t->learning->job); step++) {
        take_step(t->learning, one);
        for (size_t i = 0; i < size; i++)
            one->average[i] += (one->current[i] - one->average[i]) * recency;
    }
    const size_t n_rows = kith_min(one->held_out.n_rows, ENOUGH_HELD_OUT);
    one->loss = 0;
    for (size_t first = 0; first < n_rows; first += KITH_NETWORK_BATCH)
        one->loss += kith_network_loss(t->learning, one->average, one->held_out.rows + first,
                                       kith_min(n_rows - first, KITH_NETWORK_BATCH), &one->work);
}

/* Runs rounds until they stop lowering the held-out loss, and keeps the networks of the lowest. */
static kith_status run_rounds(training *t, size_t max_rounds, size_t patience)
{
    const double least_gain = 0.002;
    kith_learned_space *self = t->learning->space;
    kith_job *job = t->learning->job;
    size_t round = 0;
    for (size_t n_idle = 0; round < max_rounds && n_idle < patience; round++) {
        if (!kith_parallel_for(job, job->run.n_threads, KITH_LEARNED_FOLDS, run_round, t))
            return KITH_ERR_CANCELLED;
        double loss = 0;
        for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++)
            loss += t->trainers[fold].loss;
        n_idle = loss < t->lowest_loss * (1 - least_gain) ? 0 : n_idle + 1;
        for (size_t fold = 0; loss < t->lowest_loss && fold < KITH_LEARNED_FOLDS; fold++)
            memcpy(self->networks[fold], t->trainers[fold].average,
                   kith_network_size(self) * sizeof(float));
        t->lowest_loss = fmin(t->lowest_loss, loss);
        kith_job_advance(job, KITH_ROUND_WORK);
    }
    kith_job_advance(job, KITH_ROUND_WORK * (max_rounds - round));
    return KITH_OK;
}

static void score_rows(void *context, size_t fold, size_t worker)
{
    (void)worker;
    const training *t = context;
    const kith_learning *learning = t->learning;
    const kith_network_work *work = &t->trainers[fold].work;
    const size_t n_scores = learning->space->n_scores;
    for (size_t first = 0; first < learning->n_rows; first += KITH_NETWORK_BATCH) {
        const size_t n = kith_min(learning->n_rows - first, KITH_NETWORK_BATCH);
        size_t rows[KITH_NETWORK_BATCH];
        for (size_t i = 0; i < n; i++)
            rows[i] = first + i;
        kith_network_run(learning, learning->space->networks[fold], rows, n, work);
        for (size_t i = 0; i < n; i++)
            memcpy(learning->scores[fold] + (first + i) * n_scores,
                   work->scores + i * kith_padded(n_scores), n_scores * sizeof(float));
    }
}

kith_status kith_learn_networks(kith_learning *learning)
{
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    /* More rows earn more steps, but fewer passes over each. */
    const size_t n_steps = kith_max((size_t)(0.7 * sqrt((double)learning->n_rows)), 8);
    training t = {learning, .n_steps = n_steps, .lowest_loss = INFINITY};
    KITH_TRY(start(&t, &memory));
    set_rules(&t, 0.04, 0);
    KITH_TRY(run_rounds(&t, KITH_ADDITIVE_ROUNDS, 2));
    set_rules(&t, 0.01, 0.02);
    KITH_TRY(run_rounds(&t, KITH_HIDDEN_ROUNDS, 3));
    kith_job *job = learning->job;
    return kith_parallel_for(job, job->run.n_threads, KITH_LEARNED_FOLDS, score_rows, &t)
               ? KITH_OK
               : KITH_ERR_CANCELLED;
}
