/* Haversine: the length of the great circle's arc between two (latitude, longitude) points. */
#include "base/elementary.h"
#include "index/metrics/distance.h"

#include <math.h>

/* The mean of the WGS 84 ellipsoid's three semi-axes. */
static const double earth_radius_km = 6371.0088;

static double radians_per_unit(const kith_distance *dist)
{
    return dist->on_earth ? M_PI / 180 : 1;
}

static double diameter_of(const kith_distance *dist)
{
    return dist->on_earth ? 2 * earth_radius_km : 2;
}

static void prepare(const kith_distance *dist, kith_prepared_query *query)
{
    query->extra = kith_cos(query->values[0] * radians_per_unit(dist));
}

static void measure(const kith_distance *dist, const kith_prepared_query *query,
                    const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                    double *distances)
{
    double radians = radians_per_unit(dist);
    double diameter = diameter_of(dist);
    for (size_t i = 0; i < n_picks; i++) {
        const void *row = kith_matrix_row(rows, picks[i]);
        double latitude = kith_value_get(row, rows->type, 0);
        double north = kith_sin((query->values[0] - latitude) * radians / 2);
        double east =
            kith_sin((query->values[1] - kith_value_get(row, rows->type, 1)) * radians / 2);
        double half_chord_sq =
            north * north + query->extra * kith_cos(latitude * radians) * east * east;
        distances[i] = diameter * kith_asin(sqrt(fmin(fmax(half_chord_sq, 0), 1)));
    }
}

void kith_haversine_unit_vector(const kith_distance *dist, const void *row, kith_type type,
                                double unit[KITH_SPHERE_AXES])
{
    double latitude = kith_value_get(row, type, 0) * radians_per_unit(dist);
    double longitude = kith_value_get(row, type, 1) * radians_per_unit(dist);
    unit[0] = kith_cos(latitude) * kith_cos(longitude);
    unit[1] = kith_cos(latitude) * kith_sin(longitude);
    unit[2] = kith_sin(latitude);
}

/* Rounding an angle, and the functions, move the squared chord by a few roundings of 1 + the angle.
 * Rounding a unit vector to float moves it by less than 2^-24. */
double kith_haversine_reach(const kith_distance *dist, double distance, double widest_angle)
{
    double half_angle = distance / diameter_of(dist);
    if (!(half_angle < M_PI / 2))
        return INFINITY;
    double chord = 2 * kith_sin(half_angle);
    return sqrt(chord * chord + 0x1p-46 * (1 + widest_angle * radians_per_unit(dist))) + 0x1p-23;
}

const kith_metric_class kith_haversine = {
    .traits = {.name = "haversine", .is_on_sphere = true},
    .prepare = prepare,
    .measure = measure,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 30,
    .is_costly = true,
};
