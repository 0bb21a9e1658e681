#include "model/parameters.h"

#include <math.h>

#include "base/error.h"
#include "index/metric.h"

/* Either of these settles how many neighbours there are. */
#define NEIGHBOURS (KITH_GIVEN(KITH_SETTING_K) | KITH_GIVEN(KITH_SETTING_RADIUS))

static bool gives_neighbours(const kith_parameters *parameters)
{
    return parameters->k || parameters->radius != 0 || parameters->given & NEIGHBOURS;
}

#define TAKE(field, setting)                                                                       \
    if (over->field != 0 || over->given & KITH_GIVEN(setting)) {                                   \
        to->field = over->field;                                                                   \
        to->given |= KITH_GIVEN(setting);                                                          \
    }

static bool gives(const kith_parameters *parameters, kith_setting setting, unsigned value)
{
    return value || parameters->given & KITH_GIVEN(setting);
}

/* The k that suits one weighting in a learned space is far from that of another. */
static bool needs_another_k(const kith_parameters *over, const kith_parameters *learned)
{
    return gives(over, KITH_SETTING_WEIGHTING, over->weighting) && !gives_neighbours(over) &&
           over->weighting != learned->weighting;
}

bool kith_parameters_allow_manhattan(const kith_parameters *parameters)
{
    return !gives(parameters, KITH_SETTING_METRIC, parameters->metric) ||
           parameters->metric == KITH_MANHATTAN;
}

/* What suited one space suits no other. */
static void change_space(const kith_parameters *over, kith_parameters *to)
{
    const bool was_learned = to->scale == KITH_SCALE_LEARNED;
    const bool is_learned = gives(over, KITH_SETTING_SCALE, over->scale)
                                ? over->scale == KITH_SCALE_LEARNED
                                : was_learned && kith_parameters_allow_manhattan(over);
    if (is_learned == was_learned)
        return;
    kith_parameters_reopen(to, KITH_TUNABLE);
    if (is_learned) {
        to->given |= KITH_GIVEN(KITH_SETTING_METRIC) | KITH_GIVEN(KITH_SETTING_WEIGHTING);
        to->metric = KITH_MANHATTAN;
        to->weighting = KITH_WEIGHTS_EXPONENTIAL;
    }
}

static void lay_over(const kith_parameters *over, kith_parameters *to)
{
    change_space(over, to);
    if (gives_neighbours(over)) {
        to->k = over->k;
        to->radius = over->k ? 0 : over->radius;
        to->smoothing = over->smoothing;
        /* Without tuning, the other defaults are as good as given. */
        to->given |= KITH_TUNABLE | KITH_GIVEN(KITH_SETTING_RADIUS);
    }
    if (over->p != 0 || over->metric || over->given & KITH_GIVEN(KITH_SETTING_METRIC))
        to->p = over->p;
    if (over->is_plain_vote || over->ties || over->given & KITH_GIVEN(KITH_SETTING_TIES))
        to->is_plain_vote = over->is_plain_vote;
    if (*over->positive || over->given & KITH_GIVEN(KITH_SETTING_POSITIVE)) {
        memcpy(to->positive, over->positive, sizeof to->positive - 1);
        to->given |= KITH_GIVEN(KITH_SETTING_POSITIVE);
    }
    TAKE(metric, KITH_SETTING_METRIC)
    TAKE(outside, KITH_SETTING_OUTSIDE)
    TAKE(scale, KITH_SETTING_SCALE)
    TAKE(weighting, KITH_SETTING_WEIGHTING)
    TAKE(ties, KITH_SETTING_TIES)
    TAKE(balanced, KITH_SETTING_BALANCED)
    TAKE(threshold, KITH_SETTING_THRESHOLD)
    TAKE(reject, KITH_SETTING_REJECT)
    TAKE(algorithm, KITH_SETTING_ALGORITHM)
    TAKE(recall, KITH_SETTING_RECALL)
    TAKE(seed, KITH_SETTING_SEED)
}

kith_parameters kith_parameters_merge(const kith_parameters *base, const kith_parameters *over)
{
    kith_parameters merged = {0};
    if (base)
        lay_over(base, &merged);
    if (over)
        lay_over(over, &merged);
    const bool has_recall_alone = over && over->recall > 0 && !over->algorithm &&
                                  !(over->given & KITH_GIVEN(KITH_SETTING_ALGORITHM));
    if (has_recall_alone && !kith_algorithm_is_approximate(merged.algorithm))
        lay_over(&(kith_parameters){.algorithm = KITH_IVF}, &merged);
    return merged;
}

kith_parameters kith_parameters_override(const kith_parameters *asked,
                                         const kith_parameters *applied,
                                         const kith_parameters *over)
{
    kith_parameters base = *applied;
    const bool has_learned_k = base.scale == KITH_SCALE_LEARNED && !gives_neighbours(asked);
    const bool asks_to_learn = kith_parameters_merge(asked, over).scale == KITH_SCALE_LEARNED;
    if (has_learned_k && needs_another_k(over, &base))
        kith_parameters_reopen(&base, asks_to_learn ? KITH_GIVEN(KITH_SETTING_K) : KITH_TUNABLE);
    return kith_parameters_merge(&base, over);
}

uint64_t kith_parameters_open(const kith_parameters *parameters)
{
    return gives_neighbours(parameters) ? 0 : KITH_TUNABLE & ~parameters->given;
}

bool kith_parameters_may_learn(const kith_parameters *parameters)
{
    const kith_parameters merged = kith_parameters_merge(NULL, parameters);
    return merged.scale == KITH_SCALE_LEARNED || (kith_parameters_open(&merged) == KITH_TUNABLE &&
                                                  !kith_algorithm_is_approximate(merged.algorithm));
}

void kith_parameters_reopen(kith_parameters *parameters, uint64_t open)
{
    if (!open)
        return;
    parameters->given &= ~(open | NEIGHBOURS);
    parameters->k = 0;
    parameters->radius = parameters->smoothing = 0;
    if (open & KITH_GIVEN(KITH_SETTING_METRIC))
        parameters->metric = 0;
    if (open & KITH_GIVEN(KITH_SETTING_SCALE))
        parameters->scale = 0;
    if (open & KITH_GIVEN(KITH_SETTING_WEIGHTING))
        parameters->weighting = 0;
}

const char *kith_outside_name(kith_outside outside)
{
    static const char *const names[] = {"empty", "nearest", "error"};
    return (unsigned)outside < KITH_N_OUTSIDE_RULES ? names[outside] : NULL;
}

kith_status kith_parameters_check(const kith_parameters *parameters, kith_error *error)
{
    const bool is_signed =
        kith_metric_name(parameters->metric) && kith_metric_traits(parameters->metric)->is_signed;
    const struct {
        kith_setting setting;
        bool is_valid;
        const char *rule;
    } checks[] = {
        {KITH_SETTING_RADIUS, parameters->radius >= (is_signed ? -INFINITY : 0),
         "the radius must be 0 or more"},
        {KITH_SETTING_OUTSIDE, kith_outside_name(parameters->outside),
         "there is no such rule for queries outside the radius"},
        {KITH_SETTING_METRIC, kith_metric_name(parameters->metric), "there is no such metric"},
        {KITH_SETTING_P,
         !kith_metric_name(parameters->metric) ||
             !kith_metric_traits(parameters->metric)->takes_p || parameters->p > 0,
         "Minkowski's power must be above 0"},
        {KITH_SETTING_SCALE, kith_scale_name(parameters->scale), "there is no such scaling"},
        {KITH_SETTING_WEIGHTING, kith_weighting_name(parameters->weighting),
         "there is no such weighting"},
        {KITH_SETTING_TIES, kith_ties_name(parameters->ties), "there is no such tie rule"},
        {KITH_SETTING_NONE, parameters->smoothing >= 0 && isfinite(parameters->smoothing),
         "the smoothing must be finite, and 0 or more"},
        {KITH_SETTING_THRESHOLD, parameters->threshold >= 0 && parameters->threshold <= 1,
         "the threshold must be above 0 and at most 1"},
        {KITH_SETTING_REJECT, parameters->reject >= 0 && parameters->reject < 1,
         "the share of the rows that sets the limit for rejecting must lie between 0 and 1"},
        {KITH_SETTING_ALGORITHM, kith_algorithm_name(parameters->algorithm),
         "there is no such algorithm"},
        {KITH_SETTING_RECALL, parameters->recall >= 0 && parameters->recall <= 1,
         "the recall must be above 0 and at most 1"},
    };
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
        if (!checks[i].is_valid)
            return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                     KITH_CAUSE(.setting = checks[i].setting), "%s",
                                     checks[i].rule);
    return KITH_OK;
}

kith_status kith_weighting_check(kith_weighting weighting, kith_metric metric, kith_error *error)
{
    if (weighting != KITH_WEIGHTS_DISTANCE || !kith_metric_traits(metric)->is_signed)
        return KITH_OK;
    return kith_fail_because(
        error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_WEIGHTING),
        "weights by distance do not go with %s, which may be below 0", kith_metric_name(metric));
}
