#include "output/results/results.h"

#include <math.h>

kith_phrase parameters_as_flags(const kith_parameters *parameters, char gap)
{
    kith_phrase flags = kith_phrase_of("-k %zu%c--metric %s", parameters->k, gap,
                                       kith_metric_name(parameters->metric));
    if (parameters->metric == KITH_MINKOWSKI)
        kith_phrase_append(&flags, "%c--p %s", gap, kith_numeral_of_double(parameters->p).text);
    kith_phrase_append(&flags, "%c--scale %s%c--weights %s", gap,
                       kith_scale_name(parameters->scale), gap,
                       kith_weighting_name(parameters->weighting));
    if (parameters->balanced)
        kith_phrase_append(&flags, "%c--balanced", gap);
    return flags;
}

const char *id_heading(const kith_model_info *model)
{
    return model->has_ids ? kith_role_heading(model, KITH_ROLE_ID, "id") : "row";
}

const char *label_heading(const kith_model_info *model)
{
    return kith_role_heading(model, KITH_ROLE_LABEL, "label");
}

void json_task(json_writer *json, kith_task task)
{
    json_text(json, "task", task == KITH_TASK_AUTO ? NULL : kith_task_name(task));
}

void json_parameters(json_writer *json, const kith_parameters *parameters, kith_task task)
{
    if (parameters->k) {
        json_count(json, "k", parameters->k);
    } else {
        json_literal(json, "k", "null");
        json_number(json, "radius", parameters->radius);
        json_text(json, "outside", kith_outside_name(parameters->outside));
    }
    json_text(json, "metric", kith_metric_name(parameters->metric));
    if (parameters->metric == KITH_MINKOWSKI)
        json_number(json, "p", parameters->p);
    json_text(json, "weights", kith_weighting_name(parameters->weighting));
    json_text(json, "scale", kith_scale_name(parameters->scale));
    if (task == KITH_CLASSIFY) {
        json_text(json, "ties", kith_ties_name(parameters->ties));
        json_flag(json, "balanced", parameters->balanced);
    } else if (task == KITH_REGRESS && parameters->ties) {
        json_text(json, "ties", kith_ties_name(parameters->ties));
    }
    if (*parameters->positive)
        json_text(json, "positive", parameters->positive);
    if (parameters->threshold > 0)
        json_number(json, "threshold", parameters->threshold);
    if (parameters->reject > 0)
        json_number(json, "reject", parameters->reject);
}

void json_split(json_writer *json, const kith_split *split)
{
    if (split->n_folds)
        json_count(json, "folds", split->n_folds);
    else if (split->holdout > 0)
        json_number(json, "holdout", split->holdout);
}

void json_shrinkage(json_writer *json, const kith_shrinkage *shrinkage)
{
    if (!shrinkage->is_shrunken) {
        json_literal(json, "shrunken", "null");
        return;
    }
    bool has_variance = shrinkage->is_projected && shrinkage->projection != KITH_PROJECT_RANDOM;
    json_open(json, "shrunken", '{');
    json_count(json, "n_rows_before", shrinkage->n_rows_before);
    json_count(json, "n_features_before", shrinkage->n_features_before);
    json_text(json, "projection",
              shrinkage->is_projected ? kith_projection_name(shrinkage->projection) : NULL);
    json_number(json, "variance", has_variance ? shrinkage->variance : NAN);
    json_text(json, "method", shrinkage->pruning ? kith_pruning_name(shrinkage->pruning) : NULL);
    json_flag(json, "original_values", !shrinkage->holds_points);
    json_close(json, '}');
}

void json_open_row(json_writer *json, const kith_named_row *name, bool is_of_model_file)
{
    json_open(json, NULL, '{');
    json_count(json, "row", is_of_model_file ? name->row + 1 : name->number);
    json_text(json, "id", name->id);
    json_text(json, "label", name->label);
}
