/* The training mean of each column stands in for its missing numbers. */
#ifndef KITH_TRANSFORM_IMPUTE_H
#define KITH_TRANSFORM_IMPUTE_H

#include "transform/per_column.h"

extern const kith_transform_class kith_impute;

#endif
