/* Remembers the lowest and the highest value of each column, for a model that does not keep the
 * values themselves. It changes nothing. The ends are rounded outwards, so that they are no row's
 * values, which would outlast its removal. */
#include <math.h>

#include "transform/transform.h"

static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    double *ends;
    KITH_TRY(kith_per_column_start(&kith_range, fitting, KITH_RANGE_VALUES, out, &ends, error));
    for (size_t c = 0; c < fitting->rows->matrix.n_columns; c++) {
        const double low = fitting->stats[c].low, high = fitting->stats[c].high;
        const double step = ldexp(1, ilogb(fmax(high / 2 - low / 2, DBL_MIN)) - 4);
        ends[KITH_RANGE_VALUES * c + KITH_RANGE_LOW] = high > low ? floor(low / step) * step : low;
        ends[KITH_RANGE_VALUES * c + KITH_RANGE_HIGH] =
            high > low ? ceil(high / step) * step : high;
    }
    return KITH_OK;
}

static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    return kith_per_column_load(&kith_range, reader, KITH_RANGE_VALUES * features->n_columns,
                                -INFINITY);
}

const kith_transform_class kith_range = {"range", fit, .save = kith_per_column_save, .load = load};
