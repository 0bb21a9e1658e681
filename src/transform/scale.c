/* Scaling leaves the rows as they are, and gives the metric a weight for each column. A constant
 * column weighs 0 and a category 1, and missing numbers count as their column's mean. */
#include <math.h>

#include "base/matrix.h"
#include "index/metric.h"
#include "transform/transform.h"

const char *kith_scale_name(kith_scale scale)
{
    static const char *const names[] = {"auto",   "none",      "standard", "minmax",
                                        "whiten", "relevance", "learned"};
    return (unsigned)scale < KITH_N_SCALES ? names[scale] : NULL;
}

static bool ranges_are_alike(const kith_column_stats *stats, size_t n_columns)
{
    double widest = 0;
    for (size_t c = 0; c < n_columns; c++)
        widest = fmax(widest, stats[c].high - stats[c].low);
    size_t n_varying = 0, n_wide = 0;
    for (size_t c = 0; c < n_columns; c++)
        if (stats[c].high > stats[c].low) {
            n_varying++;
            n_wide += 2 * (stats[c].high - stats[c].low) >= widest;
        }
    return 4 * n_wide >= 3 * n_varying;
}

kith_status kith_scale_resolve(kith_fitting *fitting, kith_scale *scale, kith_error *error)
{
    const kith_rows *rows = fitting->rows;
    const kith_metric_properties *metric = kith_metric_traits(fitting->space.metric);
    if (metric->is_on_sphere && *scale > KITH_SCALE_NONE)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%s measures angles, which cannot take %s scaling", metric->name,
                         kith_scale_name(*scale));
    if (metric->is_categorical || metric->is_binary)
        *scale = KITH_SCALE_NONE;
    if (*scale != KITH_SCALE_AUTO)
        return KITH_OK;
    KITH_TRY(kith_fitting_measure(fitting, error));
    bool is_left_alone =
        metric->is_angular || metric->is_signed || metric->is_on_sphere ||
        kith_matrix_is_sparse(&rows->matrix) ||
        (!rows->is_category && ranges_are_alike(fitting->stats, rows->matrix.n_columns));
    *scale = is_left_alone ? KITH_SCALE_NONE : KITH_SCALE_STANDARD;
    return KITH_OK;
}

/* A two-valued column stays a number, stretched until its values are a mismatch apart. Those rows
 * get a category's distances, and a third value, such as the mean, still lands where it should. */
static double weight_of(const kith_fitting *fitting, size_t c)
{
    const kith_column_stats *column = &fitting->stats[c];
    const kith_space *space = &fitting->space;
    const kith_metric_properties *metric =
        kith_metric_traits(kith_metric_simplify(space->metric, space->p));
    if (column->high == column->low)
        return 0;
    if (space->is_category && space->is_category[c])
        return 1;
    double unit = kith_column_unit(column);
    double inverse_range = unit / (column->high * unit - column->low * unit);
    if (fitting->parameters->scale == KITH_SCALE_MINMAX)
        return inverse_range;
    if (column->has_middle || metric->is_angular)
        return column->inverse_deviation;
    return metric->squares_differences ? M_SQRT2 * inverse_range : inverse_range;
}

static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    double *weights;
    KITH_TRY(kith_per_column_start(&kith_rescale, fitting, 1, out, &weights, error));
    kith_job job;
    kith_job_start(&job, fitting->run, 0);
    if (fitting->parameters->scale != KITH_SCALE_MINMAX)
        KITH_TRY(kith_fitting_fail(
            fitting, kith_measure_spreads(&fitting->columns, &job, fitting->stats), error));
    for (size_t c = 0; c < fitting->rows->matrix.n_columns; c++)
        if (isinf(weights[c] = weight_of(fitting, c)))
            return kith_fail_because(error, KITH_ERR_DATA,
                                     KITH_CAUSE(.code = KITH_CODE_TOO_NARROW_TO_SCALE,
                                                .column = c + 1, .setting = KITH_SETTING_SCALE),
                                     "the values differ by too little to scale in float64");
    if (fitting->parameters->scale != KITH_SCALE_RELEVANCE)
        return KITH_OK;
    return kith_fitting_fail(fitting, kith_weigh_by_relevance(fitting, &job, weights), error);
}

static void describe(const kith_transform *base, kith_features *features)
{
    const kith_per_column *weights = (const kith_per_column *)base;
    features->space.weights = weights->values;
    features->n_weights = weights->n_values;
}

static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    return kith_per_column_load(&kith_rescale, reader, features->n_columns, 0);
}

const kith_transform_class kith_rescale = {"scale", fit, NULL, describe, kith_per_column_save,
                                           load};
