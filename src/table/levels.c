#include "table/levels.h"

#include "base/dictionary.h"
#include "base/memory.h"

enum { NANOSECONDS_PER_CELL = 30 };

/* The pointers, then their strings, in one allocation. */
static const char **list_levels(const kith_dictionary *words)
{
    const char **levels = kith_allocate(words->n_keys * sizeof *levels + words->n_key_bytes, 1);
    if (!levels || !words->keys)
        return levels;
    const char *texts = memcpy((void *)(levels + words->n_keys), words->keys, words->n_key_bytes);
    for (size_t i = 0; i < words->n_keys; i++)
        levels[i] = texts + words->offsets[i];
    return levels;
}

static bool encode_chunk(kith_dictionary *words, const kith_chunk *chunk, size_t column,
                         int32_t *codes)
{
    char buffer[KITH_CELL_BYTES];
    for (size_t row = 0; row < chunk->n_rows; row++) {
        codes[row] = -1;
        kith_cell cell = kith_chunk_cell(chunk, row, column);
        if (cell.number.style >= KITH_STYLE_MISSING)
            continue;
        codes[row] = kith_dictionary_add(words, kith_span_of(kith_cell_text(cell, buffer)));
        if (codes[row] < 0)
            return false;
    }
    return true;
}

static void encode_column(void *context, size_t column, size_t worker)
{
    (void)worker;
    kith_table *table = context;
    kith_column *about = &table->columns[column];
    if (!about->is_text)
        return;
    int32_t *codes = kith_allocate(table->info.n_rows, sizeof *codes);
    kith_dictionary words = {0};
    bool has_memory = codes != NULL;
    for (size_t i = 0; i < table->n_chunks && has_memory; i++)
        has_memory =
            encode_chunk(&words, table->chunks[i], column, codes + table->chunks[i]->first_row);
    about->codes = codes;
    about->levels = has_memory ? list_levels(&words) : NULL;
    about->n_levels = words.n_keys;
    kith_dictionary_release(&words);
}

kith_status kith_levels_find(kith_table *table, kith_job *job, kith_error *error)
{
    size_t n_columns = table->info.n_columns, n_text = 0;
    for (size_t column = 0; column < n_columns; column++)
        n_text += table->columns[column].is_text;
    size_t n_threads =
        kith_job_threads(job, NANOSECONDS_PER_CELL * (double)(n_text * table->info.n_rows));
    if (!kith_parallel_for(job, kith_min(n_threads, n_text), n_columns, encode_column, table))
        return kith_table_fail_cancelled(table, error);
    for (size_t column = 0; column < n_columns; column++)
        if (table->columns[column].is_text && !table->columns[column].levels)
            return kith_table_fail_memory(table, error);
    return KITH_OK;
}
