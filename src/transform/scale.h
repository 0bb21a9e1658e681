/* Scaling leaves the rows as they are, and gives the metric a weight for each column. A constant
 * column weighs 0 and a category 1, and missing numbers count as their column's mean. */
#ifndef KITH_TRANSFORM_SCALE_H
#define KITH_TRANSFORM_SCALE_H

#include "transform/per_column.h"

extern const kith_transform_class kith_rescale;

/* What a scale comes to for these rows: never auto. Only one that is not none needs fitting. */
kith_status kith_scale_resolve(kith_fitting *fitting, kith_scale *scale, kith_error *error);

#endif
