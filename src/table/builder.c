#include "table/builder.h"

#include "base/memory.h"

static void free_rows(kith_builder *builder)
{
    free(builder->bytes);
    free(builder->is_wide);
    free(builder->wide);
    free(builder->lines);
    free(builder->is_column_wide);
}

static bool reserve_rows(kith_builder *builder, size_t n_rows)
{
    free_rows(builder);
    size_t n_cells = n_rows * builder->n_columns;
    builder->bytes = malloc(n_cells);
    builder->is_wide = malloc(n_cells * sizeof *builder->is_wide);
    builder->wide = malloc(n_cells * sizeof *builder->wide);
    builder->lines = malloc(n_rows * sizeof *builder->lines);
    builder->is_column_wide = malloc(builder->n_columns * sizeof *builder->is_column_wide);
    bool has_room = builder->bytes && builder->is_wide && builder->wide && builder->lines &&
                    builder->is_column_wide;
    builder->row_capacity = has_room ? n_rows : 0;
    return has_room;
}

bool kith_builder_begin(kith_builder *builder, size_t n_rows, size_t n_columns)
{
    builder->n_columns = n_columns;
    builder->n_text_bytes = 0;
    if (n_rows > builder->row_capacity && !reserve_rows(builder, n_rows + n_rows / 4))
        return false;
    memset(builder->is_column_wide, false, n_columns);
    return true;
}

void kith_builder_release(kith_builder *builder)
{
    free_rows(builder);
    free(builder->texts);
}

char *kith_builder_keep(kith_builder *builder, size_t n_bytes, kith_number *number)
{
    size_t n_value_bytes = number->style == KITH_STYLE_VERBATIM ? sizeof number->value : 0;
    size_t offset = builder->n_text_bytes + n_value_bytes;
    if (!kith_reserve(&builder->texts, &builder->text_capacity, offset + n_bytes, 1))
        return NULL;
    memcpy(builder->texts + builder->n_text_bytes, &number->value, n_value_bytes);
    number->value = (double)offset;
    builder->n_text_bytes = offset + n_bytes;
    return builder->texts + offset;
}

static void *duplicate(const void *items, size_t n, size_t item_bytes)
{
    void *copy = kith_allocate(n, item_bytes);
    return copy ? memcpy(copy, items, n * item_bytes) : NULL;
}

static kith_type find_wide_type(const kith_chunk *chunk, const kith_builder *builder,
                                const uint32_t *wide_columns)
{
    kith_type type = KITH_UINT8;
    for (size_t row = 0; row < chunk->n_rows && type != KITH_FLOAT64; row++)
        for (size_t slot = 0; slot < chunk->n_wide; slot++) {
            size_t cell = row * chunk->n_columns + wide_columns[slot];
            if (builder->is_wide[cell])
                type = kith_type_widen(type, builder->wide[cell]);
        }
    return type;
}

static bool pack_wide_values(kith_chunk *chunk, const kith_builder *builder,
                             const uint32_t *wide_columns)
{
    kith_type type = chunk->wide_type = find_wide_type(chunk, builder, wide_columns);
    void *wide = chunk->wide = kith_allocate(chunk->n_rows * chunk->n_wide, kith_type_size(type));
    if (!wide)
        return false;
    for (size_t row = 0, place = 0; row < chunk->n_rows; row++)
        for (size_t slot = 0; slot < chunk->n_wide; slot++, place++) {
            size_t cell = row * chunk->n_columns + wide_columns[slot];
            if (builder->is_wide[cell]) {
                kith_value_set(wide, type, place, builder->wide[cell]);
            } else {
                kith_value_set(wide, type, place, builder->bytes[cell]);
                chunk->bytes[cell] = 0; /* the style of no decimals */
            }
        }
    return true;
}

static bool pack_wide(kith_chunk *chunk, const kith_builder *builder)
{
    chunk->slots = kith_allocate_zeroed(chunk->n_columns, sizeof *chunk->slots);
    uint32_t *wide_columns = kith_allocate(chunk->n_columns, sizeof *wide_columns);
    bool is_packed = false;
    if (chunk->slots && wide_columns) {
        for (uint32_t column = 0; column < chunk->n_columns; column++)
            if (builder->is_column_wide[column]) {
                wide_columns[chunk->n_wide++] = column;
                chunk->slots[column] = (uint32_t)chunk->n_wide;
            }
        is_packed = pack_wide_values(chunk, builder, wide_columns);
    }
    free(wide_columns);
    return is_packed;
}

bool kith_builder_pack(const kith_builder *builder, kith_chunk *chunk)
{
    chunk->n_columns = builder->n_columns;
    if (chunk->n_lines > chunk->n_rows) {
        chunk->lines = duplicate(builder->lines, chunk->n_rows, sizeof *chunk->lines);
        if (!chunk->lines)
            return false;
    }
    if (builder->n_text_bytes > 0) {
        chunk->texts = duplicate(builder->texts, builder->n_text_bytes, 1);
        if (!chunk->texts)
            return false;
    }
    chunk->bytes = duplicate(builder->bytes, chunk->n_rows, chunk->n_columns);
    if (!chunk->bytes)
        return false;
    return !memchr(builder->is_column_wide, true, chunk->n_columns) || pack_wide(chunk, builder);
}

typedef struct {
    kith_table *table;
    kith_chunk_fill_fn *fill;
    const void *context;
    kith_builder *builders; /* of each thread */
    atomic_bool is_out_of_memory;
} chunk_building;

static bool build_from(const chunk_building *self, const kith_chunk *old, kith_builder *builder,
                       kith_chunk *chunk)
{
    *chunk = (kith_chunk){.first_row = old->first_row,
                          .n_rows = old->n_rows,
                          .first_line = old->first_line,
                          .n_lines = old->n_lines};
    if (!kith_builder_begin(builder, old->n_rows, self->table->info.n_columns))
        return false;
    for (size_t row = 0; row < old->n_rows; row++)
        kith_builder_begin_row(builder, row, old->lines ? old->lines[row] : row);
    return self->fill(self->context, old, builder) && kith_builder_pack(builder, chunk);
}

static void build_chunk(void *context, size_t index, size_t worker)
{
    chunk_building *self = context;
    kith_chunk *old = self->table->chunks[index];
    if (old->n_rows == 0)
        return;
    kith_chunk *chunk = malloc(sizeof *chunk);
    bool is_built = chunk && build_from(self, old, &self->builders[worker], chunk);
    self->table->chunks[index] = is_built ? chunk : old;
    kith_chunk_free(is_built ? old : chunk);
    if (!is_built)
        self->is_out_of_memory = true;
}

kith_status kith_table_build_chunks(kith_table *table, kith_job *job, kith_chunk_fill_fn *fill,
                                    const void *context, kith_error *error)
{
    size_t n_threads = kith_min(job->run.n_threads, table->n_chunks);
    chunk_building self = {table, fill, context,
                           .builders = kith_allocate_zeroed(n_threads, sizeof *self.builders)};
    if (!self.builders)
        return kith_table_fail_memory(table, error);
    bool is_done = kith_parallel_for(job, n_threads, table->n_chunks, build_chunk, &self);
    for (size_t i = 0; i < n_threads; i++)
        kith_builder_release(&self.builders[i]);
    free(self.builders);
    if (!is_done)
        return kith_table_fail_cancelled(table, error);
    return self.is_out_of_memory ? kith_table_fail_memory(table, error) : KITH_OK;
}
