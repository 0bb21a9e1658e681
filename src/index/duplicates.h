/* Finding rows with equal values. */
#ifndef KITH_INDEX_DUPLICATES_H
#define KITH_INDEX_DUPLICATES_H

#include "base/parallel.h"

/* Writes, for each row, the first row with equal values. NaNs equal each other. The run lends its
 * threads, and hears of no progress. */
kith_status kith_find_duplicates(const kith_matrix *rows, const kith_run *run, size_t *firsts,
                                 kith_error *error);

/* Whether rows are worth grouping, by a sample. */
bool kith_has_many_duplicates(const kith_matrix *rows);

/* Numbers rows by their bytes, in order of appearance. A failure has no message. */
kith_status kith_number_distinct_rows(const kith_matrix *rows, kith_job *job, uint32_t *numbers,
                                      size_t *n_distinct);

#endif
