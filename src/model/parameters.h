/* What a model is asked for. */
#ifndef KITH_MODEL_PARAMETERS_H
#define KITH_MODEL_PARAMETERS_H

#include <kith/model.h>

#define KITH_ALL_GIVEN (KITH_GIVEN(KITH_SETTING_SEED + 1) - KITH_GIVEN(KITH_SETTING_K))

/* The settings that Kith can tune, as bits. */
#define KITH_TUNABLE                                                                               \
    (KITH_GIVEN(KITH_SETTING_K) | KITH_GIVEN(KITH_SETTING_METRIC) |                                \
     KITH_GIVEN(KITH_SETTING_SCALE) | KITH_GIVEN(KITH_SETTING_WEIGHTING))

/* `base` with the fields that `over` gives. In the result, `given` has the bit of each given field.
 * Either may be NULL. */
kith_parameters kith_parameters_merge(const kith_parameters *base, const kith_parameters *over);

/* The bits of the settings that merged parameters leave to be tuned: none, or k and perhaps others.
 * To open k again, zero it and clear its bit and the radius's. */
uint64_t kith_parameters_open(const kith_parameters *parameters);

#endif
