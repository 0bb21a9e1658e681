/* The learned space; docs/learned-space.md describes the method.
 *
 * A row's point has a warped value for each number, the scores that small networks give the row,
 * and its categories. All of that is fitted so that a vote of the nearest points under Manhattan
 * distance, weighted by exp(-distance), predicts rows that were left out. */
#ifndef KITH_TRANSFORM_LEARNED_LEARNED_H
#define KITH_TRANSFORM_LEARNED_LEARNED_H

#include "base/memory.h"
#include "kernels/kernels.h"
#include "transform/transform.h"

enum {
    KITH_LEARNED_FOLDS = 4,
    KITH_UNSEEN = KITH_LEARNED_FOLDS, /* the fold of a row that no network saw */
    KITH_MAX_SCORES = 32,
    KITH_HIDDEN_UNITS = 32, /* at least: padding adds some */
    KITH_NETWORK_BATCH = 128,

    KITH_MAX_WORD_TERMS = 64, /* the heaviest words of a text stand for it */
};

/* In the order in which the inputs come. A gap says whether a number is missing, and is itself
 * treated as a number. */
typedef enum {
    KITH_INPUT_NUMBER,
    KITH_INPUT_GAP,
    KITH_INPUT_CATEGORY,
    KITH_INPUT_TEXT,
    KITH_N_INPUT_KINDS
} kith_input_kind;

/* What the networks know of a feature. It has a slot for each knot, common level or common word,
 * and a row has terms in some of those: two for the knots on either side, one for its level, or one
 * for each word. */
typedef struct {
    kith_input_kind kind;
    size_t feature;
    size_t first_slot, n_slots, first_term, n_terms;
    double median; /* stands in for a missing number */
    size_t n_codes;
    int32_t *slots; /* of each level or word, counted from the first slot; or -1 */
} kith_learned_input;

/* Of any level or word, even one that came after the learning; or -1. */
static inline int32_t kith_input_slot(const kith_learned_input *input, double code)
{
    return code >= 0 && code < (double)input->n_codes ? input->slots[(size_t)code] : -1;
}

/* A point's axes are the numbers, then the scores, then the categories. */
typedef struct {
    kith_transform base;
    size_t n_inputs, n_numbers, n_categories;
    kith_learned_input *inputs;
    size_t n_slots, n_terms; /* of all inputs, and then one that every row has */
    size_t n_knots;          /* the numbers' slots */
    double *knots;           /* ascending within a number */

    /* A network has `width` units for each slot, and then the padded scores for each unit. The
     * first units go straight to the scores, and the others through a rectifier. */
    size_t n_scores, width;
    float *networks[KITH_LEARNED_FOLDS]; /* each was fitted without that fold */
    /* A score is the log odds of a class, or the target in units of its spread, or neither. */
    int32_t score_classes[KITH_MAX_SCORES];
    double target_spread;

    uint64_t first_number; /* of the rows that it was learned from */
    size_t n_folded;
    uint8_t *folds; /* of each row number from that one on */

    float *places;     /* of each knot on its axis */
    double score_gain; /* from a score to its place */
    double *weights;   /* of each axis */
    bool *is_category; /* likewise */
    kith_vote_tuning vote;
} kith_learned_space;

static inline size_t kith_learned_axes(const kith_learned_space *self)
{
    return self->n_numbers + self->n_scores + self->n_categories;
}

/* Of a number or a category. */
static inline size_t kith_input_axis(const kith_learned_space *self, size_t input)
{
    return input < self->n_numbers ? input : input + self->n_scores;
}

static inline size_t kith_network_size(const kith_learned_space *self)
{
    return (self->n_slots + kith_padded(self->n_scores)) * self->width;
}

/* ---- space.c ---- */

/* Given the inputs' kinds and lengths and the number of scores, sets all other counts, and makes
 * room for the networks and the axes. Check the arena afterwards. */
void kith_learned_lay_out(kith_learned_space *self);

/* Writes a row's terms. */
void kith_learned_encode(const kith_learned_space *self, const kith_rows *rows, size_t row,
                         kith_term *terms);

/* Where a number lies on its axis, given the upper of its two terms. */
static inline float kith_number_place(const kith_learned_space *self, kith_term upper)
{
    return (1 - upper.weight) * self->places[upper.slot - 1] +
           upper.weight * self->places[upper.slot];
}

/* Rectifies the rows' units, and writes their padded scores. */
void kith_network_score(const kith_learned_space *self, const kith_kernels *kernels,
                        const float *network, float *units, size_t n_rows, float *scores);

/* Writes the rows' points. A row is scored by all networks, unless the rows are left out: then
 * only by the one that never saw it. A failure has no message. */
kith_status kith_learned_points(const kith_learned_space *self, const kith_kernels *kernels,
                                const kith_rows *rows, kith_job *job, float *points);

/* ---- fit.c ---- */

/* Why no space can be learned from these rows, in words that follow "a learned space needs"; or
 * NULL. */
const char *kith_why_not_learnable(const kith_rows *rows);

/* ---- screen.c ---- */

/* Writes, for each feature, whether it is a text whose words clearly add to what the other features
 * say of the targets. The rows must be learnable. */
kith_status kith_screen_texts(const kith_rows *rows, const kith_run *run, bool *is_useful,
                              kith_error *error);

/* ---- attribution.c ---- */

/* Writes what each feature adds to the distance between two rows, its part in the scores too. */
kith_status kith_learned_attribute(const kith_learned_space *self, const kith_rows *rows_a,
                                   size_t a, const kith_rows *rows_b, size_t b, double *parts,
                                   kith_error *error);

/* Writes how far each feature pushes the scores of two rows apart, or pulls them together if that
 * is negative. */
kith_status kith_learned_trace(const kith_learned_space *self, const kith_rows *rows, size_t a,
                               size_t b, double *parts, kith_error *error);

/* Writes, for each of an input's first `n_slots`, the mean scores of the listed rows if they had
 * that knot or level. */
kith_status kith_learned_effects(const kith_learned_space *self, const kith_learned_input *input,
                                 size_t n_slots, const kith_rows *rows, const size_t *list,
                                 size_t n_listed, double *scores, kith_error *error);

/* ---- serialize.c ---- */

void kith_learned_save(const kith_transform *base, kith_writer *writer);
kith_transform *kith_learned_load(kith_reader *reader, const kith_features *features);

/* ---- update.c ---- */

/* A copy for `after`, which are the rows `before` with other codes for their levels, words and
 * classes, and then any that were added. NULL if there is no memory. */
kith_transform *kith_learned_recode(const kith_learned_space *old, const kith_rows *before,
                                    const kith_rows *after);

/* Whether so many rows were added that the space should be learned again. */
kith_status kith_learned_is_outgrown(const kith_learned_space *self, const kith_rows *rows,
                                     bool *is_outgrown, kith_error *error);

#endif
