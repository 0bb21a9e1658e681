/* Applying a calibration: a bound takes in every target whose score is within the limit. */
#include "base/error.h"
#include "tasks/conformal/score.h"
#include "schema/examples.h"

#include <math.h>

typedef struct {
    const kith_calibration *calibration;
    size_t n_classes;
    kith_bounded *out;
} bounding;

static double limit_of(const bounding *b, const kith_forecast *forecast)
{
    return forecast->is_copy ? b->calibration->copy_limit : b->calibration->limit;
}

/* Rounds outwards, so that a target right at the limit is inside and no width is 0. */
static void take_interval(void *context, size_t query, const kith_forecast *forecast)
{
    const bounding *b = context;
    double reach =
        limit_of(b, forecast) * (forecast->spread + b->calibration->floor) * (1 + 0x1p-50);
    b->out->n_outside += forecast->is_outside;
    b->out->values[query] = forecast->value;
    b->out->lower[query] = nextafter(forecast->value - reach, -INFINITY);
    b->out->upper[query] = nextafter(forecast->value + reach, INFINITY);
}

static void take_set(void *context, size_t query, const kith_forecast *forecast)
{
    const bounding *b = context;
    b->out->n_outside += forecast->is_outside;
    b->out->classes[query] = forecast->winner;
    for (size_t c = 0; c < b->n_classes; c++) {
        b->out->sets[query * b->n_classes + c] = forecast->doubts[c] <= limit_of(b, forecast);
        if (b->out->probabilities)
            b->out->probabilities[query * b->n_classes + c] = forecast->probabilities[c];
    }
}

kith_status kith_predict_bounded(const kith_predictor *predictor,
                                 const kith_calibration *calibration, const kith_matrix *queries,
                                 kith_bounded *out, kith_error *error)
{
    out->n_outside = 0;
    if (calibration->n_rows == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the calibration is empty: calibrate first");
    kith_status status = kith_predictor_check(predictor, error);
    if (!status)
        status = kith_examples_check_rows(queries, error);
    bounding b = {calibration, predictor->targets.n_classes, out};
    kith_forecast_fn *take = predictor->targets.classes ? take_set : take_interval;
    return status ? status
                  : kith_forecast_each(predictor, queries, (kith_apart){0}, take, &b, error);
}
