/* A network is an additive model, plus one hidden layer of additive models for what the columns do
 * together. Each unit is piecewise linear in each number (Gorishniy et al., "On embeddings for
 * numerical features in tabular deep learning", 2022).
 *
 * A number's parameters are a slope, in its first slot, and for each later knot a departure from
 * that slope. With Gaussian priors on those, a curve is a line plus a random walk. */
#include <math.h>

#include "base/elementary.h"
#include "transform/learned/learning.h"

kith_network_work kith_network_work_create(const kith_learned_space *self, kith_arena *memory)
{
    const size_t batch_bytes = KITH_NETWORK_BATCH * sizeof(float);
    kith_network_work work;
    work.units = kith_arena_take(memory, self->width, batch_bytes);
    work.scores = kith_arena_take(memory, kith_padded(self->n_scores), batch_bytes);
    work.by_unit = kith_arena_take(memory, self->width, batch_bytes);
    work.by_network = kith_arena_take(memory, kith_network_size(self), sizeof(float));
    work.transposed = kith_arena_take(memory, self->width, self->n_scores * sizeof(float));
    return work;
}

/* Each number's curves get a mean of 0. */
void kith_network_expand(const kith_learning *learning, const float *restrict parameters,
                         float *restrict network)
{
    const kith_learned_space *self = learning->space;
    const size_t width = self->width;
    size_t end = 0;
    for (const kith_learned_input *input = self->inputs; input < self->inputs + self->n_numbers;
         input++) {
        const float *slopes = parameters + input->first_slot * width;
        float *first = memset(network + input->first_slot * width, 0, width * sizeof *first);
        end = input->first_slot + input->n_slots;
        for (size_t slot = input->first_slot + 1; slot < end; slot++) {
            const float rise = learning->rises[slot], root = sqrtf(rise),
                        share = learning->shares[slot];
            for (size_t u = 0, i = slot * width; u < width; u++, i++) {
                network[i] = slopes[u] * rise + parameters[i] * root;
                first[u] -= network[i] * share;
            }
        }
        for (size_t i = (input->first_slot + 1) * width; i < end * width; i += width)
            for (size_t u = 0; u < width; u++)
                network[i + u] += network[i + u - width];
    }
    memcpy(network + end * width, parameters + end * width,
           (kith_network_size(self) - end * width) * sizeof *network);
}

/* Its transpose, for a gradient. It spoils `by_network`. */
static void contract(const kith_learning *learning, float *restrict by_network,
                     float *restrict by_parameter)
{
    const kith_learned_space *self = learning->space;
    const size_t width = self->width;
    size_t end = 0;
    for (const kith_learned_input *input = self->inputs; input < self->inputs + self->n_numbers;
         input++) {
        const float *total = by_network + input->first_slot * width;
        float *by_slope =
            memset(by_parameter + input->first_slot * width, 0, width * sizeof *by_slope);
        end = input->first_slot + input->n_slots;
        for (size_t i = (end - 1) * width; i > input->first_slot * width; i -= width)
            for (size_t u = 0; u < width; u++)
                by_network[i + u - width] += by_network[i + u];
        for (size_t slot = input->first_slot + 1; slot < end; slot++) {
            const float rise = learning->rises[slot], root = sqrtf(rise),
                        share = learning->shares[slot];
            for (size_t u = 0, i = slot * width; u < width; u++, i++) {
                float by_rise = by_network[i] - total[u] * share;
                by_slope[u] += by_rise * rise;
                by_parameter[i] = by_rise * root;
            }
        }
    }
    memcpy(by_parameter + end * width, by_network + end * width,
           (kith_network_size(self) - end * width) * sizeof *by_network);
}

void kith_network_run(const kith_learning *learning, const float *network, const size_t *rows,
                      size_t n_rows, const kith_network_work *work)
{
    const kith_learned_space *self = learning->space;
    for (size_t i = 0; i < n_rows; i++)
        learning->kernels->learning.add_terms(learning->terms + rows[i] * self->n_terms,
                                              self->n_terms, network, self->width,
                                              work->units + i * self->width);
    kith_network_score(self, learning->kernels, network, work->units, n_rows, work->scores);
}

static double squared_loss(const float *wanted, size_t n_scores, float *scores)
{
    double loss = 0;
    for (size_t s = 0; s < n_scores; s++) {
        scores[s] -= wanted[s];
        loss += scores[s] * scores[s] / 2;
    }
    return loss;
}

/* The floor keeps a few wrong labels from deciding when learning stops. */
static double log_loss(size_t own, size_t n_scores, float *scores)
{
    const size_t first = n_scores == 1;
    double shares[KITH_MAX_SCORES];
    shares[0] = 0;
    for (size_t s = 0; s < n_scores; s++)
        shares[first + s] = scores[s];
    kith_softmax(shares, first + n_scores);
    for (size_t s = 0; s < n_scores; s++)
        scores[s] = (float)(shares[first + s] - (first + s == own));
    return -kith_log(fmax(shares[own], 1e-3));
}

double kith_network_loss(const kith_learning *learning, const float *network, const size_t *rows,
                         size_t n_rows, const kith_network_work *work)
{
    const size_t n_scores = learning->space->n_scores;
    const int32_t *classes = learning->rows->targets.classes;
    kith_network_run(learning, network, rows, n_rows, work);
    double loss = 0;
    for (size_t i = 0; i < n_rows; i++) {
        float *scores = work->scores + i * kith_padded(n_scores);
        if (!classes)
            loss += squared_loss(learning->values + rows[i], 1, scores);
        else if (learning->codes)
            loss += squared_loss(learning->codes + (size_t)classes[rows[i]] * n_scores, n_scores,
                                 scores);
        else
            loss += log_loss((size_t)classes[rows[i]], n_scores, scores);
    }
    return loss;
}

void kith_network_gradient(const kith_learning *learning, const float *network, const size_t *rows,
                           size_t n_rows, float factor, const kith_network_work *work,
                           float *gradient)
{
    const kith_learned_space *self = learning->space;
    const kith_kernels *kernels = learning->kernels;
    const size_t width = self->width, n_scores = self->n_scores, n_padded = kith_padded(n_scores);
    const size_t n_table = self->n_slots * width;
    for (size_t i = 0; i < n_rows * n_padded; i++)
        work->scores[i] *= factor;
    kernels->multiply(&(kith_floats){work->units, width, n_rows, 1, width}, work->scores, n_padded,
                      n_padded, work->by_network + n_table);

    for (size_t s = 0; s < n_scores; s++)
        for (size_t u = 0; u < width; u++)
            work->transposed[s * width + u] = network[n_table + u * n_padded + s];
    kernels->multiply(&(kith_floats){work->scores, n_rows, n_scores, n_padded, 1}, work->transposed,
                      width, width, work->by_unit);
    memset(work->by_network, 0, n_table * sizeof(float));
    for (size_t i = 0; i < n_rows; i++) {
        float *restrict by_unit = work->by_unit + i * width;
        const float *units = work->units + i * width;
        for (size_t u = n_scores; u < width; u++)
            by_unit[u] = units[u] > 0 ? by_unit[u] : 0;
        kernels->learning.spread_terms(learning->terms + rows[i] * self->n_terms, self->n_terms,
                                       by_unit, width, work->by_network);
    }
    contract(learning, work->by_network, gradient);
}
