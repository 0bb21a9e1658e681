#include "table/builder.h"

bool kith_builder_begin(kith_builder *builder, size_t n_rows, size_t n_columns)
{
    kith_arena *memory = &builder->memory;
    memory->n_taken = builder->n_text_bytes = 0;
    builder->n_columns = n_columns;
    builder->bytes = kith_arena_take(memory, n_rows, n_columns);
    builder->is_wide = kith_arena_take(memory, n_rows, n_columns * sizeof *builder->is_wide);
    builder->wide = kith_arena_take(memory, n_rows, n_columns * sizeof *builder->wide);
    builder->lines = kith_arena_take(memory, n_rows, sizeof *builder->lines);
    builder->is_column_wide = kith_arena_zeroed(memory, n_columns, sizeof(bool));
    return !memory->failed;
}

void kith_builder_release(kith_builder *builder)
{
    kith_arena_release(&builder->memory);
    free(builder->texts);
}

char *kith_builder_keep(kith_builder *builder, size_t n_bytes, uint8_t style, double value)
{
    size_t n_value_bytes = style == KITH_STYLE_VERBATIM ? sizeof value : 0;
    size_t offset = builder->n_text_bytes + n_value_bytes;
    if (!kith_reserve(&builder->texts, &builder->text_capacity, offset + n_bytes, 1))
        return NULL;
    memcpy(builder->texts + builder->n_text_bytes, &value, n_value_bytes);
    builder->n_text_bytes = offset + n_bytes;
    return builder->texts + offset;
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

static bool pack_wide(kith_chunk *chunk, kith_builder *builder)
{
    kith_arena *memory = kith_result_arena(chunk);
    chunk->slots = kith_arena_zeroed(memory, chunk->n_columns, sizeof *chunk->slots);
    uint32_t *wide_columns = kith_arena_take(&builder->memory, chunk->n_columns, sizeof(uint32_t));
    if (!chunk->slots || !wide_columns)
        return false;
    for (uint32_t column = 0; column < chunk->n_columns; column++)
        if (builder->is_column_wide[column]) {
            wide_columns[chunk->n_wide++] = column;
            chunk->slots[column] = (uint32_t)chunk->n_wide;
        }

    kith_type type = chunk->wide_type = find_wide_type(chunk, builder, wide_columns);
    void *wide = kith_arena_take(memory, chunk->n_rows * chunk->n_wide, kith_type_size(type));
    for (size_t row = 0, place = 0; wide && row < chunk->n_rows; row++)
        for (size_t slot = 0; slot < chunk->n_wide; slot++, place++) {
            size_t cell = row * chunk->n_columns + wide_columns[slot];
            if (builder->is_wide[cell]) {
                kith_value_set(wide, type, place, builder->wide[cell]);
            } else {
                kith_value_set(wide, type, place, builder->bytes[cell]);
                chunk->bytes[cell] = 0; /* the style of no decimals */
            }
        }
    chunk->wide = wide;
    return wide != NULL;
}

bool kith_builder_pack(kith_builder *builder, kith_chunk *chunk)
{
    kith_arena *memory = kith_result_arena(chunk);
    chunk->n_columns = builder->n_columns;
    chunk->bytes = kith_arena_copy(memory, builder->bytes, chunk->n_rows, chunk->n_columns);
    chunk->texts = kith_arena_copy(memory, builder->texts, builder->n_text_bytes, 1);
    if (chunk->n_lines > chunk->n_rows)
        chunk->lines = kith_arena_copy(memory, builder->lines, chunk->n_rows, sizeof *chunk->lines);
    return !memory->failed &&
           (!memchr(builder->is_column_wide, true, chunk->n_columns) || pack_wide(chunk, builder));
}

typedef struct {
    kith_table *table;
    kith_chunk_fill_fn *fill;
    const void *context;
    kith_builder *builders; /* of each thread */
    atomic_bool is_out_of_memory;
} chunk_building;

static void build_chunk(void *context, size_t index, size_t worker)
{
    chunk_building *self = context;
    kith_builder *builder = &self->builders[worker];
    KITH_SCOPED_RESULT kith_chunk *old = self->table->chunks[index];
    kith_chunk *chunk = self->table->chunks[index] = kith_result_create(sizeof *chunk);
    if (!chunk || !kith_builder_begin(builder, old->n_rows, self->table->info.n_columns)) {
        self->is_out_of_memory = true;
        return;
    }
    *chunk = (kith_chunk){old->first_row, old->n_rows, .first_line = old->first_line,
                          .n_lines = old->n_lines};
    for (size_t row = 0; row < old->n_rows; row++)
        kith_builder_begin_row(builder, row, old->lines ? old->lines[row] : row);
    if (!self->fill(self->context, old, builder) || !kith_builder_pack(builder, chunk))
        self->is_out_of_memory = true;
}

kith_status kith_table_build_chunks(kith_table *table, kith_job *job, kith_chunk_fill_fn *fill,
                                    const void *context, kith_error *error)
{
    size_t n_threads = kith_min(job->run.n_threads, table->n_chunks);
    KITH_SCOPED_BLOCK kith_builder *builders = kith_allocate_zeroed(n_threads, sizeof *builders);
    if (!builders)
        return kith_table_fail_memory(table, error);
    chunk_building self = {table, fill, context, builders, false};
    bool is_done = kith_parallel_for(job, n_threads, table->n_chunks, build_chunk, &self);
    for (size_t i = 0; i < n_threads; i++)
        kith_builder_release(&builders[i]);
    if (self.is_out_of_memory)
        return kith_table_fail_memory(table, error);
    return kith_table_explain(table, is_done ? KITH_OK : KITH_ERR_CANCELLED, error);
}
