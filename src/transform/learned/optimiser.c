/* Stochastic gradient descent: the steps, and the batches of rows. */
#include <math.h>

#include "transform/learned/learning.h"

kith_optimiser kith_optimiser_create(size_t n_parameters, const float *rates,
                                     const float *precisions, kith_arena *memory)
{
    kith_adam state = {n_parameters, .rates = rates, .precisions = precisions};
    state.values = kith_arena_zeroed(memory, n_parameters, sizeof(float));
    state.gradient = kith_arena_zeroed(memory, n_parameters, sizeof(float));
    state.momentum = kith_arena_zeroed(memory, n_parameters, sizeof(float));
    state.power = kith_arena_zeroed(memory, n_parameters, sizeof(float));
    return (kith_optimiser){state, 1, 1, 1};
}

void kith_optimiser_note_errors(kith_optimiser *self, double loss)
{
    self->variance += 0.1 * (2 * loss + 1e-6 - self->variance);
}

void kith_optimiser_step(kith_optimiser *self, const kith_kernels *kernels, double rate,
                         double n_rows)
{
    /* Both averages start at 0, and would at first be too small by these factors. */
    self->momentum_decay *= self->momentum_decay > 0x1p-60 ? 0.9 : 0;
    self->power_decay *= self->power_decay > 0x1p-60 ? 0.99 : 0;
    rate *= sqrt(1 - self->power_decay) / (1 - self->momentum_decay);
    kernels->learning.adam(&self->state, (float)rate, 1 / (float)n_rows);
}

kith_sampler kith_sampler_create(kith_learning *learning, size_t fold, bool inside,
                                 kith_arena *memory)
{
    kith_sampler self = {.rows = kith_arena_take(memory, learning->n_rows, sizeof *self.rows),
                         .random = {kith_random_bits(&learning->random)}};
    for (size_t row = 0; self.rows && row < learning->n_rows; row++)
        if ((learning->folds[row] == fold) == inside)
            self.rows[self.n_rows++] = row;
    return self;
}

/* Fisher and Yates's shuffle, a step at a time. */
void kith_sampler_draw(kith_sampler *self, size_t n, size_t *rows)
{
    for (size_t i = 0; i < n; i++) {
        size_t other = self->next + kith_random_below(&self->random, self->n_rows - self->next);
        rows[i] = self->rows[other];
        self->rows[other] = self->rows[self->next];
        self->rows[self->next] = rows[i];
        self->next = self->next + 1 < self->n_rows ? self->next + 1 : 0;
    }
}
