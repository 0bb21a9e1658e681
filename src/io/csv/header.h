#ifndef KITH_IO_CSV_HEADER_H
#define KITH_IO_CSV_HEADER_H

#include "io/csv/scanner.h"
#include "table/table.h"

/* Whether `top`, a file's first row, names the columns, judging by the rows that `below` is about
 * to read, and by the training table `like`, which may be NULL. KITH_HEADER_AUTO if the signs
 * conflict, and then `*odd_column` shows one of them, or if there are none, and then it is
 * KITH_WHOLE. False if memory runs out. */
bool kith_header_detect(const kith_table *table, const kith_table *like, const kith_field *top,
                        size_t n_columns, kith_scanner below, kith_header *out, size_t *odd_column);

#endif
