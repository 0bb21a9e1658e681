#include "base/bytes.h"
#include "table/table.h"

/* Text with more levels than this, and in which most cells differ, is ids or prose. */
enum { MANY_LEVELS = 20 };

static uint32_t hash_word(kith_span word)
{
    return kith_crc32(0, word.start, word.n_bytes);
}

bool kith_table_learn_words(kith_table *head, const kith_table *table, const bool *is_unused)
{
    size_t n = head->n_word_hashes + table->n_word_hashes;
    for (size_t column = 0; column < table->info.n_columns; column++)
        n += table->columns[column].n_levels;
    uint32_t *hashes = kith_arena_take(&head->memory, n, sizeof *hashes), *next = hashes;
    if (!hashes)
        return false;
    for (size_t i = 0; i < head->n_word_hashes; i++)
        *next++ = head->word_hashes[i];
    for (size_t i = 0; i < table->n_word_hashes; i++)
        *next++ = table->word_hashes[i];
    for (size_t column = 0; column < table->info.n_columns; column++) {
        const kith_column *about = &table->columns[column];
        bool is_free_text = about->n_levels > MANY_LEVELS &&
                            2 * about->n_levels > table->info.n_rows - about->n_missing;
        bool recur = !is_free_text && !(is_unused ? is_unused[column] : about->is_unused);
        for (size_t level = 0; recur && level < about->n_levels; level++)
            *next++ = hash_word(kith_span_of(about->levels[level]));
    }
    head->word_hashes = hashes;
    head->n_word_hashes = (size_t)(next - hashes);
    return true;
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
    for (size_t column = 0; is_unused && column < table->info.n_columns; column++)
        self->columns[column].is_unused = is_unused[column];
    status = kith_table_learn_words(self, table, is_unused) ? KITH_OK
                                                            : kith_table_fail_memory(table, error);
    return kith_table_finish(status, head);
}

bool kith_table_has_word(const kith_table *table, kith_span word)
{
    uint32_t hash = hash_word(word);
    for (size_t i = 0; i < table->n_word_hashes; i++)
        if (table->word_hashes[i] == hash)
            return true;
    for (size_t column = 0; column < table->info.n_columns; column++)
        for (size_t level = 0; level < table->columns[column].n_levels; level++)
            if (kith_span_equals(word, kith_span_of(table->columns[column].levels[level])))
                return true;
    return false;
}
