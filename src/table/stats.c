#include "table/stats.h"

#include "base/memory.h"
#include "table/place.h"

/* Rows to take column by column, while they stay in the cache. */
enum { TILE_ROWS = 64 };

kith_tally *kith_tallies_create(size_t n_columns)
{
    kith_tally *tallies = kith_allocate(n_columns, sizeof *tallies);
    for (size_t column = 0; tallies && column < n_columns; column++)
        tallies[column] = (kith_tally){.type = KITH_UINT8};
    return tallies;
}

void kith_tally_cell(kith_tally *tally, kith_number number)
{
    tally->n_words += number.style == KITH_STYLE_WORD;
    tally->n_missing += number.style >= KITH_STYLE_MISSING;
    tally->n_empty += number.style == KITH_STYLE_MISSING;
    tally->is_rounded |= number.style == KITH_STYLE_VERBATIM && fabs(number.value) >= 0x1p53;
    if (number.style < KITH_STYLE_WORD)
        kith_tally_number(tally, number);
}

void kith_tally_merge(kith_tally *total, const kith_tally *part)
{
    total->n_words += part->n_words;
    total->n_missing += part->n_missing;
    total->n_empty += part->n_empty;
    total->type = kith_type_wider(total->type, part->type);
    total->is_rounded |= part->is_rounded;
    total->has_styles |= part->has_styles;
}

void kith_tally_describe(const kith_tally *tally, size_t n_rows, kith_column *out)
{
    out->is_text = tally->n_words > 0;
    out->is_mixed = out->is_text && 2 * (size_t)tally->n_words <= n_rows - tally->n_missing;
    out->n_missing = tally->n_missing;
    out->type = tally->type;
    out->is_rounded = tally->is_rounded;
}

static void tally_chunk(const kith_chunk *chunk, size_t n_columns, kith_tally *tallies)
{
    for (size_t first = 0; chunk->slots && first < chunk->n_rows; first += TILE_ROWS) {
        size_t end = kith_min(first + TILE_ROWS, chunk->n_rows);
        for (size_t column = 0; column < n_columns; column++)
            for (size_t row = first; chunk->slots[column] && row < end; row++)
                kith_tally_cell(&tallies[column], kith_chunk_entry(chunk, row, column).number);
    }
}

static kith_status survey_chunks(kith_table *table, kith_error *error)
{
    kith_tally *tallies = kith_tallies_create(table->info.n_columns);
    if (!tallies)
        return kith_table_fail_memory(table, error);
    for (size_t i = 0; i < table->n_chunks; i++)
        tally_chunk(table->chunks[i], table->info.n_columns, tallies);
    for (size_t column = 0; column < table->info.n_columns; column++)
        kith_tally_describe(&tallies[column], table->info.n_rows, &table->columns[column]);
    free(tallies);
    return KITH_OK;
}

static void survey_sparse(kith_table *table)
{
    const kith_matrix *matrix = &table->array;
    for (size_t i = 0, n = kith_matrix_count_stored(matrix); i < n; i++) {
        kith_column *facts = &table->columns[matrix->columns[i]];
        double value = kith_value_get(matrix->values, matrix->type, i);
        facts->type = kith_type_wider(facts->type, kith_narrowest_type(value));
    }
}

static kith_status survey_dense(kith_table *table, kith_error *error)
{
    const kith_matrix matrix = table->array;
    for (size_t row = 0; row < matrix.n_rows && matrix.type != KITH_UINT8; row++) {
        const void *values = kith_matrix_row(&matrix, row);
        for (size_t column = 0; column < matrix.n_columns; column++) {
            double value = kith_value_get(values, matrix.type, column);
            kith_column *facts = &table->columns[column];
            if (isinf(value))
                return kith_fail(error, KITH_ERR_DATA,
                                 "%s: the value is infinite: replace it with "
                                 "a finite one, or remove the row",
                                 kith_place(table, row, column).text);
            if (isnan(value))
                facts->n_missing++;
            else if (facts->type != matrix.type)
                facts->type = kith_type_wider(facts->type, kith_narrowest_type(value));
        }
    }
    return KITH_OK;
}

kith_status kith_survey(kith_table *table, kith_error *error)
{
    if (table->chunks)
        return survey_chunks(table, error);
    if (!table->info.is_sparse)
        return survey_dense(table, error);
    survey_sparse(table);
    return KITH_OK;
}
