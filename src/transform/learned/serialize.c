/* A learned space as bytes; docs/model-file.md has the layout. */
#include <math.h>

#include "transform/learned/learned.h"

/* Of any weight or place. No fit comes near it, and sums of such stay finite. */
static const double largest = 1e9;

static void write_floats(const float *values, size_t n, kith_writer *writer)
{
    for (size_t i = 0; i < n; i++)
        kith_write_float(writer, values[i]);
}

static void read_floats(kith_reader *reader, size_t n, float *values)
{
    for (size_t i = 0; i < n; i++) {
        values[i] = kith_read_float(reader);
        reader->failed |= !(fabsf(values[i]) <= largest);
    }
}

static double read_positive(kith_reader *reader)
{
    const double value = kith_read_double(reader);
    reader->failed |= !(value > 0 && value <= largest);
    return value;
}

static void write_input(const kith_learned_input *input, kith_writer *writer)
{
    kith_write_unsigned(writer, 1, input->kind);
    kith_write_unsigned(writer, 1, input->n_terms);
    kith_write_unsigned(writer, 2, input->n_slots);
    kith_write_unsigned(writer, 8, input->feature);
    kith_write_double(writer, input->median);
    kith_write_unsigned(writer, 8, input->n_codes);
    for (size_t code = 0; code < input->n_codes; code++)
        kith_write_unsigned(writer, 2, (uint64_t)input->slots[code] + 1);
}

static void read_input(kith_reader *reader, const kith_features *features,
                       kith_learned_input *input, kith_arena *memory)
{
    input->kind = (kith_input_kind)kith_read_unsigned(reader, 1);
    input->n_terms = kith_read_unsigned(reader, 1);
    input->n_slots = kith_read_unsigned(reader, 2);
    input->feature = kith_read_unsigned(reader, 8);
    input->median = kith_read_finite(reader);
    input->n_codes = kith_read_count(reader, 2);
    input->slots = kith_arena_take(memory, input->n_codes, sizeof *input->slots);
    for (size_t code = 0; input->slots && code < input->n_codes; code++) {
        input->slots[code] = (int32_t)kith_read_unsigned(reader, 2) - 1;
        reader->failed |= input->slots[code] >= (int32_t)input->n_slots;
    }
    reader->failed |= input->kind >= KITH_N_INPUT_KINDS || input->feature >= features->n_columns ||
                      input->n_terms == 0 || input->n_terms > KITH_MAX_WORD_TERMS ||
                      (input->kind < KITH_INPUT_CATEGORY && input->n_slots < 2);
    const bool *is_category = features->space.is_category;
    if (!reader->failed && input->kind >= KITH_INPUT_CATEGORY)
        reader->failed = !is_category || !is_category[input->feature];
}

void kith_learned_save(const kith_transform *base, kith_writer *writer)
{
    const kith_learned_space *self = (const kith_learned_space *)base;
    kith_write_unsigned(writer, 1, self->n_scores);
    kith_write_unsigned(writer, 8, self->n_inputs);
    for (size_t i = 0; i < self->n_inputs; i++)
        write_input(&self->inputs[i], writer);

    for (size_t i = 0; i < self->n_knots; i++)
        kith_write_double(writer, self->knots[i]);
    write_floats(self->places, self->n_knots, writer);
    for (size_t axis = self->n_numbers + self->n_scores; axis < kith_learned_axes(self); axis++)
        kith_write_double(writer, self->weights[axis]);
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++)
        write_floats(self->networks[fold], kith_network_size(self), writer);
    for (size_t s = 0; s < self->n_scores; s++)
        kith_write_unsigned(writer, 4, (uint64_t)self->score_classes[s] + 1);
    kith_write_double(writer, self->target_spread);
    kith_write_double(writer, self->score_gain);
    kith_write_double(writer, self->vote.smoothing);
    kith_write_double(writer, self->vote.sharpening);
    kith_write_double(writer, self->vote.far_distance);
    kith_write_double(writer, self->vote.far_shrinkage);
    kith_write_unsigned(writer, 8, self->first_number);
    kith_write_unsigned(writer, 8, self->n_folded);
    kith_write_bytes(writer, self->folds, self->n_folded);
}

/* Fails the reader unless it has the bytes for the networks that the inputs ask for. */
static void read_inputs(kith_reader *reader, const kith_features *features,
                        kith_learned_space *self)
{
    enum { LEAST_INPUT_BYTES = 28, LEAST_SLOT_BYTES = KITH_LEARNED_FOLDS * KITH_HIDDEN_UNITS * 4 };
    self->n_scores = kith_read_unsigned(reader, 1);
    self->n_inputs = kith_read_count(reader, LEAST_INPUT_BYTES);
    self->inputs = kith_arena_zeroed(&self->base.memory, self->n_inputs, sizeof *self->inputs);
    size_t n_slots = 0;
    for (size_t i = 0; self->inputs && i < self->n_inputs && !reader->failed; i++) {
        const kith_learned_input *input = &self->inputs[i];
        read_input(reader, features, &self->inputs[i], &self->base.memory);
        n_slots += input->n_slots;
        /* Numbers and gaps may alternate. */
        reader->failed |= i > 0 && input[-1].kind > KITH_INPUT_GAP && input[-1].kind > input->kind;
    }
    reader->failed |= self->n_scores == 0 || self->n_scores > KITH_MAX_SCORES ||
                      n_slots > kith_min(reader->n_left / LEAST_SLOT_BYTES, INT32_MAX);
}

static void read_fit(kith_reader *reader, kith_learned_space *self)
{
    for (size_t i = 0; i < self->n_knots; i++)
        self->knots[i] = kith_read_finite(reader);
    read_floats(reader, self->n_knots, self->places);
    for (size_t axis = self->n_numbers + self->n_scores; axis < kith_learned_axes(self); axis++)
        self->weights[axis] = read_positive(reader);
    for (size_t fold = 0; fold < KITH_LEARNED_FOLDS; fold++)
        read_floats(reader, kith_network_size(self), self->networks[fold]);
    for (size_t s = 0; s < self->n_scores; s++)
        self->score_classes[s] = (int32_t)(kith_read_unsigned(reader, 4) & INT32_MAX) - 1;
    self->target_spread = kith_read_finite(reader);
    self->score_gain = read_positive(reader);
    self->vote.smoothing = read_positive(reader);
    self->vote.sharpening = read_positive(reader);
    self->vote.far_distance = kith_read_finite(reader);
    self->vote.far_shrinkage = kith_read_finite(reader);
    reader->failed |= self->vote.far_shrinkage < 0 || self->vote.far_shrinkage >= 1;
    self->first_number = kith_read_unsigned(reader, 8);
    self->n_folded = kith_read_count(reader, 1);
    self->folds = kith_arena_take(&self->base.memory, self->n_folded, 1);
    for (size_t i = 0; self->folds && i < self->n_folded; i++) {
        self->folds[i] = (uint8_t)kith_read_unsigned(reader, 1);
        reader->failed |= self->folds[i] > KITH_UNSEEN;
    }
}

kith_transform *kith_learned_load(kith_reader *reader, const kith_features *features)
{
    kith_learned_space *self = kith_transform_allocate(&kith_learned, sizeof *self);
    if (!self)
        return NULL;
    kith_arena *memory = &self->base.memory;
    read_inputs(reader, features, self);
    if (!reader->failed && !memory->failed) {
        kith_learned_lay_out(self);
        self->knots = kith_arena_take(memory, self->n_knots, sizeof *self->knots);
    }
    if (!reader->failed && !memory->failed)
        read_fit(reader, self);
    memory->failed |= reader->failed;
    return kith_transform_check(&self->base);
}
