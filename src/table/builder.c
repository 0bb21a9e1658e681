#include "table/builder.h"

#include "base/memory.h"

static void free_rows(kith_draft *draft)
{
    free(draft->bytes);
    free(draft->is_wide);
    free(draft->wide);
    free(draft->lines);
    free(draft->is_column_wide);
}

static bool reserve_rows(kith_draft *draft, size_t n_rows)
{
    free_rows(draft);
    size_t n_cells = n_rows * draft->n_columns;
    draft->bytes = malloc(n_cells);
    draft->is_wide = malloc(n_cells * sizeof *draft->is_wide);
    draft->wide = malloc(n_cells * sizeof *draft->wide);
    draft->lines = malloc(n_rows * sizeof *draft->lines);
    draft->is_column_wide = malloc(draft->n_columns * sizeof *draft->is_column_wide);
    bool has_room =
        draft->bytes && draft->is_wide && draft->wide && draft->lines && draft->is_column_wide;
    draft->row_capacity = has_room ? n_rows : 0;
    return has_room;
}

bool kith_draft_begin(kith_draft *draft, size_t n_rows, size_t n_columns)
{
    draft->n_columns = n_columns;
    draft->n_text_bytes = 0;
    if (n_rows > draft->row_capacity && !reserve_rows(draft, n_rows + n_rows / 4))
        return false;
    memset(draft->is_column_wide, false, n_columns);
    return true;
}

void kith_draft_release(kith_draft *draft)
{
    free_rows(draft);
    free(draft->texts);
}

char *kith_draft_keep(kith_draft *draft, size_t n_bytes, kith_number *number)
{
    size_t n_value_bytes = number->style == KITH_STYLE_VERBATIM ? sizeof number->value : 0;
    size_t offset = draft->n_text_bytes + n_value_bytes;
    if (!kith_reserve(&draft->texts, &draft->text_capacity, offset + n_bytes, 1))
        return NULL;
    memcpy(draft->texts + draft->n_text_bytes, &number->value, n_value_bytes);
    number->value = (double)offset;
    draft->n_text_bytes = offset + n_bytes;
    return draft->texts + offset;
}

bool kith_draft_put(kith_draft *draft, size_t row, size_t column, kith_entry entry)
{
    if (kith_style_keeps_text(entry.number.style)) {
        size_t n_bytes = strlen(entry.text) + 1;
        char *room = kith_draft_keep(draft, n_bytes, &entry.number);
        if (!room)
            return false;
        memcpy(room, entry.text, n_bytes);
    }
    kith_draft_set(draft, row * draft->n_columns + column, column, entry.number);
    return true;
}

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

bool kith_draft_pack(const kith_draft *draft, kith_chunk *chunk)
{
    chunk->n_columns = draft->n_columns;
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
