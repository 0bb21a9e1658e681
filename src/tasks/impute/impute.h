/* The steps of filling a table's gaps. */
#ifndef KITH_TASKS_IMPUTE_IMPUTE_H
#define KITH_TASKS_IMPUTE_IMPUTE_H

#include "tasks/impute/neighbours.h"

/* The features that take part: standardised numbers, and the codes of categories. */
typedef struct {
    const char *source;
    size_t n_rows, n_columns;
    const bool *is_category;
    const double *given; /* NaN in a gap */
    const double *rough; /* with a first estimate in each gap */
    const size_t *order; /* the rows, shuffled, so that samples and ties favour no part of a file */
    size_t k;            /* 0 to tune it */
} kith_gapped;

#define kith_gapped_fail_memory(table, error)                                                      \
    kith_fail_memory(error, "to fill the gaps of %s", (table)->source)

/* Estimates a column's value in each of the rows, which lack it. The column must have some value,
 * and the table another column. Sets `*k` to the neighbours that voted. */
kith_status kith_impute_column(const kith_gapped *table, size_t column, const size_t *rows,
                               size_t n_rows, const kith_run *run, double *estimates, size_t *k,
                               kith_error *error);

#endif
