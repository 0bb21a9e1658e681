/* Haversine: the length of the great circle's arc between two (latitude, longitude) points. */
#include "base/matrix.h"
#include "search/ruler.h"

#include <math.h>

/* The mean of the WGS 84 ellipsoid's three semi-axes. */
static const double earth_radius_km = 6371.0088;

static double radians_per_unit(const kith_ruler *ruler)
{
    return ruler->on_earth ? M_PI / 180 : 1;
}

static void prepare(const kith_ruler *ruler, kith_point *point)
{
    point->extra = cos(point->values[0] * radians_per_unit(ruler));
}

static void measure(const kith_ruler *ruler, const kith_point *point, const kith_matrix *rows,
                    const uint32_t *picks, size_t n_picks, double *distances)
{
    double radians = radians_per_unit(ruler);
    double diameter = ruler->on_earth ? 2 * earth_radius_km : 2;
    for (size_t i = 0; i < n_picks; i++) {
        const void *row = kith_matrix_row(rows, picks[i]);
        double latitude = kith_value_get(row, rows->type, 0);
        double north = sin((point->values[0] - latitude) * radians / 2);
        double east = sin((point->values[1] - kith_value_get(row, rows->type, 1)) * radians / 2);
        double half_chord_sq = north * north + point->extra * cos(latitude * radians) * east * east;
        distances[i] = diameter * asin(sqrt(fmin(fmax(half_chord_sq, 0), 1)));
    }
}

const kith_metric_class kith_haversine = {"haversine", prepare, measure, NULL, KITH_NORM_2, 30};
