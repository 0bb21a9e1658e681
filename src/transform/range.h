/* Remembers the lowest and the highest value of each column, for a model that does not keep the
 * values themselves. It changes nothing. */
#ifndef KITH_TRANSFORM_RANGE_H
#define KITH_TRANSFORM_RANGE_H

#include "transform/per_column.h"

extern const kith_transform_class kith_range;

/* Its values come in these pairs. */
enum { KITH_RANGE_LOW, KITH_RANGE_HIGH, KITH_RANGE_VALUES };

#endif
