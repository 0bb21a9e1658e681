/* What the steps of type inference share. */
#ifndef KITH_TABLE_INFER_INFERENCE_H
#define KITH_TABLE_INFER_INFERENCE_H

#include "table/gaps.h"
#include "table/infer/infer.h"
#include "table/place.h"

typedef struct {
    bool has_styles;            /* as in its stats */
    const kith_column *partner; /* its namesake in the table that this one is like, or NULL */
    bool is_unused;             /* so what is ambiguous in it stays as written */
    bool keeps_words;           /* it is declared to be text, or its partner is text */
    bool is_tied;               /* between date formats, until the other columns have theirs */
    bool needs_unit;            /* so a bare number in it, other than 0, is a word */
    bool has_flags;             /* True and False, where its partner has numbers */
    char decimal;               /* with which to read its cells again; 0 not to */
    kith_mark_counts marks;     /* zeroed unless it holds mostly numbers */
} kith_inferred_column;

typedef struct {
    kith_table *table;
    const kith_table_options *options;
    kith_job *job;
    kith_inferred_column *columns;
    kith_column_state *states; /* NULL unless the table is a part of a file */
} kith_type_inference;

/* Gives each column of dates its format. */
kith_status kith_infer_dates(const kith_type_inference *inference, kith_error *error);

/* Gives the other columns their units, and finds those of flags and those in which NA is a code. */
kith_status kith_infer_words(const kith_type_inference *inference, kith_error *error);

/* Gives the table its decimal mark, and the other columns theirs. */
kith_status kith_infer_decimals(const kith_type_inference *inference, kith_error *error);

static inline void kith_count_add(kith_count *count, size_t row)
{
    count->n++;
    count->first_row = count->is_in_part ? count->first_row : row;
    count->is_in_part = true;
}

static inline bool kith_is_called_missing(const kith_table *table, size_t column, kith_cell cell)
{
    return (cell.text &&
            kith_table_is_missing_text(table, column, kith_span_trim(kith_span_of(cell.text)))) ||
           (cell.number.style < KITH_STYLE_WORD &&
            kith_table_is_missing_number(table, column, cell.number.value));
}

/* The filled cells of a column, from the top. Set `table` and `column`, and zero the rest. */
typedef struct {
    const kith_table *table;
    size_t column;
    size_t chunk, next; /* the latter counts from the chunk's first row */
    size_t row;
    kith_cell cell;
} kith_cursor;

/* Moves to the next, and sets `row` and `cell`. False at the end. */
static inline bool kith_cursor_advance(kith_cursor *cursor)
{
    const kith_table *table = cursor->table;
    for (; cursor->chunk < table->n_chunks; cursor->chunk++, cursor->next = 0) {
        const kith_chunk *chunk = table->chunks[cursor->chunk];
        while (cursor->next < chunk->n_rows) {
            cursor->row = chunk->first_row + cursor->next;
            cursor->cell = kith_chunk_cell(chunk, cursor->next++, cursor->column);
            if (cursor->cell.number.style < KITH_STYLE_MISSING &&
                (table->info.n_missing == 0 ||
                 !kith_is_called_missing(table, cursor->column, cursor->cell)))
                return true;
        }
    }
    return false;
}

#endif
