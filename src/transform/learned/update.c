/* A learned space while rows come and go. */

#include "base/matrix.h"
#include "transform/learned/learned.h"

/* By way of its bytes, so that no second list of its fields can fall behind. */
static kith_learned_space *copy_space(const kith_learned_space *old, const kith_rows *rows)
{
    kith_writer writer = {0};
    kith_learned_save(&old->base, &writer);
    kith_reader reader = {writer.bytes, writer.n_bytes, writer.failed};
    kith_transform *copy = kith_learned_load(
        &reader, &(kith_features){rows->matrix.n_columns, .space.is_category = rows->is_category});
    free(writer.bytes);
    return (kith_learned_space *)copy;
}

/* A level or a word that no row has any more loses its slot, and a new one has none. */
static void recode_input(const kith_rows *before, const kith_rows *after, kith_learned_input *input,
                         kith_arena *memory)
{
    const kith_learned_input old = *input;
    const size_t feature = input->feature;
    const bool is_text = input->kind == KITH_INPUT_TEXT;
    input->n_codes = is_text ? kith_rows_count_words(after, feature) : 0;
    for (size_t row = 0; !is_text && row < before->matrix.n_rows; row++)
        input->n_codes =
            kith_max(input->n_codes, (size_t)kith_matrix_value(&after->matrix, row, feature) + 1);
    if (!(input->slots = kith_arena_take(memory, input->n_codes, sizeof *input->slots)))
        return;
    for (size_t code = 0; code < input->n_codes; code++)
        input->slots[code] =
            is_text ? kith_input_slot(&old, kith_vocabulary_find(before->vocabulary,
                                                                 after->vocabulary, feature, code))
                    : -1;
    for (size_t row = 0; !is_text && row < before->matrix.n_rows; row++)
        input->slots[(size_t)kith_matrix_value(&after->matrix, row, feature)] =
            kith_input_slot(&old, kith_matrix_value(&before->matrix, row, feature));
}

kith_transform *kith_learned_recode(const kith_learned_space *old, const kith_rows *before,
                                    const kith_rows *after)
{
    kith_learned_space *self = copy_space(old, after);
    if (!self)
        return NULL;
    for (size_t i = self->n_numbers; i < self->n_inputs; i++)
        recode_input(before, after, &self->inputs[i], &self->base.memory);
    for (size_t s = 0; before->targets.classes && s < self->n_scores; s++) {
        size_t row = 0, n_rows = before->matrix.n_rows;
        while (row < n_rows && before->targets.classes[row] != old->score_classes[s])
            row++;
        self->score_classes[s] = row < n_rows ? after->targets.classes[row] : KITH_NO_CLASS;
    }
    return kith_transform_check(&self->base);
}

/* A class is outgrown once four in five of its rows are new, as all of a new class are. With many
 * classes a sixteenth of them must be, so that adding one after another takes linear time. */
kith_status kith_learned_is_outgrown(const kith_learned_space *self, const kith_rows *rows,
                                     bool *is_outgrown, kith_error *error)
{
    const size_t n_classes = kith_max(rows->targets.n_classes, 1);

    KITH_SCOPED_BLOCK int64_t *balances = kith_allocate_zeroed(n_classes, sizeof *balances);
    if (!balances)
        return kith_rows_fail_memory(rows, error);
    for (size_t row = 0; row < rows->matrix.n_rows; row++)
        balances[rows->targets.classes ? rows->targets.classes[row] : 0] +=
            kith_rows_number(rows, row) < self->first_number + self->n_folded ? -4 : 1;
    size_t n_outgrown = 0;
    for (size_t c = 0; c < n_classes; c++)
        n_outgrown += balances[c] > 0;
    *is_outgrown = 16 * n_outgrown >= n_classes;
    return KITH_OK;
}
