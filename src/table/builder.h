/* A chunk's rows while they are gathered, before it is known which columns are wide. */
#ifndef KITH_TABLE_BUILDER_H
#define KITH_TABLE_BUILDER_H

#include "io/source.h"
#include "table/chunk.h"

/* Starts zeroed, and serves for any number of chunks of one width. */
typedef struct {
    size_t n_columns, row_capacity;
    uint8_t *bytes;
    bool *is_wide; /* of each cell */
    double *wide;  /* of each cell that is */
    uint32_t *lines;
    bool *is_column_wide;
    char *texts;
    size_t n_text_bytes, text_capacity;
} kith_draft;

/* Empties the draft and makes room. Pages that the rows do not reach cost nothing. Here and below,
 * false or NULL means that memory ran out. */
bool kith_draft_begin(kith_draft *draft, size_t n_rows, size_t n_columns);
void kith_draft_release(kith_draft *draft);

/* Before a row's cells are set. `line` counts from the chunk's first. */
static inline void kith_draft_begin_row(kith_draft *draft, size_t row, size_t line)
{
    draft->lines[row] = (uint32_t)line;
    memset(draft->is_wide + row * draft->n_columns, false, draft->n_columns);
}

/* Sets a cell, once, as the chunk is to store it. */
static inline void kith_draft_set(kith_draft *draft, size_t cell, size_t column, kith_number number)
{
    if (number.style == 0 && kith_narrowest_type(number.value) == KITH_UINT8) {
        draft->bytes[cell] = (uint8_t)number.value;
        return;
    }
    draft->bytes[cell] = number.style;
    draft->wide[cell] = number.value;
    draft->is_wide[cell] = draft->is_column_wide[column] = true;
}

/* Room for the string of a cell whose style keeps one. Replaces its value with its offset. */
char *kith_draft_keep(kith_draft *draft, size_t n_bytes, kith_number *number);

/* Sets a cell from its value, and keeps its string if its style needs that. */
bool kith_draft_put(kith_draft *draft, size_t row, size_t column, kith_entry entry);

/* Fills an empty chunk whose rows and lines are counted. */
bool kith_draft_pack(const kith_draft *draft, kith_chunk *chunk);

#endif
