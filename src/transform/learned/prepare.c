/* What both the scores and the distance are learned from: folds, terms and targets. */
#include <math.h>

#include "base/select.h"
#include "transform/learned/learning.h"

/* The fold with the fewest rows of a class, and among those the smallest. */
static uint8_t emptiest_fold(const size_t *of_class, const size_t *totals)
{
    size_t best = 0;
    for (size_t fold = 1; fold < KITH_LEARNED_FOLDS; fold++)
        if (of_class[fold] < of_class[best] ||
            (of_class[fold] == of_class[best] && totals[fold] < totals[best]))
            best = fold;
    return (uint8_t)best;
}

/* Groups stay whole. They are dealt in random order, each by the class of one of its rows. */
static void deal_groups(kith_learning *learning, kith_arena *scratch)
{
    const kith_rows *rows = learning->rows;
    const size_t n_rows = learning->n_rows;
    size_t totals[KITH_LEARNED_FOLDS] = {0};
    size_t *counts = kith_arena_zeroed(scratch, rows->targets.n_classes + 1, sizeof totals);
    size_t *sizes = kith_arena_zeroed(scratch, n_rows, sizeof *sizes); /* 0 once it is dealt */
    uint8_t *of_group = kith_arena_take(scratch, n_rows, 1);
    kith_sampler order = kith_sampler_create(learning, KITH_UNSEEN, false, scratch);
    if (scratch->failed)
        return;
    for (size_t row = 0; row < n_rows; row++)
        sizes[rows->groups ? rows->groups[row] : row]++;
    for (size_t i = 0, row; i < n_rows; i++) {
        kith_sampler_draw(&order, 1, &row);
        const size_t group = rows->groups ? rows->groups[row] : row;
        const size_t own = rows->targets.classes ? (size_t)rows->targets.classes[row] : 0;
        size_t *of_class = counts + own * KITH_LEARNED_FOLDS;
        if (sizes[group])
            of_group[group] = emptiest_fold(of_class, totals);
        const uint8_t fold = learning->folds[row] = of_group[group];
        of_class[fold] += sizes[group];
        totals[fold] += sizes[group];
        sizes[group] = 0;
    }
}

/* Each fold is a stretch of time. Equal times have one period, but may be in two folds. */
static void deal_periods(kith_learning *learning, kith_arena *scratch)
{
    const size_t n_rows = learning->n_rows;
    const double *times = learning->rows->times;
    double *sorted = kith_arena_copy(scratch, times, n_rows, sizeof *sorted);
    size_t *n_dealt = kith_arena_zeroed(scratch, n_rows, sizeof *n_dealt);
    if (scratch->failed || !learning->periods)
        return;
    kith_sort_doubles(sorted, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        size_t rank = 0; /* the number of earlier rows */
        for (size_t n = n_rows; n > 1; n -= n / 2)
            rank += sorted[rank + n / 2 - 1] < times[row] ? n / 2 : 0;
        learning->periods[row] = (float)rank;
        learning->folds[row] = (uint8_t)((rank + n_dealt[rank]++) * KITH_LEARNED_FOLDS / n_rows);
    }
}

static kith_status deal_folds(kith_learning *learning)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    if (!(learning->folds = kith_arena_zeroed(&learning->memory, learning->n_rows, 1)))
        return KITH_ERR_MEMORY;
    if (learning->rows->times)
        learning->periods = kith_arena_take(&learning->memory, learning->n_rows, sizeof(float));
    (learning->rows->times ? deal_periods : deal_groups)(learning, &scratch);
    return scratch.failed || learning->memory.failed ? KITH_ERR_MEMORY : KITH_OK;
}

/* Of two classes, only the second has a score. Many classes share the scores: each is to get a
 * random pattern of signs. */
static void encode_classes(kith_learning *learning)
{
    kith_learned_space *self = learning->space;
    const size_t n_classes = learning->rows->targets.n_classes;
    self->n_scores = n_classes == 2 ? 1 : kith_min(n_classes, KITH_MAX_SCORES);
    if (n_classes > KITH_MAX_SCORES)
        learning->codes =
            kith_arena_take(&learning->memory, n_classes, KITH_MAX_SCORES * sizeof(float));
    for (size_t i = 0; learning->codes && i < n_classes * KITH_MAX_SCORES; i++)
        learning->codes[i] = kith_random_bits(&learning->random) & 1 ? 1 : -1;
    for (size_t s = 0; s < self->n_scores; s++)
        self->score_classes[s] = learning->codes ? KITH_NO_CLASS : (int32_t)s + (n_classes == 2);
    if ((learning->priors = kith_arena_take(&learning->memory, n_classes, sizeof(double))))
        kith_class_priors(&learning->rows->targets, learning->n_rows, learning->priors);
}

/* Squared errors would be all about an outlier, so here it counts as the end of the bulk. */
static void encode_values(kith_learning *learning)
{
    const size_t n = learning->n_rows;
    const double *targets = learning->rows->targets.values;
    learning->space->n_scores = 1;
    learning->space->score_classes[0] = KITH_NO_CLASS;
    learning->values = kith_arena_zeroed(&learning->memory, n, sizeof(float));
    double *values = kith_arena_copy(&learning->memory, targets, n, sizeof *values);
    if (learning->memory.failed)
        return;
    kith_sort_doubles(values, n);
    const kith_bulk bulk = kith_find_bulk(values, n);
    const double unit = kith_unit_for(fmax(-bulk.low, bulk.high));
    const double origin = kith_clip(targets[0], bulk) * unit;
    double mean = 0, variance = 0;
    for (size_t row = 0; row < n; row++) {
        values[row] = kith_clip(targets[row], bulk) * unit - origin;
        mean += values[row] / (double)n;
    }
    for (size_t row = 0; row < n; row++)
        variance += (values[row] - mean) * (values[row] - mean) / (double)n;
    learning->space->target_spread = fmin(sqrt(variance) / unit, DBL_MAX);
    for (size_t row = 0; variance > 0 && row < n; row++)
        learning->values[row] = (float)((values[row] - mean) / sqrt(variance));
}

static bool encode_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const kith_learning *learning = context;
    for (size_t row = first; row < end; row++)
        kith_learned_encode(learning->space, learning->rows, row,
                            learning->terms + row * learning->space->n_terms);
    return true;
}

static void measure_shares(kith_learning *learning)
{
    const kith_learned_space *self = learning->space;
    float *shares = learning->shares;
    for (size_t i = 0; i < learning->n_rows * self->n_terms; i++)
        shares[learning->terms[i].slot] += learning->terms[i].weight / (float)learning->n_rows;
    for (const kith_learned_input *input = self->inputs; input < self->inputs + self->n_numbers;
         input++)
        for (size_t slot = input->first_slot + input->n_slots - 1; slot > input->first_slot; slot--)
            shares[slot - 1] += shares[slot];
}

kith_status kith_learning_prepare(kith_learning *learning)
{
    kith_learned_space *self = learning->space;
    kith_arena *memory = &learning->memory;
    const size_t n_rows = learning->n_rows = learning->rows->matrix.n_rows;
    KITH_TRY(deal_folds(learning));
    (learning->rows->targets.classes ? encode_classes : encode_values)(learning);
    KITH_TRY(kith_learn_inputs(learning));
    kith_learned_lay_out(self);
    learning->terms = kith_arena_take(memory, n_rows, self->n_terms * sizeof(kith_term));
    learning->shares = kith_arena_zeroed(memory, self->n_slots, sizeof(float));
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++)
        learning->scores[fold] = kith_arena_take(memory, n_rows, self->n_scores * sizeof(float));
    if (memory->failed || self->base.memory.failed)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_parallel_ranges(learning->job, n_rows, 1024, 10 * (double)self->n_terms,
                                  encode_rows, learning));
    measure_shares(learning);
    return KITH_OK;
}
