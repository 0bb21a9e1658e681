/* Haversine's points as unit vectors. */
#ifndef KITH_INDEX_METRICS_HAVERSINE_H
#define KITH_INDEX_METRICS_HAVERSINE_H

#include "index/metrics/distance.h"

enum { KITH_SPHERE_AXES = 3 };

void kith_haversine_unit_vector(const kith_distance *dist, const void *row, kith_type type,
                                double unit[KITH_SPHERE_AXES]);

/* No two points within `distance` have unit vectors farther apart, even if one is rounded to float.
 * `widest_angle` is at least the size of their four coordinates. */
double kith_haversine_reach(const kith_distance *dist, double distance, double widest_angle);

#endif
