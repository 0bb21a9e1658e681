#ifndef KITH_TRANSFORM_RELEVANCE_H
#define KITH_TRANSFORM_RELEVANCE_H

#include "base/parallel.h"
#include "schema/rows.h"
#include "transform/column_stats.h"

/* Multiplies each column's weight by the root of the share of the targets' variance that the
 * column explains. */
kith_status kith_weigh_by_relevance(const kith_rows *rows, const kith_columns *columns,
                                    const kith_column_stats *stats, kith_job *job, double *weights);

#endif
