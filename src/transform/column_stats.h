/* The statistics of each column. Missing numbers count as the mean of the others. */
#ifndef KITH_TRANSFORM_COLUMN_STATS_H
#define KITH_TRANSFORM_COLUMN_STATS_H

#include "base/parallel.h"
#include "transform/columns.h"

#include <float.h>
#include <math.h>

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
