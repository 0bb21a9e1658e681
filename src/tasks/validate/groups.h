/* Rows that belong together. Each row's group is a number below the number of rows. */
#ifndef KITH_TASKS_VALIDATE_GROUPS_H
#define KITH_TASKS_VALIDATE_GROUPS_H

#include "base/parallel.h"

kith_status kith_groups_check(const size_t *groups, size_t n_rows, kith_error *error);

/* Writes, for each row, the first row with equal features. Missing numbers equal each other. */
kith_status kith_groups_of_twins(const kith_matrix *rows, kith_job *job, size_t *groups,
                                 kith_error *error);

#endif
