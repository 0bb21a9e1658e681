/* Applying a calibration: an interval or a set holds every target whose score is within the limit.
 */
#include <math.h>

#include "tasks/conformal/score.h"
#include "tasks/tasks.h"

typedef struct {
    const kith_calibration *calibration;
    size_t n_classes;
    kith_predictions *out;
} conformal_output;

static void write_prediction(void *context, size_t query, const kith_conformal_score *score)
{
    const conformal_output *output = context;
    const kith_calibration *calibration = output->calibration;
    kith_predictions *out = output->out;
    double limit = score->is_duplicate ? calibration->duplicate_limit : calibration->limit;
    out->n_outside += score->is_outside;
    out->n_duplicates += score->is_duplicate;
    if (out->values) {
        /* Rounded outwards, so that a target right at the limit is inside and no width is 0. */
        double reach = limit * (score->spread + calibration->floor) * (1 + 0x1p-50);
        out->values[query] = score->value;
        out->lower[query] = nextafter(score->value - reach, -INFINITY);
        out->upper[query] = nextafter(score->value + reach, INFINITY);
        return;
    }
    out->classes[query] = score->winner;
    for (size_t c = 0, first = query * output->n_classes; c < output->n_classes; c++) {
        if (calibration->class_limits)
            limit = calibration->class_limits[2 * c + score->is_duplicate];
        out->sets[first + c] = score->class_scores[c] <= limit;
        if (out->probabilities)
            out->probabilities[first + c] = score->probabilities[c];
    }
}

kith_status kith_queries_predict_bounded(const kith_queries *queries,
                                         const kith_calibration *calibration, kith_job *job,
                                         kith_predictions *out, kith_error *error)
{
    if (!calibration)
        return kith_queries_predict(queries, job, out, error);
    if (calibration->n_rows == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the calibration is empty: calibrate first");
    KITH_TRY(kith_conformal_check(queries->model, error));
    conformal_output output = {calibration, queries->model->rows.targets.n_classes, out};
    if (calibration->class_limits && calibration->n_classes != output.n_classes)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the calibration is that of another model");
    KITH_TRY(kith_conformal_score_each(queries, NULL, calibration->n_surrounding, job,
                                       write_prediction, &output, error));
    const kith_run nested = kith_job_nested(job);
    return kith_queries_reject(queries, &nested, out, error);
}
