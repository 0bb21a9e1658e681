/* Finding rows with equal values. */
#ifndef KITH_INDEX_DUPLICATES_H
#define KITH_INDEX_DUPLICATES_H

#include "base/parallel.h"

/* Writes, for each row, the first row with equal values. NaNs equal each other. The job lends its
 * threads, and is not advanced. */
kith_status kith_find_duplicates(const kith_matrix *rows, kith_job *job, size_t *firsts,
                                 kith_error *error);

#endif
