#include "transform/range.h"

static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    size_t n_columns = fitting->rows->matrix.n_columns;
    kith_status status = kith_fitting_measure(fitting, error);
    if (status)
        return status;
    kith_per_column *self = kith_per_column_create(&kith_range, KITH_RANGE_VALUES * n_columns);
    if (!self)
        return kith_fitting_fail(fitting, KITH_ERR_MEMORY, error);
    for (size_t c = 0; c < n_columns; c++) {
        self->values[KITH_RANGE_VALUES * c + KITH_RANGE_LOW] = fitting->stats[c].low;
        self->values[KITH_RANGE_VALUES * c + KITH_RANGE_HIGH] = fitting->stats[c].high;
    }
    *out = &self->base;
    return KITH_OK;
}

static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    size_t n_most = KITH_RANGE_VALUES * features->n_columns;
    return (kith_transform *)kith_per_column_load(&kith_range, reader, n_most);
}

const kith_transform_class kith_range = {"range", fit, .save = kith_per_column_save, .load = load};
