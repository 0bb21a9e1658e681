/* What the words of a delimited file mean. The parser knows only plain numbers, since a block
 * cannot tell what 1,234 or 03/04/2020 is. Once the file is in, each column is judged as a whole,
 * and those that turn out to hold numbers are rewritten. A file of plain numbers pays nothing. */
#ifndef KITH_TABLE_INFER_INFER_H
#define KITH_TABLE_INFER_INFER_H

#include "io/reader.h"

typedef struct {
    bool has_styles;            /* from its tally */
    const kith_column *partner; /* its namesake in the table that this one is like, or NULL */
    bool is_unused;             /* so what is ambiguous in it stays as written */
    char decimal;               /* with which to read its cells again; 0 not to */
} kith_meaning;

/* Judges the columns, rewrites their cells, and describes them afresh. */
kith_status kith_meanings_settle(kith_reading *reading, kith_meaning *meanings, kith_error *error);

/* Whether some column of `table` has its name in `like`. Both have names. */
bool kith_tables_share_a_name(const kith_table *table, const kith_table *like);

/* Fails because this part of a file shows that a column of earlier parts was misread. */
kith_status kith_meaning_fail_late(const kith_table *table, size_t column, const char *what,
                                   const char *remedy, kith_error *error);

/* Gives each column of dates its format. */
kith_status kith_dates_settle(kith_reading *reading, const kith_meaning *meanings,
                              kith_error *error);

/* Gives the table its decimal mark, and the other columns theirs. */
kith_status kith_decimals_settle(kith_reading *reading, kith_meaning *meanings, kith_error *error);

/* The filled cells of a column, from the top. Set `table` and `column`, and zero the rest. */
typedef struct {
    const kith_table *table;
    size_t column;
    size_t chunk, next; /* the latter counts from the chunk's first row */
    size_t row;
    kith_entry entry;
} kith_cursor;

/* Moves to the next, and sets `row` and `entry`. False at the end. */
bool kith_cursor_advance(kith_cursor *cursor);

#endif
