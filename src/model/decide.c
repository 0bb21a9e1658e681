/* After the vote: shares become probabilities, and probabilities a class. */
#include <math.h>

#include "base/elementary.h"

#include "base/number.h"
#include "model/model.h"

/* NaN unless the whole text is a number. */
static double number_in(const char *text)
{
    kith_number number;
    const char *end = kith_number_parse(text, &number);
    return end && !*end ? number.value : NAN;
}

int32_t kith_find_positive(const kith_targets *targets, const kith_parameters *parameters)
{
    const char *name = parameters->positive;
    size_t n_classes = *name && targets->class_names ? targets->n_classes : 0;
    for (size_t c = 0; c < n_classes; c++)
        if (strcmp(targets->class_names[c], name) == 0)
            return (int32_t)c;
    for (size_t c = 0; c < n_classes; c++)
        if (number_in(targets->class_names[c]) == number_in(name))
            return (int32_t)c;
    return KITH_NO_CLASS;
}

kith_status kith_model_check_positive(const kith_model *model, const kith_parameters *parameters,
                                      kith_error *error)
{
    const kith_targets *targets = &model->rows.targets;
    if (!*parameters->positive || kith_find_positive(targets, parameters) != KITH_NO_CLASS)
        return KITH_OK;
    kith_list classes = {0};
    for (size_t c = 0; c < targets->n_classes; c++)
        kith_list_add(&classes, kith_quote(targets->class_names[c]));
    return kith_fail_because(error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_POSITIVE),
                             "the positive class is %s, but %s has %s",
                             kith_quote(parameters->positive).text, kith_rows_source(&model->rows),
                             classes.n_items ? classes.phrase.text : "no classes");
}

void kith_model_prepare_decisions(kith_model *model)
{
    const kith_parameters *applied = &model->applied;
    const kith_targets *targets = &model->rows.targets;
    const size_t n_rows = model->rows.matrix.n_rows;
    model->positive = kith_find_positive(targets, applied);
    bool balances = applied->balanced && !applied->is_plain_vote;
    if (!targets->classes || (!balances && applied->smoothing == 0 && applied->threshold == 0 &&
                              model->tuning.smoothing == 0))
        return;
    double *priors = kith_arena_zeroed(&model->memory, targets->n_classes, sizeof *priors);
    for (size_t row = 0; priors && row < n_rows; row++)
        priors[targets->classes[row]]++;
    for (size_t c = 0; priors && c < targets->n_classes; c++)
        priors[c] /= (double)n_rows;
    model->priors = priors;
}

void kith_model_probabilities(const kith_model *model, double nearest, double *shares)
{
    const size_t n_classes = model->rows.targets.n_classes;
    const double smoothing = model->applied.smoothing + model->tuning.smoothing;
    for (size_t c = 0; smoothing > 0 && c < n_classes; c++)
        shares[c] = (shares[c] + smoothing * model->priors[c]) / (1 + smoothing);
    if (model->tuning.sharpening == 0)
        return;
    for (size_t c = 0; c < n_classes; c++)
        shares[c] = shares[c] > 0 ? model->tuning.sharpening * kith_log(shares[c]) : -INFINITY;
    kith_softmax(shares, n_classes);
    for (size_t c = 0; nearest > model->tuning.far_distance && c < n_classes; c++)
        shares[c] += model->tuning.far_shrinkage * (model->priors[c] - shares[c]);
}

static double merit(const kith_model *model, const double *probabilities, int32_t c)
{
    const kith_parameters *applied = &model->applied;
    if (applied->threshold > 0 && c == model->positive)
        return probabilities[c] >= applied->threshold ? INFINITY : -INFINITY;
    if (model->priors[c] == 0) /* a split has left it no rows */
        return -1;
    if (applied->balanced && !applied->is_plain_vote)
        return probabilities[c] / model->priors[c];
    return probabilities[c];
}

int32_t kith_model_decide(const kith_model *model, const double *probabilities, int32_t winner)
{
    if (!model->priors)
        return winner;
    double best = merit(model, probabilities, winner);
    for (int32_t c = 0; (size_t)c < model->rows.targets.n_classes; c++) {
        double own = merit(model, probabilities, c);
        if (own > best || (own == best && c < winner && model->applied.ties == KITH_TIES_LOWEST)) {
            best = own;
            winner = c;
        }
    }
    return winner;
}
