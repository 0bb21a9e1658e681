/* The chunk builder: it gathers a chunk's cells, before it is known which columns are wide. Every
 * table of text or of columns is made with it. */
#ifndef KITH_TABLE_BUILDER_H
#define KITH_TABLE_BUILDER_H

#include "table/table.h"

/* Starts zeroed, and serves for any number of chunks of one width. */
typedef struct {
    size_t n_columns;
    uint8_t *bytes;
    bool *is_wide; /* of each cell */
    double *wide;  /* of each cell that is */
    uint32_t *lines;
    bool *is_column_wide;
    kith_arena memory; /* of all those */
    char *texts;
    size_t n_text_bytes, text_capacity;
} kith_builder;

/* Empties the builder and makes room. Pages that the rows do not reach cost nothing. Here and
 * below, false or NULL means that memory ran out. */
bool kith_builder_begin(kith_builder *builder, size_t n_rows, size_t n_columns);
void kith_builder_release(kith_builder *builder);

/* Before a row's cells are set. `line` counts from the chunk's first. */
static inline void kith_builder_begin_row(kith_builder *builder, size_t row, size_t line)
{
    builder->lines[row] = (uint32_t)line;
    memset(builder->is_wide + row * builder->n_columns, false, builder->n_columns);
}

/* Sets a cell, once, as it is to lie in the chunk. */
static inline void kith_builder_set(kith_builder *builder, size_t cell, size_t column,
                                    kith_number number)
{
    if (number.style == 0 && kith_is_byte(number.value)) {
        builder->bytes[cell] = (uint8_t)number.value;
        return;
    }
    builder->bytes[cell] = number.style;
    builder->wide[cell] = number.value;
    builder->is_wide[cell] = builder->is_column_wide[column] = true;
}

/* Room for the string of a cell whose style keeps one. Its offset in `texts` is the value to set.
 */
char *kith_builder_keep(kith_builder *builder, size_t n_bytes, uint8_t style, double value);

/* Sets a cell from its value, and keeps its text if its style needs that. */
static inline bool kith_builder_put(kith_builder *builder, size_t row, size_t column,
                                    kith_number number, kith_span text)
{
    if (kith_style_keeps_text(number.style)) {
        char *room = kith_builder_keep(builder, text.n_bytes + 1, number.style, number.value);
        if (!room)
            return false;
        *kith_append(room, text.start, text.n_bytes) = '\0';
        number.value = (double)(room - builder->texts);
    }
    kith_builder_set(builder, row * builder->n_columns + column, column, number);
    return true;
}

/* Fills an empty chunk whose rows and lines are counted. */
bool kith_builder_pack(kith_builder *builder, kith_chunk *chunk);

/* Puts each cell of a chunk's rows, which have been begun. */
typedef bool kith_chunk_fill_fn(const void *context, const kith_chunk *chunk,
                                kith_builder *builder);

/* Replaces the cells of all of a table's chunks, on several threads. After a failure, the table
 * can only be freed. */
kith_status kith_table_build_chunks(kith_table *table, kith_job *job, kith_chunk_fill_fn *fill,
                                    const void *context, kith_error *error);

#endif
