#ifndef KITH_TRANSFORM_RELEVANCE_H
#define KITH_TRANSFORM_RELEVANCE_H

#include "base/parallel.h"
#include "transform/columns.h"

#include <kith/prepare.h>

/* Multiplies each column's weight by the root of the share of the targets' variance that the
 * column explains. The targets have been checked. */
kith_status kith_weigh_by_relevance(const kith_examples *examples, const kith_columns *columns,
                                    const double *means, kith_job *job, double *weights);

#endif
