/* Scores are not the user's columns, so what they do is traced back to the inputs. */
#include <math.h>

#include "base/matrix.h"
#include "transform/learned/learned.h"

/* Two rows, and the way from the second to the first. */
typedef struct {
    const kith_learned_space *space;
    kith_term *terms[2];
    float *units[2];                     /* for each network */
    double differences[KITH_MAX_SCORES]; /* summed over the networks */
    double *slopes; /* for each unit of a network: how fast the scores' distance grows with it */
    kith_arena *memory;
} row_pair;

/* The slope of a unit's output between the two rows. */
static double unit_slope(const row_pair *pair, size_t fold, size_t unit)
{
    const size_t i = fold * pair->space->width + unit;
    const double a = pair->units[0][i], b = pair->units[1][i];
    if (unit < pair->space->n_scores || (a > 0 && b > 0))
        return 1;
    return a > 0 || b > 0 ? fmax(a, b) / fabs(a - b) : 0;
}

static const float *output_weights(const kith_learned_space *self, size_t fold, size_t unit)
{
    return self->networks[fold] + self->n_slots * self->width + unit * kith_padded(self->n_scores);
}

static void compare_scores(row_pair *pair, const kith_kernels *kernels)
{
    const kith_learned_space *self = pair->space;
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++) {
        float *a = pair->units[0] + fold * self->width, *b = pair->units[1] + fold * self->width;
        kernels->learning.add_terms(pair->terms[0], self->n_terms, self->networks[fold],
                                    self->width, a);
        kernels->learning.add_terms(pair->terms[1], self->n_terms, self->networks[fold],
                                    self->width, b);
        for (size_t u = 0; u < self->width; u++)
            for (size_t s = 0; s < self->n_scores; s++)
                pair->differences[s] +=
                    unit_slope(pair, fold, u) * (a[u] - b[u]) * output_weights(self, fold, u)[s];
    }
}

/* With each unit's slope between the rows, the scores' distance is a sum over the terms, exactly:
 * the rescale rule of DeepLIFT (Shrikumar et al., 2017). */
static void trace_scores(const row_pair *pair, size_t fold, double *parts)
{
    const kith_learned_space *self = pair->space;
    for (size_t u = 0; u < self->width; u++) {
        double slope = 0;
        for (size_t s = 0; s < self->n_scores; s++)
            slope += copysign(1, pair->differences[s]) * output_weights(self, fold, u)[s];
        pair->slopes[u] = slope * unit_slope(pair, fold, u);
    }
    for (const kith_learned_input *input = self->inputs; input < self->inputs + self->n_inputs;
         input++)
        for (size_t t = input->first_term; t < input->first_term + input->n_terms; t++) {
            const kith_term a = pair->terms[0][t], b = pair->terms[1][t];
            const float *from_a = self->networks[fold] + a.slot * self->width;
            const float *from_b = self->networks[fold] + b.slot * self->width;
            for (size_t u = 0; u < self->width; u++)
                parts[input->feature] +=
                    pair->slopes[u] * (a.weight * from_a[u] - b.weight * from_b[u]);
        }
}

/* Encodes both rows, and writes how far each feature pushes their scores apart, or pulls them
 * together if that is negative. */
static kith_status compare_rows(row_pair *pair, const kith_rows *rows_a, size_t a,
                                const kith_rows *rows_b, size_t b, double *parts, kith_error *error)
{
    const kith_learned_space *self = pair->space;
    const kith_isa *isa;
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    pair->slopes = kith_arena_take(pair->memory, self->width, sizeof(double));
    for (size_t i = 0; i < 2; i++) {
        pair->terms[i] = kith_arena_take(pair->memory, self->n_terms, sizeof(kith_term));
        pair->units[i] =
            kith_arena_take(pair->memory, self->width, KITH_LEARNED_FOLDS * sizeof(float));
    }
    if (pair->memory->failed)
        return kith_fail_memory(error, "to compare two rows");
    kith_learned_encode(self, rows_a, a, pair->terms[0]);
    kith_learned_encode(self, rows_b, b, pair->terms[1]);
    compare_scores(pair, isa->kernels);
    memset(parts, 0, rows_b->matrix.n_columns * sizeof *parts);
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++)
        trace_scores(pair, fold, parts);
    return KITH_OK;
}

/* The features that push the scores apart share their distance; those that pull get none. */
static void share_scores(const row_pair *pair, size_t n_features, double *parts)
{
    const kith_learned_space *self = pair->space;
    double distance = 0, pushed = 0;
    for (size_t s = 0; s < self->n_scores; s++)
        distance += fabs(pair->differences[s]) * self->score_gain / KITH_LEARNED_FOLDS;
    for (size_t c = 0; c < n_features; c++)
        pushed += parts[c] = fmax(parts[c], 0);
    for (size_t c = 0; pushed > 0 && c < n_features; c++)
        parts[c] *= distance / pushed;
}

kith_status kith_learned_attribute(const kith_learned_space *self, const kith_rows *rows_a,
                                   size_t a, const kith_rows *rows_b, size_t b, double *parts,
                                   kith_error *error)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    row_pair pair = {self, .memory = &scratch};
    KITH_TRY(compare_rows(&pair, rows_a, a, rows_b, b, parts, error));
    share_scores(&pair, rows_b->matrix.n_columns, parts);

    for (size_t i = 0; i < self->n_numbers + self->n_categories; i++) {
        const size_t c = self->inputs[i].feature;
        if (i < self->n_numbers)
            parts[c] += fabsf(kith_number_place(self, pair.terms[0][2 * i + 1]) -
                              kith_number_place(self, pair.terms[1][2 * i + 1]));
        else if (kith_matrix_value(&rows_a->matrix, a, c) !=
                 kith_matrix_value(&rows_b->matrix, b, c))
            parts[c] += self->weights[kith_input_axis(self, i)];
    }
    return KITH_OK;
}

kith_status kith_learned_trace(const kith_learned_space *self, const kith_rows *rows, size_t a,
                               size_t b, double *parts, kith_error *error)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    return compare_rows(&(row_pair){self, .memory = &scratch}, rows, a, rows, b, parts, error);
}

kith_status kith_learned_effects(const kith_learned_space *self, const kith_learned_input *input,
                                 size_t n_slots, const kith_rows *rows, const size_t *list,
                                 size_t n_listed, double *scores, kith_error *error)
{
    const kith_isa *isa;
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    const size_t width = self->width, n_scores = self->n_scores;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_term *terms = kith_arena_take(&scratch, self->n_terms, sizeof *terms);
    float *others = kith_arena_take(&scratch, width, sizeof *others);
    float *units = kith_arena_take(&scratch, n_slots, width * sizeof *units);
    float *own = kith_arena_take(&scratch, n_slots, kith_padded(n_scores) * sizeof *own);
    if (scratch.failed)
        return kith_fail_memory(error, "for a curve");
    memset(scores, 0, n_slots * n_scores * sizeof *scores);
    for (size_t i = 0; i < n_listed; i++) {
        kith_learned_encode(self, rows, list[i], terms);
        memset(terms + input->first_term, 0, input->n_terms * sizeof *terms);
        for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++) {
            const float *network = self->networks[fold],
                        *table = network + input->first_slot * width;
            isa->kernels->learning.add_terms(terms, self->n_terms, network, width, others);
            for (size_t j = 0; j < n_slots * width; j++)
                units[j] = others[j % width] + table[j];
            kith_network_score(self, isa->kernels, network, units, n_slots, own);
            for (size_t j = 0; j < n_slots * n_scores; j++)
                scores[j] += own[j / n_scores * kith_padded(n_scores) + j % n_scores] /
                             (double)(KITH_LEARNED_FOLDS * n_listed);
        }
    }
    return KITH_OK;
}
