#include "summary.h"

#include <stdio.h>

summary summary_of_settings(const kith_model_options *model)
{
    char power[48] = "";
    if (model->metric == KITH_MINKOWSKI)
        (void)snprintf(power, sizeof power, " (p = %s)", numeral_of_double(model->p).text);
    summary line;
    (void)snprintf(line.text, sizeof line.text, "%s = %s, %s%s, %s weights, scale %s%s",
                   model->k ? "k" : "radius",
                   (model->k ? numeral_of_count(model->k) : numeral_of_double(model->radius)).text,
                   kith_metric_name(model->metric), power, kith_weighting_name(model->weighting),
                   kith_scale_name(model->scale), model->balanced ? ", balanced" : "");
    return line;
}

summary summary_as_flags(const kith_model_options *model)
{
    bool has_power = model->metric == KITH_MINKOWSKI;
    summary line;
    (void)snprintf(line.text, sizeof line.text, "-k %zu --metric %s%s%s --scale %s --weights %s%s",
                   model->k, kith_metric_name(model->metric), has_power ? " --p " : "",
                   has_power ? numeral_of_double(model->p).text : "", kith_scale_name(model->scale),
                   kith_weighting_name(model->weighting), model->balanced ? " --balanced" : "");
    return line;
}

void summary_put_settings(const kith_model_options *model, kith_task task, json_t *object)
{
    json_put(object, "k", model->k ? json_count(model->k) : json_null());
    if (!model->k) {
        json_put(object, "radius", json_number(model->radius));
        json_put(object, "outside", json_string(kith_outside_name(model->outside)));
    }
    json_put(object, "metric", json_string(kith_metric_name(model->metric)));
    if (model->metric == KITH_MINKOWSKI)
        json_put(object, "p", json_number(model->p));
    json_put(object, "weights", json_string(kith_weighting_name(model->weighting)));
    json_put(object, "scale", json_string(kith_scale_name(model->scale)));
    if (task == KITH_CLASSIFY) {
        json_put(object, "ties", json_string(kith_ties_name(model->ties)));
        json_put(object, "balanced", json_boolean(model->balanced));
    }
}
