/* From rows to their terms, and on to their points. */
#include <math.h>

#include "base/matrix.h"
#include "transform/learned/learned.h"

void kith_learned_lay_out(kith_learned_space *self)
{
    for (kith_learned_input *input = self->inputs; input < self->inputs + self->n_inputs; input++) {
        const bool is_number = input->kind < KITH_INPUT_CATEGORY;
        input->first_slot = self->n_slots;
        input->first_term = self->n_terms;
        input->n_terms = is_number ? 2 : input->kind == KITH_INPUT_CATEGORY ? 1 : input->n_terms;
        self->n_slots += input->n_slots;
        self->n_terms += input->n_terms;
        self->n_numbers += is_number;
        self->n_knots += is_number ? input->n_slots : 0;
        self->n_categories += input->kind == KITH_INPUT_CATEGORY;
    }
    self->n_slots++;
    self->n_terms++;
    self->width = kith_padded(self->n_scores + KITH_HIDDEN_UNITS);

    kith_arena *memory = &self->base.memory;
    const size_t n_axes = kith_learned_axes(self);
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++)
        self->networks[fold] = kith_arena_take(memory, kith_network_size(self), sizeof(float));
    self->places = kith_arena_zeroed(memory, self->n_knots, sizeof *self->places);
    self->weights = kith_arena_take(memory, n_axes, sizeof *self->weights);
    self->is_category = kith_arena_take(memory, n_axes, sizeof *self->is_category);
    for (size_t axis = 0; !memory->failed && axis < n_axes; axis++) {
        self->weights[axis] = 1;
        self->is_category[axis] = axis >= self->n_numbers + self->n_scores;
    }
}

static size_t fold_of(const kith_learned_space *self, const kith_rows *rows, size_t row)
{
    const uint64_t offset = kith_rows_number(rows, row) - self->first_number;
    return offset < self->n_folded ? self->folds[offset] : KITH_UNSEEN;
}

/* Outside its knots a number counts as the nearest, as nothing was learned there. */
static void interpolate(const double *knots, const kith_learned_input *input, double value,
                        kith_term terms[2])
{
    size_t slot = input->first_slot;
    for (size_t n = input->n_slots - 1; n > 1; n -= n / 2)
        slot += knots[slot + n / 2] <= value ? n / 2 : 0;
    const double low = knots[slot], high = knots[slot + 1];
    const double unit = high - low < INFINITY ? 1 : 0.5;
    float share = value >= high;
    if (value > low && value < high)
        share = (float)((value * unit - low * unit) / (high * unit - low * unit));
    terms[0] = (kith_term){(uint32_t)slot, 1 - share};
    terms[1] = (kith_term){(uint32_t)slot + 1, share};
}

/* It has no weight for a level or a word that has no slot. */
static kith_term term_of_code(const kith_learned_input *input, double code, double weight)
{
    const int32_t slot = kith_input_slot(input, code);
    return slot < 0 ? (kith_term){0}
                    : (kith_term){(uint32_t)input->first_slot + (uint32_t)slot, (float)weight};
}

static void encode_words(const kith_learned_input *input, const kith_rows *rows, size_t row,
                         kith_term *terms)
{
    memset(terms, 0, input->n_terms * sizeof *terms);
    const kith_words words = kith_rows_words(rows, row, input->feature);
    for (size_t i = 0; i < words.n; i++) {
        const kith_term term =
            term_of_code(input, words.codes[i] - words.first_code, words.weights[i]);
        kith_term *lightest = terms;
        for (size_t t = 1; t < input->n_terms && lightest->weight > 0; t++)
            lightest = terms[t].weight < lightest->weight ? &terms[t] : lightest;
        if (term.weight > lightest->weight)
            *lightest = term;
    }
}

void kith_learned_encode(const kith_learned_space *self, const kith_rows *rows, size_t row,
                         kith_term *terms)
{
    const void *values = kith_matrix_row(&rows->matrix, row);
    for (size_t i = 0; i < self->n_inputs; i++) {
        const kith_learned_input *input = &self->inputs[i];
        const double value = kith_value_get(values, rows->matrix.type, input->feature);
        kith_term *own = terms + input->first_term;
        if (input->kind == KITH_INPUT_NUMBER)
            interpolate(self->knots, input, isnan(value) ? input->median : value, own);
        else if (input->kind == KITH_INPUT_GAP)
            interpolate(self->knots, input, isnan(value) != 0, own);
        else if (input->kind == KITH_INPUT_CATEGORY)
            *own = term_of_code(input, value, 1);
        else
            encode_words(input, rows, row, own);
    }
    terms[self->n_terms - 1] = (kith_term){(uint32_t)self->n_slots - 1, 1};
}

void kith_network_score(const kith_learned_space *self, const kith_kernels *kernels,
                        const float *network, float *units, size_t n_rows, float *scores)
{
    const size_t width = self->width, n_padded = kith_padded(self->n_scores);
    for (float *own = units; own < units + n_rows * width; own += width)
        for (size_t u = self->n_scores; u < width; u++)
            own[u] = own[u] > 0 ? own[u] : 0;
    kernels->multiply(&(kith_floats){units, n_rows, width, width, 1},
                      network + self->n_slots * width, n_padded, n_padded, scores);
}

typedef struct {
    const kith_learned_space *space;
    const kith_kernels *kernels;
    const kith_rows *rows;
    float *points;
} placement;

static void place_inputs(const placement *p, size_t row, const kith_term *terms, float *point)
{
    const kith_learned_space *self = p->space;
    const kith_matrix *matrix = &p->rows->matrix;
    for (size_t i = 0; i < self->n_numbers; i++)
        point[i] = kith_number_place(self, terms[2 * i + 1]);
    memset(point + self->n_numbers, 0, self->n_scores * sizeof *point);
    for (size_t i = self->n_numbers; i < self->n_numbers + self->n_categories; i++)
        point[kith_input_axis(self, i)] = (float)kith_value_get(
            kith_matrix_row(matrix, row), matrix->type, self->inputs[i].feature);
}

static bool place_batch(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const placement *p = context;
    const kith_learned_space *self = p->space;
    const size_t n_rows = end - first, n_terms = self->n_terms, width = self->width;
    const size_t n_axes = kith_learned_axes(self), n_padded = kith_padded(self->n_scores);
    kith_term *terms = kith_arena_take(scratch, n_rows, n_terms * sizeof *terms);
    float *units = kith_arena_take(scratch, n_rows, width * sizeof *units);
    float *scores = kith_arena_take(scratch, n_rows, n_padded * sizeof *scores);
    size_t *folds = kith_arena_take(scratch, n_rows, sizeof *folds);
    if (scratch->failed)
        return false;
    float *points = p->points + first * n_axes;
    for (size_t i = 0; i < n_rows; i++) {
        kith_learned_encode(self, p->rows, first + i, terms + i * n_terms);
        place_inputs(p, first + i, terms + i * n_terms, points + i * n_axes);
        folds[i] = p->rows->are_left_out ? fold_of(self, p->rows, first + i) : KITH_UNSEEN;
    }
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++) {
        for (size_t i = 0; i < n_rows; i++)
            p->kernels->learning.add_terms(terms + i * n_terms, n_terms, self->networks[fold],
                                           width, units + i * width);
        kith_network_score(self, p->kernels, self->networks[fold], units, n_rows, scores);
        for (size_t i = 0; i < n_rows; i++) {
            const double share =
                folds[i] == KITH_UNSEEN ? 1.0 / KITH_LEARNED_FOLDS : folds[i] == fold;
            for (size_t s = 0; s < self->n_scores; s++)
                points[i * n_axes + self->n_numbers + s] +=
                    (float)(share * self->score_gain) * scores[i * n_padded + s];
        }
    }
    return true;
}

kith_status kith_learned_points(const kith_learned_space *self, const kith_kernels *kernels,
                                const kith_rows *rows, kith_job *job, float *points)
{
    return kith_parallel_ranges(job, rows->matrix.n_rows, KITH_NETWORK_BATCH,
                                20 * (double)self->n_terms, place_batch,
                                &(placement){self, kernels, rows, points});
}
