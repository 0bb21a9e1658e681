#include "table/chunk.h"

#include "base/memory.h"
#include "table/cell.h"

static void *duplicate(const void *items, size_t n, size_t item_bytes)
{
    void *copy = kith_allocate(n, item_bytes);
    return copy ? memcpy(copy, items, n * item_bytes) : NULL;
}

static kith_type find_wide_type(const kith_chunk *chunk, const kith_draft *draft,
                                const uint32_t *wide_columns)
{
    kith_type type = KITH_UINT8;
    for (size_t row = 0; row < chunk->n_rows && type != KITH_FLOAT64; row++)
        for (size_t slot = 0; slot < chunk->n_wide; slot++) {
            size_t cell = row * chunk->n_columns + wide_columns[slot];
            if (draft->is_wide[cell])
                type = kith_type_wider(type, kith_narrowest_type(draft->wide[cell]));
        }
    return type;
}

static bool pack_wide_values(kith_chunk *chunk, const kith_draft *draft,
                             const uint32_t *wide_columns)
{
    kith_type type = chunk->wide_type = find_wide_type(chunk, draft, wide_columns);
    void *wide = chunk->wide = kith_allocate(chunk->n_rows * chunk->n_wide, kith_type_size(type));
    if (!wide)
        return false;
    for (size_t row = 0, place = 0; row < chunk->n_rows; row++)
        for (size_t slot = 0; slot < chunk->n_wide; slot++, place++) {
            size_t cell = row * chunk->n_columns + wide_columns[slot];
            if (draft->is_wide[cell]) {
                kith_value_set(wide, type, place, draft->wide[cell]);
            } else {
                kith_value_set(wide, type, place, draft->bytes[cell]);
                chunk->bytes[cell] = 0; /* the style of no decimals */
            }
        }
    return true;
}

static bool pack_wide(kith_chunk *chunk, const kith_draft *draft)
{
    chunk->slots = kith_allocate_zeroed(chunk->n_columns, sizeof *chunk->slots);
    uint32_t *wide_columns = kith_allocate(chunk->n_columns, sizeof *wide_columns);
    bool is_packed = false;
    if (chunk->slots && wide_columns) {
        for (uint32_t column = 0; column < chunk->n_columns; column++)
            if (draft->is_column_wide[column]) {
                wide_columns[chunk->n_wide++] = column;
                chunk->slots[column] = (uint32_t)chunk->n_wide;
            }
        is_packed = pack_wide_values(chunk, draft, wide_columns);
    }
    free(wide_columns);
    return is_packed;
}

bool kith_chunk_pack(kith_chunk *chunk, const kith_draft *draft)
{
    if (chunk->n_lines != chunk->n_rows) {
        chunk->lines = duplicate(draft->lines, chunk->n_rows, sizeof *chunk->lines);
        if (!chunk->lines)
            return false;
    }
    if (draft->n_text_bytes > 0) {
        chunk->texts = duplicate(draft->texts, draft->n_text_bytes, 1);
        if (!chunk->texts)
            return false;
    }
    chunk->bytes = duplicate(draft->bytes, chunk->n_rows, chunk->n_columns);
    if (!chunk->bytes)
        return false;
    return !memchr(draft->is_column_wide, true, chunk->n_columns) || pack_wide(chunk, draft);
}

void kith_chunk_free(kith_chunk *chunk)
{
    if (!chunk)
        return;
    free(chunk->lines);
    free(chunk->bytes);
    free(chunk->slots);
    free(chunk->wide);
    free(chunk->texts);
    free(chunk);
}

const char *kith_chunk_text(const kith_chunk *chunk, size_t row, size_t column,
                            char buffer[KITH_CELL_BYTES])
{
    kith_number cell = kith_chunk_cell(chunk, row, column);
    if (cell.style >= KITH_STYLE_MISSING)
        return kith_missing_spelling(cell.style);
    if (cell.style >= KITH_STYLE_VERBATIM)
        return chunk->texts + (size_t)cell.value;
    return kith_number_spell(cell, buffer);
}
