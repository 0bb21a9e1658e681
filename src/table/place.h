/* Naming a table's cells in messages. Places are returned by value, so that a call can stand among
 * the arguments of the printf that uses it. */
#ifndef KITH_TABLE_PLACE_H
#define KITH_TABLE_PLACE_H

#include "base/message.h"

#include <kith/table.h>

kith_phrase kith_quote_cell(const kith_table *table, size_t row, size_t column);

/* The quoted name, or the number from 1 if it has none: what would find the column. */
kith_phrase kith_column_phrase(const kith_table *table, size_t column);

/* For the row of a whole column, or the column of a whole row. */
#define KITH_WHOLE SIZE_MAX

/* "train.csv: line 7, column 2 (width)", or without lines "train.npy: row 6, column 2". */
kith_phrase kith_place(const kith_table *table, size_t row, size_t column);

/* A cause with that place. In a part of a file, its row counts from the file's first. */
kith_cause kith_cause_at(const kith_table *table, size_t row, size_t column);

/* Each puts a place before an error's message, and into its cause. The second is for a reader,
 * whose rows are not yet in the table. Lines count from 1. */
void kith_error_add_cell(kith_error *error, const kith_table *table, size_t row, size_t column);
void kith_error_add_line(kith_error *error, const kith_table *table, size_t line, size_t column);

/* As kith_fail_because with KITH_ERR_DATA. A message follows a cell's place after a colon, and a
 * line's directly. */
#define kith_fail_at(error, table, row, column, cause, ...)                                        \
    (kith_error_set(error, cause, __VA_ARGS__), kith_error_add_cell(error, table, row, column),    \
     (kith_status)KITH_ERR_DATA)
#define kith_fail_on_line(error, table, line, column, cause, ...)                                  \
    (kith_error_set(error, cause, __VA_ARGS__), kith_error_add_line(error, table, line, column),   \
     (kith_status)KITH_ERR_DATA)

/* Whether a word is a number in another unit than that of its column. The message then says so, to
 * follow the cell's place. */
bool kith_column_has_other_unit(const kith_column *column, const char *word, kith_phrase *message);

/* Says why a cell, which is missing or a word, cannot serve as a number. */
kith_status kith_table_fail_cell(const kith_table *table, size_t row, size_t column,
                                 kith_error *error);

#endif
