/* Whether a text is worth keeping. The networks are fitted to the other features alone, and leave
 * each row with held-out errors. A word then stands for the mean error of the rows that have it in
 * the other folds. A text counts if its words clearly predict the errors. */
#include <math.h>

#include "transform/learned/learning.h"

/* The share of the errors' variance to explain, and how many standard errors above chance that must
 * be. Names, which hint at family and age, stay below. */
static const double least_share = 0.08, least_significance = 5;

/* Added to a word's count, so that a rare one says little. */
static const double prior_count = 2;

/* Writes each row's errors, by the network that did not see it. */
static void find_errors(const kith_learning *learning, const kith_network_work *work, float *errors)
{
    const kith_learned_space *self = learning->space;
    for (size_t row = 0; row < learning->n_rows; row++) {
        kith_network_loss(learning, self->networks[learning->folds[row]], &row, 1, work);
        memcpy(errors + row * self->n_scores, work->scores, self->n_scores * sizeof *errors);
    }
}

/* A word's rows outside one fold. */
typedef struct {
    double count, error;
} word_total;

typedef struct {
    double products, errors_sq, guesses_sq, products_sq;
} correlation;

static void correlate(const kith_learning *learning, const kith_rows *rows, size_t feature,
                      const float *errors, size_t fold, word_total *totals, correlation *sums)
{
    const size_t n_scores = learning->space->n_scores;
    memset(totals, 0, kith_rows_count_words(rows, feature) * sizeof *totals);
    for (size_t row = 0; row < learning->n_rows; row++) {
        const kith_words words = kith_rows_words(rows, row, feature);
        for (size_t i = 0; learning->folds[row] != fold && i < words.n; i++) {
            word_total *total = &totals[words.codes[i] - words.first_code];
            *total = (word_total){total->count + 1, total->error + errors[row * n_scores]};
        }
    }
    for (size_t row = 0; row < learning->n_rows; row++) {
        if (learning->folds[row] != fold)
            continue;
        const kith_words words = kith_rows_words(rows, row, feature);
        double guess = 0, error = errors[row * n_scores];
        for (size_t i = 0; i < words.n; i++) {
            const word_total total = totals[words.codes[i] - words.first_code];
            guess += words.weights[i] * total.error / (total.count + prior_count);
        }
        sums->products += guess * error;
        sums->products_sq += guess * error * guess * error;
        sums->errors_sq += error * error;
        sums->guesses_sq += guess * guess;
    }
}

static kith_status screen(kith_learning *learning, const kith_rows *rows, bool *is_useful)
{
    KITH_TRY(kith_learning_prepare(learning));
    KITH_TRY(kith_learn_networks(learning));
    const size_t n_scores = learning->space->n_scores;
    const kith_network_work work = kith_network_work_create(learning->space, &learning->memory);
    float *errors = kith_arena_take(&learning->memory, learning->n_rows, n_scores * sizeof *errors);
    word_total *totals = kith_arena_take(&learning->memory, rows->words.n_columns, sizeof *totals);
    if (learning->memory.failed)
        return KITH_ERR_MEMORY;
    find_errors(learning, &work, errors);
    for (size_t c = 0; c < rows->matrix.n_columns; c++) {
        correlation sums = {0};
        for (size_t i = 0; kith_rows_count_words(rows, c) && i < n_scores * KITH_LEARNED_FOLDS; i++)
            correlate(learning, rows, c, errors + i / KITH_LEARNED_FOLDS, i % KITH_LEARNED_FOLDS,
                      totals, &sums);
        is_useful[c] =
            sums.products > least_significance * sqrt(sums.products_sq) &&
            sums.products * sums.products > least_share * sums.errors_sq * sums.guesses_sq;
    }
    return KITH_OK;
}

kith_status kith_screen_texts(const kith_rows *rows, const kith_run *run, bool *is_useful,
                              kith_error *error)
{
    const kith_isa *isa;
    KITH_SCOPED_ROWS sample = {0};
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    KITH_TRY(kith_learning_sample(rows, 0, &sample, error));
    kith_job job;
    kith_job_start(&job, run, KITH_ROUND_WORK * (KITH_ADDITIVE_ROUNDS + KITH_HIDDEN_ROUNDS));
    kith_learned_space space = {0};
    kith_learning learning = {&space, &sample, isa->kernels, &job, .without_texts = true};
    kith_status status = screen(&learning, &sample, is_useful);
    kith_learning_end(&learning);
    kith_arena_release(&space.base.memory);
    return kith_fitting_fail(&(kith_fitting){.rows = rows}, status, error);
}
