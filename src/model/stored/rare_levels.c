/* Keeps a projected model's rare levels in step with its rows. */
#include "transform/rare_levels.h"
#include "model/model.h"

kith_status kith_model_note_rare_levels(kith_model *model, const kith_rows *rows, kith_error *error)
{
    if (!rows->is_category)
        return KITH_OK;
    KITH_SCOPED(kith_fitting_end) kith_fitting fitting = {.rows = rows};
    return kith_transforms_fit(&model->frozen, &kith_rare_levels, &fitting, error);
}

/* Rows are stored in the order of their numbers. */
static bool has_row(const kith_model *model, uint64_t number)
{
    const kith_rows *rows = &model->rows;
    size_t low = 0;
    for (size_t end = rows->matrix.n_rows; low < end;) {
        const size_t middle = low + (end - low) / 2;
        if (kith_rows_number(rows, middle) < number)
            low = middle + 1;
        else
            end = middle;
    }
    return low < rows->matrix.n_rows && kith_rows_number(rows, low) == number;
}

typedef struct {
    const kith_model *before;
    kith_model *after;
    const kith_changes *changes;
    const kith_rare_level_list *old;
    kith_rare_level_list *new;
} level_update;

/* False if out of memory. */
static bool update_feature(const level_update *self, uint32_t feature, size_t n_levels)
{
    KITH_SCOPED_BLOCK bool *is_rare = kith_allocate_zeroed(n_levels, sizeof *is_rare);
    if (!is_rare)
        return false;
    kith_level_holder *holders = self->new->holders + self->new->n_holders;
    size_t n = 0;
    for (size_t i = 0; i < self->old->n_holders; i++) {
        const kith_level_holder one = self->old->holders[i];
        if (one.feature != feature || one.level >= n_levels)
            continue;
        is_rare[one.level] = true;
        if (has_row(self->after, one.number) || !has_row(self->before, one.number))
            holders[n++] = one;
    }
    for (size_t i = 0; i < self->changes->n_additions; i++) {
        const kith_addition *added = &self->changes->additions[i];
        for (size_t row = 0; row < added->encoded.n_rows; row++) {
            const uint32_t level = (uint32_t)kith_matrix_value(&added->encoded, row, feature);
            const uint64_t number = kith_rows_number(&added->rows, row);
            if (level < n_levels && is_rare[level] && has_row(self->after, number))
                holders[n++] = (kith_level_holder){feature, level, number};
        }
    }
    self->new->n_holders += n;

    bool *is_forgotten = is_rare;
    for (size_t i = 0; i < n; i++)
        is_forgotten[holders[i].level] = false;
    return kith_levels_forget(&self->after->schema->levels[feature], is_forgotten);
}

kith_status kith_model_update_rare_levels(const kith_model *before, const kith_changes *changes,
                                          kith_model *after, kith_error *error)
{
    kith_transform **item = after->frozen.items, **end = item + after->frozen.n_items;
    while (item < end && (*item)->kind != &kith_rare_levels)
        item++;
    if (item == end)
        return KITH_OK;
    const kith_schema *schema = after->schema;
    level_update self = {before, after, changes, .old = (const kith_rare_level_list *)*item};
    self.new = kith_rare_levels_create(self.old->n_holders + changes->n_added * schema->n_features);
    if (!self.new)
        return kith_fail_memory(error, "for a model");
    kith_transform_release(*item); /* which `before` keeps alive */
    *item = &self.new->base;
    for (uint32_t feature = 0; feature < schema->n_features; feature++) {
        const size_t n_levels = kith_schema_count_levels(schema, feature);
        if (n_levels > 0 && !update_feature(&self, feature, n_levels))
            return kith_fail_memory(error, "for a model");
    }
    return kith_model_forget_words(after, error);
}
