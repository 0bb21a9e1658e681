#ifndef KITH_TASKS_EXPLAIN_MAP_H
#define KITH_TASKS_EXPLAIN_MAP_H

#include <kith/core.h>

/* Places a few points in the plane so as to keep their n x n `distances` as well as it can. Writes
 * x and y for each, with the first point at the origin. */
kith_status kith_map_points(const double *distances, size_t n, double *places, kith_error *error);

#endif
