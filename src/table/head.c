#include "base/memory.h"
#include "table/part.h"

bool kith_column_is_free_text(const kith_table *table, size_t column)
{
    const kith_column *about = &table->columns[column];
    const size_t n_rows = table->info.n_rows, n_filled = n_rows - about->n_missing;
    /* A category that few rows have has little room to repeat itself. */
    const bool is_rare_category =
        20 * about->n_levels <= n_rows && 4 * about->n_levels <= 3 * n_filled;
    return about->n_levels > KITH_MANY_WORDS && 2 * about->n_levels > n_filled && !is_rare_category;
}

void kith_table_learn_word(kith_table *head, const char *word)
{
    kith_write_unsigned(&head->word_hashes, 4, kith_crc32(0, word, strlen(word)));
}

void kith_table_learn_words(kith_table *head, const kith_table *table, kith_selection selection)
{
    for (size_t i = 0; i < selection.n_columns; i++) {
        const kith_column *about = kith_part_column(&(kith_table_part){table, selection}, i);
        if (!about || about->n_levels == 0 || kith_column_is_free_text(table, selection.columns[i]))
            continue;
        KITH_SCOPED_BLOCK bool *is_used = kith_allocate_zeroed(about->n_levels, sizeof *is_used);
        head->word_hashes.failed |= !is_used;
        for (size_t j = 0; is_used && selection.rows && j < selection.n_rows; j++)
            if (about->codes[selection.rows[j]] >= 0)
                is_used[about->codes[selection.rows[j]]] = true;
        for (size_t level = 0; is_used && level < about->n_levels; level++)
            if (is_used[level] || !selection.rows)
                kith_table_learn_word(head, about->levels[level]);
    }
}

kith_status kith_table_head(const kith_table *table, const bool *is_unused, size_t min_columns,
                            const char *source, kith_table **head, kith_error *error)
{
    static const int64_t no_rows[] = {0};
    bool is_sparse = table->info.is_sparse;
    kith_status status =
        kith_table_copy_description(table, is_sparse ? min_columns : 0, source, head, error);
    if (status != KITH_OK)
        return kith_table_finish(status, head);
    kith_table *self = *head;
    self->info.n_rows = 0;
    self->info.is_mapped = false;
    if (table->array.n_columns > 0)
        self->array = (kith_matrix){.type = KITH_UINT8,
                                    .n_columns = self->info.n_columns,
                                    .row_starts = is_sparse ? no_rows : NULL};
    kith_write_bytes(&self->word_hashes, table->word_hashes.bytes, table->word_hashes.n_bytes);
    for (size_t c = 0; c < table->info.n_columns; c++) {
        if (is_unused)
            self->columns[c].is_unused = is_unused[c];
        if (!self->columns[c].is_unused)
            kith_table_learn_words(self, table, (kith_selection){.columns = &c, .n_columns = 1});
    }
    status = self->word_hashes.failed ? kith_table_fail_memory(table, error) : KITH_OK;
    return kith_table_finish(status, head);
}

bool kith_table_has_word(const kith_table *table, kith_span word)
{
    uint32_t hash = kith_crc32(0, word.start, word.n_bytes);
    for (size_t i = 0; i < table->word_hashes.n_bytes; i += 4)
        if (kith_get_unsigned(table->word_hashes.bytes + i, 4) == hash)
            return true;
    for (size_t column = 0; column < table->info.n_columns; column++)
        for (size_t level = 0; level < table->columns[column].n_levels; level++)
            if (kith_span_equals(word, kith_span_of(table->columns[column].levels[level])))
                return true;
    return false;
}
