/* Haversine: the length of the great circle's arc between two (latitude, longitude) points. */
#include "index/metrics/haversine.h"

#include "base/matrix.h"

#include <math.h>

/* The mean of the WGS 84 ellipsoid's three semi-axes. */
static const double earth_radius_km = 6371.0088;

static double radians_per_unit(const kith_ruler *ruler)
{
    return ruler->on_earth ? M_PI / 180 : 1;
}

static double diameter_of(const kith_ruler *ruler)
{
    return ruler->on_earth ? 2 * earth_radius_km : 2;
}

static void prepare(const kith_ruler *ruler, kith_point *point)
{
    point->extra = cos(point->values[0] * radians_per_unit(ruler));
}

static void measure(const kith_ruler *ruler, const kith_point *point, const kith_matrix *rows,
                    const uint32_t *picks, size_t n_picks, double *distances)
{
    double radians = radians_per_unit(ruler);
    double diameter = diameter_of(ruler);
    for (size_t i = 0; i < n_picks; i++) {
        const void *row = kith_matrix_row(rows, picks[i]);
        double latitude = kith_value_get(row, rows->type, 0);
        double north = sin((point->values[0] - latitude) * radians / 2);
        double east = sin((point->values[1] - kith_value_get(row, rows->type, 1)) * radians / 2);
        double half_chord_sq = north * north + point->extra * cos(latitude * radians) * east * east;
        distances[i] = diameter * asin(sqrt(fmin(fmax(half_chord_sq, 0), 1)));
    }
}

void kith_haversine_place(const kith_ruler *ruler, const void *row, kith_type type,
                          double place[KITH_PLACE_AXES])
{
    double latitude = kith_value_get(row, type, 0) * radians_per_unit(ruler);
    double longitude = kith_value_get(row, type, 1) * radians_per_unit(ruler);
    place[0] = cos(latitude) * cos(longitude);
    place[1] = cos(latitude) * sin(longitude);
    place[2] = sin(latitude);
}

/* Rounding an angle, and libm, move the squared chord by a few roundings of 1 + the angle. Rounding
 * a place to float moves it by less than 2^-24. */
double kith_haversine_reach(const kith_ruler *ruler, double distance, double widest_angle)
{
    double half_angle = distance / diameter_of(ruler);
    if (!(half_angle < M_PI / 2))
        return INFINITY;
    double chord = 2 * sin(half_angle);
    return sqrt(chord * chord + 0x1p-46 * (1 + widest_angle * radians_per_unit(ruler))) + 0x1p-23;
}

const kith_metric_class kith_haversine = {
    .traits = {.name = "haversine", .is_on_sphere = true},
    .prepare = prepare,
    .measure = measure,
    .norm = KITH_NORM_2,
    .column_nanoseconds = 30,
    .calls_libm = true,
};
