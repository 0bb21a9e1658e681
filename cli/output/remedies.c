/* What to do about each kith_code, in terms of flags. */
#include "output/remedies.h"

/* Each follows the library's message as it is. %s stands for the cause's suggestion. */
static const char *const remedies[KITH_N_CODES] = {
    /* Searching. */
    [KITH_CODE_ROW_OVERFLOWS] = ": correct it, or leave the column out with --drop",
    [KITH_CODE_QUERY_OVERFLOWS] = ": correct it, or leave the column out with --drop",

    /* Reading tables. */

    /* Roles, matching and encoding. */

    /* Fitting, predicting and updating. */
    [KITH_CODE_TOO_NARROW_TO_SCALE] = ": give --scale none, or leave the column out with --drop",
    [KITH_CODE_RELEVANCE_WITHOUT_LABELS] = ": make a model with kith fit, and search that",
    [KITH_CODE_COSINE_OF_CATEGORY] =
        "; leave the column out with --drop, or choose another --metric",
    [KITH_CODE_OUT_OF_RANGE] = "",
    [KITH_CODE_NO_ROW_IN_RADIUS] = "; widen it, or give --outside nearest or --outside empty",
    [KITH_CODE_FEWER_ROWS_THAN_K] = ": first lower its k, with kith fit MODEL -k N -o NEW",
    [KITH_CODE_NO_MODEL_FILE] = ": kith fit makes one",

    /* Validating and calibrating. */

    /* Explaining, auditing and shrinking. */
};
