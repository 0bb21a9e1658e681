/* Neighbouring rows of a table, such as those of one block of text.
 *
 * Every cell has a byte. In a column that holds only the plain integers 0 to 255 within the chunk,
 * that is its value. Any other column is wide: the byte is the cell's style, and the value is in a
 * second matrix. So pixels stay bytes beside an id or a word, no chunk is ever retyped for what a
 * later one holds, and each cell can be spelled again without keeping the file. */
#ifndef KITH_TABLE_CHUNK_H
#define KITH_TABLE_CHUNK_H

#include <assert.h>

#include "base/matrix.h"
#include "table/cell.h"

/* From kith_result_create, with its arrays in its own arena. */
typedef struct {
    size_t first_row, n_rows, n_columns;
    size_t first_line, n_lines; /* both 0 if the rows came from no text */
    uint32_t *lines;            /* of each row, from first_line; NULL if each line is a row */
    uint8_t *bytes;

    uint32_t *slots; /* of each column: its place in `wide` from 1, or 0; NULL if none is wide */
    size_t n_wide;
    kith_type wide_type;
    void *wide;

    /* For a style that keeps text, `wide` holds an offset into this: to the cell's string,
     * which for a number comes just after its double. */
    char *texts;
} kith_chunk;

static inline bool kith_chunk_is_wide(const kith_chunk *chunk, size_t column)
{
    return chunk->slots && chunk->slots[column];
}

/* The cell as it lies in the chunk. Here and below, `row` counts from the chunk's first. */
static inline kith_number kith_chunk_raw(const kith_chunk *chunk, size_t row, size_t column)
{
    uint8_t byte = chunk->bytes[row * chunk->n_columns + column];
    if (!kith_chunk_is_wide(chunk, column))
        return (kith_number){.value = byte};
    size_t place = row * chunk->n_wide + chunk->slots[column] - 1;
    return (kith_number){kith_value_get(chunk->wide, chunk->wide_type, place), byte};
}

/* NaN if the cell is missing or a word. */
static inline double kith_chunk_number(const kith_chunk *chunk, size_t row, size_t column)
{
    kith_number cell = kith_chunk_raw(chunk, row, column);
    if (cell.style == KITH_STYLE_VERBATIM)
        memcpy(&cell.value, chunk->texts + (size_t)cell.value - sizeof(double), sizeof(double));
    return cell.style < KITH_STYLE_WORD ? cell.value : NAN;
}

static inline kith_cell kith_chunk_cell(const kith_chunk *chunk, size_t row, size_t column)
{
    kith_number raw = kith_chunk_raw(chunk, row, column);
    const char *text = NULL;
    if (kith_style_keeps_text(raw.style)) {
        assert(chunk->texts);
        text = chunk->texts + (size_t)raw.value;
        raw.value = raw.style == KITH_STYLE_VERBATIM ? kith_chunk_number(chunk, row, column) : 0;
    } else if (raw.style >= KITH_STYLE_MISSING) {
        text = kith_missing_spelling(raw.style);
    }
    return (kith_cell){{raw.value, raw.style}, text};
}

#endif
