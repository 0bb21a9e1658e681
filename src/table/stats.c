#include "table/stats.h"

#include "base/dictionary.h"
#include "kernels/kernels.h"
#include "table/place.h"

/* Rows to take column by column, while they stay in the cache. */
enum { TILE_ROWS = 64 };

enum { NANOSECONDS_PER_WORD = 30 };

kith_cell_stats *kith_cell_stats_create(size_t n_columns)
{
    kith_cell_stats *stats = kith_allocate(n_columns, sizeof *stats);
    for (size_t column = 0; stats && column < n_columns; column++)
        stats[column] = (kith_cell_stats){.type = KITH_UINT8};
    return stats;
}

void kith_cell_stats_add(kith_cell_stats *stats, kith_number number)
{
    stats->n_words += number.style == KITH_STYLE_WORD;
    stats->n_missing += number.style >= KITH_STYLE_MISSING;
    stats->n_empty += number.style == KITH_STYLE_MISSING;
    stats->is_rounded |= number.style == KITH_STYLE_VERBATIM && fabs(number.value) >= 0x1p53;
    if (number.style < KITH_STYLE_WORD)
        kith_cell_stats_add_number(stats, number);
}

void kith_cell_stats_merge(kith_cell_stats *total, const kith_cell_stats *part)
{
    total->n_words += part->n_words;
    total->n_missing += part->n_missing;
    total->n_empty += part->n_empty;
    total->type = kith_type_wider(total->type, part->type);
    total->is_rounded |= part->is_rounded;
    total->has_styles |= part->has_styles;
}

void kith_cell_stats_describe(const kith_cell_stats *stats, kith_table *table)
{
    size_t n_rows = table->info.n_rows;
    for (size_t column = 0; column < table->info.n_columns; column++, stats++) {
        kith_column *out = &table->columns[column];
        out->is_text = stats->n_words > 0;
        out->is_empty = n_rows > 0 && stats->n_missing == n_rows;
        out->is_mixed = out->is_text && 2 * (size_t)stats->n_words <= n_rows - stats->n_missing;
        out->n_missing = stats->n_missing;
        out->type = stats->type;
        out->is_rounded = stats->is_rounded;
    }
}

static void add_chunk(const kith_chunk *chunk, size_t n_columns, kith_cell_stats *stats)
{
    for (size_t first = 0; chunk->slots && first < chunk->n_rows; first += TILE_ROWS) {
        size_t end = kith_min(first + TILE_ROWS, chunk->n_rows);
        for (size_t column = 0; column < n_columns; column++)
            for (size_t row = first; chunk->slots[column] && row < end; row++)
                kith_cell_stats_add(&stats[column], kith_chunk_cell(chunk, row, column).number);
    }
}

kith_cell_stats *kith_cell_stats_gather(const kith_table *table)
{
    kith_cell_stats *stats = kith_cell_stats_create(table->info.n_columns);
    for (size_t i = 0; stats && i < table->n_chunks; i++)
        add_chunk(table->chunks[i], table->info.n_columns, stats);
    return stats;
}

/* Only the two widest types are narrowed. Once no column can be, rows need only be finite. */
static kith_status describe_array(kith_table *table, kith_error *error)
{
    const kith_matrix matrix = table->array;
    size_t n_narrow = kith_type_size(matrix.type) >= sizeof(float) ? matrix.n_columns : 0;
    for (size_t column = 0; !n_narrow && column < matrix.n_columns; column++)
        table->columns[column].type = matrix.type;
    const kith_isa *isa;
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    for (size_t row = 0; row < matrix.n_rows && kith_type_describe(matrix.type)->is_float; row++) {
        kith_stored_row values = kith_matrix_stored(&matrix, row);
        if (!n_narrow && isa->kernels->in_range(values.values, values.type, values.n))
            continue;
        for (size_t i = 0; i < values.n; i++) {
            size_t column = kith_stored_column(values, i);
            double value = kith_stored_value(values, i);
            kith_column *about = &table->columns[column];
            if (isnan(value) && !values.columns) {
                about->is_empty = ++about->n_missing == matrix.n_rows;
            } else if (!isfinite(value)) {
                return kith_fail_at(
                    error, table, row, column, KITH_CAUSE(0),
                    "the value is %s: replace it with a finite one, or remove the row",
                    isnan(value) ? "NaN, which a sparse matrix cannot have" : "infinite");
            } else if (about->type != matrix.type) {
                about->type = kith_type_widen(about->type, value);
                n_narrow -= about->type == matrix.type;
            }
        }
    }
    return KITH_OK;
}

kith_status kith_table_describe_columns(kith_table *table, kith_error *error)
{
    if (!table->chunks)
        return describe_array(table, error);
    KITH_SCOPED_BLOCK kith_cell_stats *stats = kith_cell_stats_gather(table);
    if (!stats)
        return kith_table_fail_memory(table, error);
    kith_cell_stats_describe(stats, table);
    return KITH_OK;
}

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

static bool encode_column(void *context, size_t column, size_t end, kith_arena *scratch)
{
    (void)end, (void)scratch;
    kith_table *table = context;
    kith_column *about = &table->columns[column];
    if (!about->is_text)
        return true;
    KITH_SCOPED(kith_dictionary_release) kith_dictionary words = {0};
    int32_t *code = kith_allocate(table->info.n_rows, sizeof *code);
    about->codes = code;
    for (size_t i = 0; code && i < table->n_chunks; i++)
        for (size_t row = 0; row < table->chunks[i]->n_rows; row++, code++) {
            char buffer[KITH_CELL_BYTES];
            kith_cell cell = kith_chunk_cell(table->chunks[i], row, column);
            bool is_filled = cell.number.style < KITH_STYLE_MISSING;
            *code = is_filled
                        ? kith_dictionary_add(&words, kith_span_of(kith_cell_text(cell, buffer)))
                        : -1;
            if (is_filled && *code < 0)
                return false;
        }
    about->levels = list_levels(&words);
    about->n_levels = words.n_keys;
    return about->codes && about->levels;
}

kith_status kith_table_find_levels(kith_table *table, kith_job *job, kith_error *error)
{
    size_t n_columns = table->info.n_columns, n_words = 0;
    for (size_t column = 0; column < n_columns; column++)
        n_words += table->columns[column].is_text ? table->info.n_rows : 0;
    double nanoseconds = NANOSECONDS_PER_WORD * (double)n_words / (double)n_columns;
    return kith_table_explain(
        table, kith_parallel_ranges(job, n_columns, 1, nanoseconds, encode_column, table), error);
}
