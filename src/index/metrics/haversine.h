/* Haversine's points as places on the unit sphere. */
#ifndef KITH_INDEX_METRICS_HAVERSINE_H
#define KITH_INDEX_METRICS_HAVERSINE_H

#include "index/metrics/distance.h"

enum { KITH_PLACE_AXES = 3 };

void kith_haversine_place(const kith_ruler *ruler, const void *row, kith_type type,
                          double place[KITH_PLACE_AXES]);

/* No two points within `distance` have places farther apart, even if one is rounded to float.
 * `widest_angle` is at least the size of their four coordinates. */
double kith_haversine_reach(const kith_ruler *ruler, double distance, double widest_angle);

#endif
