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

/* The same for a reader, whose rows are not yet in the table. Lines count from 1. */
kith_phrase kith_place_on_line(const kith_table *table, size_t line, size_t column);

/* A cause with that place. In a part of a file, its row counts from the file's first. */
kith_cause kith_cause_at(const kith_table *table, size_t row, size_t column);

/* The same, with a code and a setting. */
kith_cause kith_cause_in(const kith_table *table, size_t row, size_t column, kith_code code,
                         kith_setting setting);

/* Says why a cell, which is missing or a word, cannot serve as a number. */
kith_status kith_table_fail_cell(const kith_table *table, size_t row, size_t column,
                                 kith_error *error);

#endif
