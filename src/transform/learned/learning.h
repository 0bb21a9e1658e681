/* The steps of learning a space: the inputs, then the scores, then the distance. None of their
 * failures has a message. */
#ifndef KITH_TRANSFORM_LEARNED_LEARNING_H
#define KITH_TRANSFORM_LEARNED_LEARNING_H

#include "base/random.h"
#include "transform/learned/learned.h"

/* Start it with the first six, and end it with kith_learning_end. */
typedef struct {
    kith_learned_space *space;
    const kith_rows *rows;
    const kith_kernels *kernels;
    kith_job *job;
    kith_random random;
    bool without_texts;

    size_t n_rows;
    uint8_t *folds;   /* of each row */
    float *periods;   /* likewise, the rank of its time; NULL without times */
    float *values;    /* likewise, standardised; NULL in classification */
    kith_term *terms; /* likewise */
    double *priors;   /* of each class */
    float *codes;     /* the scores to give each class, if there are more classes than scores */
    float *rises;     /* to each knot from the one before, before any learning */
    float *shares;    /* of the rows that have each slot, or a later one of its number */
    float *scores[KITH_LEARNED_FOLDS]; /* of each row, by each network */
    kith_arena memory;
} kith_learning;

/* The job's total. A round of the networks takes about as long as four steps of the distance. */
enum {
    KITH_ADDITIVE_ROUNDS = 5,
    KITH_HIDDEN_ROUNDS = 25,
    KITH_ROUND_WORK = 4,
    KITH_SAMPLE_STEPS = 160,
    KITH_NEIGHBOUR_STEPS = 128,
};

/* ---- fit.c ---- */

/* The rows to learn from: a view of all, unless they are very many. */
kith_status kith_learning_sample(const kith_rows *all, uint64_t seed, kith_rows *sample,
                                 kith_error *error);

/* ---- prepare.c ---- */

/* Deals the folds, lays out the space, and encodes the rows and their targets. */
kith_status kith_learning_prepare(kith_learning *learning);

static inline void kith_learning_end(kith_learning *learning)
{
    kith_arena_release(&learning->memory);
}

/* ---- inputs.c ---- */

typedef struct {
    double low, high;
} kith_bulk;

/* The range of some ascending values, but for those far beyond the rest of their tail. */
kith_bulk kith_find_bulk(const double *sorted, size_t n);

static inline double kith_clip(double value, kith_bulk bulk)
{
    return value < bulk.low ? bulk.low : value > bulk.high ? bulk.high : value;
}

/* Sets the inputs, their knots and their rises. */
kith_status kith_learn_inputs(kith_learning *learning);

/* ---- network_loss.c ---- */

/* Room for a batch of up to KITH_NETWORK_BATCH rows. */
typedef struct {
    float *units, *scores; /* of each row; the scores are padded */
    float *by_unit, *by_network, *transposed;
} kith_network_work;

/* Check the arena afterwards. */
kith_network_work kith_network_work_create(const kith_learned_space *self, kith_arena *memory);

/* From parameters to the network that they stand for, which is as long. */
void kith_network_expand(const kith_learning *learning, const float *parameters, float *network);

/* Sets the units and the scores of the listed rows. */
void kith_network_run(const kith_learning *learning, const float *network, const size_t *rows,
                      size_t n_rows, const kith_network_work *work);

/* Runs the rows, and returns the sum of their log losses or half squared errors. In place of each
 * score it leaves the derivative by it. */
double kith_network_loss(const kith_learning *learning, const float *network, const size_t *rows,
                         size_t n_rows, const kith_network_work *work);

/* Goes on to write the gradient of that loss, times `factor`, by the parameters. */
void kith_network_gradient(const kith_learning *learning, const float *network, const size_t *rows,
                           size_t n_rows, float factor, const kith_network_work *work,
                           float *gradient);

/* ---- networks.c ---- */

/* Sets the networks, and the rows' scores. */
kith_status kith_learn_networks(kith_learning *learning);

/* ---- metric_loss.c ---- */

enum { KITH_METRIC_BATCH = 64, KITH_MAX_CANDIDATES = 4096 };

/* A step's work grows with its candidates times the axes, so a wide space has fewer. */
static inline size_t kith_most_candidates(const kith_learned_space *self)
{
    return kith_min(kith_max((1 << 19) / kith_learned_axes(self), KITH_MAX_CANDIDATES / 4),
                    KITH_MAX_CANDIDATES);
}

/* The metric's parameters are logarithms of factors. After these come one for each number and
 * category, and then one for each knot. */
enum { KITH_TEMPERATURE, KITH_SCORE_GAIN, KITH_SMOOTHING, KITH_SHARPENING, KITH_N_GLOBAL };

static inline size_t kith_first_warp(const kith_learned_space *self)
{
    return KITH_N_GLOBAL + self->n_numbers + self->n_categories;
}

static inline size_t kith_metric_size(const kith_learned_space *self)
{
    return kith_padded(kith_first_warp(self) + self->n_knots);
}

/* Writes the probabilities for the classes' shares of a vote, as kith_vote_tuning defines them for
 * a near query, and the logarithms of the smoothed shares. The three arrays may be one. */
void kith_learning_probabilities(const kith_learning *learning, const double *shares, double *logs,
                                 double *probabilities);

/* Sets the space's places, gain, weights and vote. */
void kith_metric_apply(const kith_learning *learning, const float *parameters);

/* Queries from one fold, each to be predicted from the candidates that may judge it. */
typedef struct {
    size_t fold;
    size_t queries[KITH_METRIC_BATCH];
    size_t candidates[KITH_MAX_CANDIDATES], n_candidates;
} kith_metric_batch;

typedef struct kith_metric_work kith_metric_work;

/* Check the arena afterwards. */
kith_metric_work *kith_metric_work_create(const kith_learning *learning, kith_arena *memory);

/* Gives the queries' mean log loss or half squared error in the space as it is, and writes the
 * gradient of that, times `factor`. */
kith_status kith_metric_loss(kith_metric_work *work, const kith_metric_batch *batch, double factor,
                             double *loss, float *gradient);

/* ---- metric.c ---- */

kith_status kith_learn_metric(kith_learning *learning);

/* ---- optimiser.c ---- */

/* Adam on parameters that start at 0. */
typedef struct {
    kith_adam state;
    double momentum_decay, power_decay; /* so far */
    /* Of recent errors. Squared errors count in units of it, so that a prior weighs less where
     * there is less noise. */
    double variance;
} kith_optimiser;

/* Check the arena afterwards. */
kith_optimiser kith_optimiser_create(size_t n_parameters, const float *rates,
                                     const float *precisions, kith_arena *memory);

/* Takes in a batch's mean of half squared errors. */
void kith_optimiser_note_errors(kith_optimiser *self, double loss);

/* The gradient is that of the mean loss over `n_rows`, against which the prior is weighed. */
void kith_optimiser_step(kith_optimiser *self, const kith_kernels *kernels, double rate,
                         double n_rows);

/* Endless batches of some rows, each of which comes once before any comes again. */
typedef struct {
    size_t *rows, n_rows, next;
    kith_random random;
} kith_sampler;

/* Of the rows that are in the fold or, unless `inside`, of those that are not. Check the arena
 * afterwards. */
kith_sampler kith_sampler_create(kith_learning *learning, size_t fold, bool inside,
                                 kith_arena *memory);
void kith_sampler_draw(kith_sampler *self, size_t n, size_t *rows);

/* ---- heavy_tails.c ---- */

/* What a row weighs against the metric's priors: 1, or less if a few targets make up the variance.
 */
double kith_row_worth(const kith_learning *learning);

/* By how much to lower the logarithm of all distances, from the neighbours of these rows. */
double kith_find_softening(const kith_learning *learning, const size_t *queries,
                           const kith_neighbours *lists);

/* ---- far_queries.c ---- */

/* Sets how far the probabilities of far queries shrink, from the neighbours of these rows. */
kith_status kith_learn_far_queries(const kith_learning *learning, const size_t *queries,
                                   const kith_neighbours *lists);

#endif
