/* The preamble: titles, notes and comments above a table, which are no part of it. */
#ifndef KITH_IO_CSV_PREAMBLE_H
#define KITH_IO_CSV_PREAMBLE_H

#include "io/csv/scanner.h"
#include "table/table.h"

/* The text after any lines such as "# Exported today", unless there is nothing else. */
kith_span kith_preamble_skip_comments(kith_span sample);

/* Moves a scanner that stands at the top of a sample past any titles. False if memory runs out. */
bool kith_preamble_skip(const kith_table *table, kith_header header, kith_scanner *scanner);

/* Fails, suggesting the lines to skip, if the first rows of a table that was read from text hold
 * another header. `header` is what the user asked for. */
kith_status kith_preamble_check(const kith_table *table, kith_header header, kith_error *error);

#endif
