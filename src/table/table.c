#include "table/table.h"

#include "base/memory.h"
#include "io/csv/scanner.h"
#include "table/limits.h"
#include "table/place.h"
#include "table/sparse.h"

#include <assert.h>
#include <sys/mman.h>

kith_status kith_table_create(const char *source, kith_table **out, kith_error *error)
{
    size_t n_bytes = strlen(source) + 1;
    kith_table *table = *out = kith_number_start() ? calloc(1, sizeof *table + n_bytes) : NULL;
    if (!table)
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", source);
    table->info.source = memcpy(table->source, source, n_bytes);
    return KITH_OK;
}

kith_status kith_table_add_columns(kith_table *table, size_t n_columns, kith_error *error)
{
    if (n_columns > KITH_MAX_COLUMNS)
        return kith_fail(error, KITH_ERR_DATA, "%s: it has %zu columns, but the limit is %d",
                         table->source, n_columns, KITH_MAX_COLUMNS);
    table->info.columns = table->columns = kith_allocate(n_columns, sizeof *table->columns);
    if (!table->columns)
        return kith_table_fail_memory(table, error);
    table->info.n_columns = n_columns;
    for (size_t column = 0; column < n_columns; column++)
        table->columns[column] = (kith_column){.type = KITH_UINT8};
    return KITH_OK;
}

kith_status kith_table_set_missing(kith_table *table, const char *const *spellings, size_t n,
                                   kith_error *error)
{
    if (n > KITH_MAX_MISSING)
        return kith_fail(error, KITH_ERR_ARGUMENT, "--missing takes at most %d values",
                         KITH_MAX_MISSING);
    const char **copies = kith_allocate(n, sizeof *copies);
    table->info.missing = copies;
    table->missing_values = kith_allocate(n, sizeof *table->missing_values);
    if (!copies || !table->missing_values)
        return kith_table_fail_memory(table, error);
    for (size_t i = 0; i < n; i++) {
        kith_span text = kith_span_of(spellings[i]);
        if (kith_cell_check(text))
            return kith_fail(error, KITH_ERR_ARGUMENT, "--missing takes short values in UTF-8");
        copies[i] = strdup(spellings[i]);
        if (!copies[i])
            return kith_table_fail_memory(table, error);
        table->info.n_missing++;
        /* With a comma, 9,999 is two numbers, so then only its spelling counts. */
        kith_number number = kith_cell_interpret(&(kith_cell){.text = text});
        table->missing_values[i] = number.style < KITH_STYLE_WORD ? number.value : NAN;
    }
    return KITH_OK;
}

static bool copy_string(const char *text, const char **copy)
{
    *copy = text ? strdup(text) : NULL;
    return !text || *copy;
}

kith_status kith_table_copy_head(const kith_table *head, kith_table **out, kith_error *error)
{
    kith_status status = kith_table_create(head->source, out, error);
    if (status != KITH_OK)
        return status;
    kith_table *table = *out;
    table->info = head->info;
    table->info.source = table->source;
    table->info.n_columns = table->info.n_missing = 0;
    status = kith_table_set_missing(table, head->info.missing, head->info.n_missing, error);
    if (status == KITH_OK && head->info.n_columns > 0)
        status = kith_table_add_columns(table, head->info.n_columns, error);
    for (size_t i = 0; i < table->info.n_columns && status == KITH_OK; i++)
        if (!copy_string(head->columns[i].name, &table->columns[i].name) ||
            !copy_string(head->columns[i].date_format, &table->columns[i].date_format))
            status = kith_table_fail_memory(table, error);
    return status;
}

bool kith_table_is_missing_text(const kith_table *table, kith_span text)
{
    for (size_t i = 0; i < table->info.n_missing; i++)
        if (kith_span_equals(text, kith_span_of(table->info.missing[i])))
            return true;
    return false;
}

bool kith_table_is_missing_number(const kith_table *table, double value)
{
    for (size_t i = 0; i < table->info.n_missing; i++)
        if (table->missing_values[i] == value)
            return true;
    return false;
}

void kith_table_free(kith_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->info.n_columns; i++) {
        free((void *)table->columns[i].name);
        free((void *)table->columns[i].date_format);
        free((void *)table->columns[i].levels);
        free((void *)table->columns[i].codes);
    }
    for (size_t i = 0; i < table->n_chunks; i++)
        kith_chunk_free(table->chunks[i]);
    for (size_t i = 0; i < table->info.n_missing; i++)
        free((void *)table->info.missing[i]);
    free((void *)table->info.missing);
    free(table->missing_values);
    free(table->lines);
    free((void *)table->array.row_starts);
    free((void *)table->array.columns);
    free(table->columns);
    free((void *)table->chunks);
    if (table->mapping)
        munmap(table->mapping, table->n_mapped_bytes);
    else
        free((void *)table->array.values);
    free(table);
}

const kith_table_info *kith_table_describe(const kith_table *table)
{
    return &table->info;
}

/* The last that starts at or before the row, which passes over chunks without rows. */
const kith_chunk *kith_table_find_chunk(const kith_table *table, size_t row)
{
    assert(row < table->info.n_rows);
    size_t low = 0, high = table->n_chunks;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (table->chunks[middle]->first_row <= row)
            low = middle;
        else
            high = middle;
    }
    return table->chunks[low];
}

bool kith_table_is_wide(const kith_table *table, size_t column)
{
    for (size_t i = 0; i < table->n_chunks; i++)
        if (kith_chunk_is_wide(table->chunks[i], column))
            return true;
    return false;
}

size_t kith_table_line(const kith_table *table, size_t row)
{
    if (!table->chunks)
        return table->lines ? table->lines[row] : 0;
    const kith_chunk *chunk = kith_table_find_chunk(table, row);
    if (chunk->first_line == 0)
        return 0;
    row -= chunk->first_row;
    return chunk->first_line + (chunk->lines ? chunk->lines[row] : row);
}

double kith_table_number(const kith_table *table, size_t row, size_t column)
{
    if (table->info.is_sparse)
        return kith_sparse_get(&table->array, row, column);
    if (!table->chunks)
        return kith_value_get(kith_matrix_row(&table->array, row), table->array.type, column);
    const kith_chunk *chunk = kith_table_find_chunk(table, row);
    return kith_chunk_number(chunk, row - chunk->first_row, column);
}

const char *kith_table_text(const kith_table *table, size_t row, size_t column,
                            char buffer[KITH_CELL_BYTES])
{
    if (table->chunks) {
        const kith_chunk *chunk = kith_table_find_chunk(table, row);
        return kith_chunk_text(chunk, row - chunk->first_row, column, buffer);
    }
    kith_number number = {kith_table_number(table, row, column), KITH_STYLE_MEASUREMENT};
    return isnan(number.value) ? "NaN" : kith_number_spell(number, buffer);
}

static const char *advise_on_word(const kith_column *column, const char *word)
{
    if (column->date_format)
        return "it is no date like the others, so correct it, or name it in --missing";
    if (strchr(word, ',') && word[strspn(word, "0123456789+-.,")] == '\0')
        return "write all numbers with one decimal mark, which --decimal can name";
    if (column->is_mixed)
        return "correct the cell, name it in --missing, or leave the column out with --drop";
    return "the column is text, so make it the --label or the --id, or leave it out with --drop";
}

kith_status kith_table_fail_cell(const kith_table *table, size_t row, size_t column,
                                 kith_error *error)
{
    const kith_column *facts = &table->columns[column];
    kith_phrase place = kith_place(table, row, column);
    char cell[KITH_CELL_BYTES];
    const char *text = kith_table_text(table, row, column, cell);
    if (facts->is_text)
        return kith_fail(error, KITH_ERR_DATA, "%s: %s is not a finite number: %s", place.text,
                         kith_quote(text).text, advise_on_word(facts, text));
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: the value is missing (%s): fill it in, remove the row, or leave the "
                     "column out with --drop",
                     place.text, *text ? text : "empty");
}

kith_status kith_table_check_numbers(const kith_table *table, size_t column, kith_error *error)
{
    if (table->info.is_sparse)
        return KITH_OK;
    if (column >= table->info.n_columns)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: there is no column %zu: it has %zu",
                         table->source, column + 1, table->info.n_columns);
    const kith_column *facts = &table->columns[column];
    if (!facts->is_text && facts->n_missing == 0)
        return KITH_OK;
    size_t row = 0;
    while (!isnan(kith_table_number(table, row, column)) ||
           (facts->is_text && facts->codes[row] < 0))
        row++;
    return kith_table_fail_cell(table, row, column, error);
}
