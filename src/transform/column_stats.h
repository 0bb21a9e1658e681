/* Dense or sparse rows one column at a time, and each column's statistics. */
#ifndef KITH_TRANSFORM_COLUMN_STATS_H
#define KITH_TRANSFORM_COLUMN_STATS_H

#include <float.h>
#include <math.h>

#include "base/parallel.h"

typedef struct {
    const kith_matrix *rows;
    /* Sparse rows, transposed: column c has the entries from starts[c] up to starts[c + 1]. */
    size_t *starts, *entry_rows;
    double *entry_values;
} kith_columns;

/* Borrows `rows`. False if memory ran out. */
bool kith_columns_open(const kith_matrix *rows, kith_columns *columns, kith_arena *memory);

/* The values that are not 0, in row order. */
typedef struct {
    const size_t *rows;
    const double *values;
    size_t n, n_zeros;
} kith_entries;

/* A dense column is copied to `scratch`, and is empty if that has failed. */
kith_entries kith_columns_read(const kith_columns *columns, size_t column, kith_arena *scratch);

/* Missing numbers count as the mean of the others. */
typedef struct {
    double low, high, mean; /* all 0 if every number is missing */
    size_t n_missing;
    /* Only from kith_measure_spreads: */
    double inverse_deviation; /* 0 for a constant column */
    bool has_middle;          /* a value between `low` and `high` */
} kith_column_stats;

/* Both write one item a column, and the second continues from the first. */
kith_status kith_measure_centres(const kith_columns *columns, kith_job *job,
                                 kith_column_stats *stats);
kith_status kith_measure_spreads(const kith_columns *columns, kith_job *job,
                                 kith_column_stats *stats);

/* A power of two that brings values of up to this size near 1, where no sum or square leaves the
 * range of a double. Multiplying by it is exact. */
static inline double kith_unit_for(double largest)
{
    return ldexp(1, -ilogb(fmax(largest, DBL_MIN)));
}

static inline double kith_column_unit(const kith_column_stats *column)
{
    return kith_unit_for(fmax(-column->low, column->high));
}

#endif
