/* Which columns count by their words. */
#include "base/memory.h"
#include "schema/infer/inference.h"
#include "table/place.h"
#include "table/table.h"

bool kith_column_is_prose(const kith_table *table, size_t column)
{
    enum { ENOUGH_LEVELS = 200, MANY_LEVELS = 100, SENTENCE_WORDS = 4 };
    const kith_table_info *info = kith_table_describe(table);
    const kith_column *about = &info->columns[column];
    if (!about->is_text || about->is_mixed || about->n_levels == 0)
        return false;
    const size_t n_sampled = kith_min(about->n_levels, ENOUGH_LEVELS);
    size_t n_words = 0;
    for (size_t i = 0; i < n_sampled; i++)
        n_words += kith_count_words(about->levels[i * about->n_levels / n_sampled]);
    if (kith_column_is_free_text(table, column))
        return 2 * n_words >= 3 * n_sampled;
    return n_words >= SENTENCE_WORDS * n_sampled &&
           (about->n_levels > MANY_LEVELS || 2 * about->n_levels > info->n_rows - about->n_missing);
}

/* Whether the column would be a feature, and no text. */
static bool is_other_feature(const kith_role_inference *self, size_t column)
{
    if (self->roles[column] != ROLE_OPEN)
        return self->roles[column] == ROLE_CATEGORY;
    return self->info->columns[column].n_missing < self->info->n_rows &&
           !kith_column_is_free_text(self->table, column) &&
           !kith_column_is_prose(self->table, column);
}

void kith_texts_choose(kith_role_inference *self)
{
    if (self->options->text || self->options->coordinates)
        return;
    bool has_others = false;
    for (size_t c = 0; c < self->info->n_columns && !has_others; c++)
        has_others = is_other_feature(self, c);
    const bool *is_useful = self->tried.is_useful_text;
    kith_list texts = {0};
    for (size_t c = 0; c < self->info->n_columns; c++)
        if (self->roles[c] == ROLE_OPEN && (!has_others || (is_useful && is_useful[c])) &&
            kith_column_is_prose(self->table, c)) {
            self->roles[c] = ROLE_TEXT;
            kith_list_add(&texts, kith_column_phrase(self->table, c));
        }
    if (texts.n_items)
        kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.code = KITH_CODE_TEXT_CHOSEN, .setting = KITH_SETTING_TEXT),
                      "text, compared by its words: %s", texts.phrase.text);
}
