/* What a model is asked for. */
#ifndef KITH_MODEL_PARAMETERS_H
#define KITH_MODEL_PARAMETERS_H

#include <kith/model.h>

#define KITH_ALL_GIVEN (KITH_GIVEN(KITH_SETTING_SEED + 1) - KITH_GIVEN(KITH_SETTING_K))

/* For a model without labels, which has nothing to tune k by. */
enum { KITH_SEARCH_K = 5 };

/* The settings that Kith can tune, as bits. */
#define KITH_TUNABLE                                                                               \
    (KITH_GIVEN(KITH_SETTING_K) | KITH_GIVEN(KITH_SETTING_METRIC) |                                \
     KITH_GIVEN(KITH_SETTING_SCALE) | KITH_GIVEN(KITH_SETTING_WEIGHTING))

/* `base` with the fields that `over` gives. In the result, `given` has the bit of each given field.
 * Either may be NULL. */
kith_parameters kith_parameters_merge(const kith_parameters *base, const kith_parameters *over);

/* As merging `over` with a fitted model's `applied`, whose k may be Kith's and not the user's. */
kith_parameters kith_parameters_override(const kith_parameters *asked,
                                         const kith_parameters *applied,
                                         const kith_parameters *over);

/* The bits of the settings that merged parameters leave to be tuned: none, or k and perhaps others.
 */
uint64_t kith_parameters_open(const kith_parameters *parameters);

/* Whether a space is to be learned, if the rows suit that. They may be NULL, and need no merging.
 */
bool kith_parameters_may_learn(const kith_parameters *parameters);

/* Whether they give no metric, or that of a learned space. They need no merging. */
bool kith_parameters_allow_manhattan(const kith_parameters *parameters);

/* Leaves these settings to be tuned again, and k with them, unless there are none. */
void kith_parameters_reopen(kith_parameters *parameters, uint64_t open);

/* That each is a value of its kind, whatever the rows. */
kith_status kith_parameters_check(const kith_parameters *parameters, kith_error *error);

static inline kith_vote_options kith_parameters_vote(const kith_parameters *parameters,
                                                     const double *row_weights)
{
    return (kith_vote_options){.k = parameters->k,
                               .radius = parameters->radius,
                               .weighting = parameters->weighting,
                               .ties = parameters->ties,
                               .row_weights = row_weights};
}

/* Weights by distance take it to be 0 at best. */
kith_status kith_weighting_check(kith_weighting weighting, kith_metric metric, kith_error *error);

#endif
