#include "table/table.h"

#include "base/system/mapping.h"
#include "table/gaps.h"
#include "table/matrix/narrow.h"

#include <assert.h>

kith_status kith_table_start(const char *source, kith_table **out, kith_error *error)
{
    kith_table *table = *out = calloc(1, sizeof *table);
    if (table) {
        table->n_users = 1;
        table->info.source = kith_arena_text(&table->memory, source);
        table->info.label_column = KITH_NO_COLUMN;
    }
    if (table && !table->memory.failed)
        return KITH_OK;
    kith_table_finish(KITH_ERR_MEMORY, out);
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", source);
}

kith_status kith_table_add_columns(kith_table *table, size_t n_columns, kith_error *error)
{
    kith_table_info *info = &table->info;
    if (n_columns > KITH_MAX_COLUMNS)
        return kith_fail(error, KITH_ERR_DATA, "%s: it has %zu columns, but the limit is %d",
                         info->source, n_columns, KITH_MAX_COLUMNS);
    info->columns = table->columns = kith_allocate(n_columns, sizeof *table->columns);
    if (!table->columns)
        return kith_table_fail_memory(table, error);
    info->n_columns = n_columns;

    bool is_arff = info->format == KITH_FORMAT_ARFF, is_libsvm = info->format == KITH_FORMAT_LIBSVM;
    bool is_array = info->format == KITH_FORMAT_IDX || info->format == KITH_FORMAT_NPY;
    info->label_column = is_arff ? n_columns - 1 : is_libsvm ? 0 : KITH_NO_COLUMN;
    for (size_t column = 0; column < n_columns; column++)
        table->columns[column] = (kith_column){
            .is_declared = is_arff, .is_measurement = is_array || is_libsvm, .type = KITH_UINT8};
    return KITH_OK;
}

kith_chunk *kith_table_add_chunk(kith_table *table, size_t first_row, size_t n_rows)
{
    kith_chunk *chunk = NULL;
    if (kith_reserve((void *)&table->chunks, &table->chunk_capacity, table->n_chunks + 1,
                     sizeof(kith_chunk *)))
        chunk = kith_result_create(sizeof *chunk);
    if (!chunk)
        return NULL;
    *chunk = (kith_chunk){.first_row = first_row, .n_rows = n_rows};
    return table->chunks[table->n_chunks++] = chunk;
}

char *kith_table_keep(kith_table *table, kith_span text)
{
    char *copy = kith_arena_zeroed(&table->memory, text.n_bytes + 1, 1);
    return copy ? memcpy(copy, text.start, text.n_bytes) : NULL;
}

kith_status kith_table_copy_description(const kith_table *table, size_t min_columns,
                                        const char *source, kith_table **copy, kith_error *error)
{
    const kith_table_info *info = &table->info;
    KITH_TRY(kith_table_start(source, copy, error));
    kith_table *self = *copy;
    source = self->info.source;
    self->info = *info;
    self->info.source = source;
    self->info.sheet = kith_arena_text(&self->memory, info->sheet);
    self->info.n_columns = 0;
    size_t n_columns = kith_max(info->n_columns, min_columns);
    KITH_TRY(kith_table_set_missing(self, info->missing, info->n_missing, error));
    if (n_columns > 0)
        KITH_TRY(kith_table_add_columns(self, n_columns, error));

    KITH_TRY(kith_table_copy_source_columns(self, table, error));
    self->info.label_column = info->label_column;
    for (size_t i = 0; i < n_columns; i++) {
        const kith_column added = {.is_measurement = true};
        const kith_column *column = i < info->n_columns ? &table->columns[i] : &added;
        self->columns[i] = (kith_column){
            .name = kith_arena_text(&self->memory, column->name),
            .is_text = column->is_text,
            .is_empty = column->is_empty,
            .is_declared = column->is_declared,
            .is_measurement = column->is_measurement,
            .is_unused = column->is_unused,
            .has_thousands = column->has_thousands,
            .type = KITH_UINT8,
            .date_format = kith_arena_text(&self->memory, column->date_format),
            .unit = kith_arena_text(&self->memory, column->unit),
            .has_na_level = column->has_na_level,
        };
    }
    return self->memory.failed ? kith_table_fail_memory(self, error) : KITH_OK;
}

kith_table *kith_table_retain(const kith_table *table)
{
    kith_table *shared = (kith_table *)table;
    if (shared)
        atomic_fetch_add(&shared->n_users, 1);
    return shared;
}

void kith_table_free(kith_table *table)
{
    if (!table || atomic_fetch_sub(&table->n_users, 1) > 1)
        return;
    for (size_t i = 0; i < table->info.n_columns; i++) {
        free((void *)table->columns[i].levels);
        free((void *)table->columns[i].codes);
    }
    for (size_t i = 0; i < table->n_chunks; i++)
        kith_result_free(table->chunks[i]);
    free(table->columns);
    free(table->word_hashes.bytes);
    free((void *)table->chunks);
    kith_mapping_free(table->mapping);
    kith_arena_release(&table->memory);
    free(table);
}

kith_status kith_table_check_file(const kith_table *table, kith_error *error)
{
    return table ? kith_mapping_check(table->mapping, error) : KITH_OK;
}

kith_status kith_table_check_rows(const kith_table *table, size_t first, size_t n_rows,
                                  kith_error *error)
{
    if (!table || !table->checksums)
        return KITH_OK;
    kith_checksums_check(table->checksums, kith_matrix_row(&table->array, first),
                         n_rows * kith_matrix_stride(&table->array));
    return kith_checksums_status(table->checksums, error);
}

const kith_table_info *kith_table_describe(const kith_table *table)
{
    return &table->info;
}

/* The last that starts at or before the row, which passes over chunks without rows. */
const kith_chunk *kith_table_find_chunk(const kith_table *table, size_t row)
{
    if (!table->chunks)
        return NULL;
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
    const kith_chunk *chunk = kith_table_find_chunk(table, row);
    if (!chunk || chunk->first_line == 0)
        return table->lines ? table->lines[row] : 0;
    row -= chunk->first_row;
    return chunk->first_line + (chunk->lines ? chunk->lines[row] : row);
}

double kith_table_number(const kith_table *table, size_t row, size_t column)
{
    if (table->info.is_sparse)
        return kith_matrix_value(&table->array, row, column);
    if (!table->chunks)
        return kith_value_get(kith_matrix_row(&table->array, row), table->array.type, column);
    const kith_chunk *chunk = kith_table_find_chunk(table, row);
    return kith_chunk_number(chunk, row - chunk->first_row, column);
}

const char *kith_table_text(const kith_table *table, size_t row, size_t column,
                            char buffer[KITH_CELL_BYTES])
{
    const kith_chunk *chunk = kith_table_find_chunk(table, row);
    return kith_cell_text(kith_table_cell(table, chunk, row, column), buffer);
}
