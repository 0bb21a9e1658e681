/* The library's enumerations, by name. */
#include "binding.h"

#include "base/matrix.h"

#include <string.h>

#define DEFINE_NAMED(type, kind)                                                                   \
    type kind##_named(const char *name)                                                            \
    {                                                                                              \
        type value = 0;                                                                            \
        while (name && kith_##kind##_name(value) && strcmp(name, kith_##kind##_name(value)) != 0)  \
            value++;                                                                               \
        return value;                                                                              \
    }

DEFINE_NAMED(kith_metric, metric)
DEFINE_NAMED(kith_algorithm, algorithm)
DEFINE_NAMED(kith_weighting, weighting)
DEFINE_NAMED(kith_ties, ties)
DEFINE_NAMED(kith_scale, scale)
DEFINE_NAMED(kith_outside, outside)
DEFINE_NAMED(kith_task, task)
DEFINE_NAMED(kith_spellings, spellings)
DEFINE_NAMED(kith_projection_kind, projection)
DEFINE_NAMED(kith_pruning, pruning)

kith_type type_named(const char *name)
{
    kith_type type = 0;
    if (name)
        kith_type_find(name, &type);
    return type;
}

#define DEFINE_LISTED(kind, n_values)                                                              \
    static PyObject *list_##kind(void)                                                             \
    {                                                                                              \
        const char *names[n_values];                                                               \
        for (size_t value = 0; value < (n_values); value++)                                        \
            names[value] = kith_##kind##_name((kith_##kind)value);                                 \
        return texts_to_python(names, n_values);                                                   \
    }

DEFINE_LISTED(metric, KITH_N_METRICS)
DEFINE_LISTED(weighting, KITH_N_WEIGHTINGS)
DEFINE_LISTED(ties, KITH_N_TIE_RULES)
DEFINE_LISTED(scale, KITH_N_SCALES)
DEFINE_LISTED(outside, KITH_N_OUTSIDE_RULES)
DEFINE_LISTED(pruning, KITH_N_PRUNINGS)
DEFINE_LISTED(role, KITH_N_ROLES)

static const char *const setting_names[KITH_N_SETTINGS] = {
    [KITH_SETTING_K] = "k",
    [KITH_SETTING_RADIUS] = "radius",
    [KITH_SETTING_OUTSIDE] = "outside",
    [KITH_SETTING_METRIC] = "metric",
    [KITH_SETTING_P] = "p",
    [KITH_SETTING_SCALE] = "scale",
    [KITH_SETTING_WEIGHTING] = "weighting",
    [KITH_SETTING_TIES] = "ties",
    [KITH_SETTING_BALANCED] = "balanced",
    [KITH_SETTING_POSITIVE] = "positive",
    [KITH_SETTING_THRESHOLD] = "threshold",
    [KITH_SETTING_REJECT] = "reject",
    [KITH_SETTING_ALGORITHM] = "algorithm",
    [KITH_SETTING_RECALL] = "recall",
    [KITH_SETTING_SEED] = "seed",
    [KITH_SETTING_TASK] = "task",
    [KITH_SETTING_LABEL] = "label",
    [KITH_SETTING_LABELS] = "labels",
    [KITH_SETTING_ID] = "id",
    [KITH_SETTING_GROUP] = "group",
    [KITH_SETTING_TIME] = "time",
    [KITH_SETTING_PLAIN_FOLDS] = "plain_folds",
    [KITH_SETTING_DROP] = "drop",
    [KITH_SETTING_CATEGORICAL] = "categorical",
    [KITH_SETTING_TEXT] = "text",
    [KITH_SETTING_SPELLINGS] = "spellings",
    [KITH_SETTING_SENTINELS] = "sentinels",
    [KITH_SETTING_FORMAT] = "format",
    [KITH_SETTING_SHEET] = "sheet",
    [KITH_SETTING_DELIMITER] = "delimiter",
    [KITH_SETTING_HEADER] = "header",
    [KITH_SETTING_SKIP] = "skip",
    [KITH_SETTING_PLAIN_QUOTES] = "plain_quotes",
    [KITH_SETTING_ENCODING] = "encoding",
    [KITH_SETTING_DECIMAL] = "decimal",
    [KITH_SETTING_DATE_FORMAT] = "date_format",
    [KITH_SETTING_MISSING] = "missing",
    [KITH_SETTING_TEST_LABELS] = "test_labels",
    [KITH_SETTING_FOLDS] = "folds",
    [KITH_SETTING_HOLDOUT] = "holdout",
    [KITH_SETTING_CRITERION] = "criterion",
    [KITH_SETTING_LEVEL] = "level",
    [KITH_SETTING_DIMS] = "dims",
    [KITH_SETTING_PROJECTION] = "projection",
    [KITH_SETTING_PRUNING] = "pruning",
    [KITH_SETTING_ROWS] = "rows",
    [KITH_SETTING_MEMORY] = "memory",
    [KITH_SETTING_SAME] = "same",
    [KITH_SETTING_BEFORE] = "before",
    [KITH_SETTING_SHOW] = "show",
};

const char *setting_name(kith_setting setting)
{
    return setting_names[setting];
}

#define CODE(name) [KITH_CODE_##name] = #name

static const char *const code_names[KITH_N_CODES] = {
    CODE(ROW_OVERFLOWS),
    CODE(QUERY_OVERFLOWS),
    CODE(BAD_CELL),
    CODE(WORD_AMONG_NUMBERS),
    CODE(TEXT_FOR_NUMBERS),
    CODE(MISSING_NUMBER),
    CODE(AMBIGUOUS_NUMBER),
    CODE(MARKS_DIFFER_IN_COLUMN),
    CODE(MARKS_DIFFER_IN_TABLE),
    CODE(NUMBERS_MISREAD),
    CODE(DATES_MISREAD),
    CODE(AMBIGUOUS_DATE),
    CODE(STRAY_QUOTE),
    CODE(NOT_UTF8),
    CODE(UTF16),
    CODE(NUL_BYTES),
    CODE(WRONG_ENCODING),
    CODE(AMBIGUOUS_FORMAT),
    CODE(ONLY_HEADER),
    CODE(ODD_FIRST_LINE),
    CODE(AMBIGUOUS_HEADER),
    CODE(AMBIGUOUS_QUERY_HEADER),
    CODE(SECOND_HEADER),
    CODE(LABELS_GIVEN_TWICE),
    CODE(NO_LABELS),
    CODE(NO_TEST_LABELS),
    CODE(NO_ADDED_LABELS),
    CODE(AMBIGUOUS_LABEL),
    CODE(AMBIGUOUS_TASK),
    CODE(WORD_IN_FEATURE),
    CODE(WORD_IN_LABEL),
    CODE(FORMATTED_FEATURE),
    CODE(FORMATTED_LABEL),
    CODE(MIXED_UNITS),
    CODE(ROUNDED_INTEGER),
    CODE(SENTINELS),
    CODE(SPELLINGS_APART),
    CODE(EXTRA_COORDINATES),
    CODE(LACKS_FEATURES),
    CODE(LABEL_CHOSEN),
    CODE(LABEL_SET_ASIDE),
    CODE(IDS_CHOSEN),
    CODE(CATEGORIES_CHOSEN),
    CODE(SHARED_IDS),
    CODE(TIME_CHOSEN),
    CODE(EMPTY_COLUMNS),
    CODE(FREE_TEXT),
    CODE(TEXT_CHOSEN),
    CODE(LEAK),
    CODE(MATCHED_BY_POSITION),
    CODE(IMPUTED),
    CODE(NO_NUMBERS),
    CODE(RESPELLED),
    CODE(UNKNOWN_CATEGORY),
    CODE(UNKNOWN_CLASS),
    CODE(K_ABOVE_ROWS),
    CODE(POWER_OVERFLOWS),
    CODE(TOO_NARROW_TO_SCALE),
    CODE(RELEVANCE_WITHOUT_LABELS),
    CODE(COSINE_OF_CATEGORY),
    CODE(OUT_OF_RANGE),
    CODE(NO_ROW_IN_RADIUS),
    CODE(FEWER_ROWS_THAN_K),
    CODE(NO_MODEL_FILE),
    CODE(THRESHOLD_WITHOUT_CLASS),
    CODE(PRUNED_ROWS),
    CODE(NO_BETTER),
    CODE(BALANCED_NO_BETTER),
    CODE(NEVER_PREDICTED),
    CODE(HOLDS_POINTS_ALREADY),
    CODE(METRIC_WITHOUT_POINTS),
    CODE(CENTRES_OF_SPARSE_ROWS),
    CODE(PRUNING_WITHOUT_CLASSES),
    CODE(PRUNED_BELOW_K),
    CODE(NO_VALIDATION_ROWS),
    CODE(NO_SIZES_TO_TRY),
};

const char *code_name(kith_code code)
{
    return code_names[code];
}

PyObject *names_to_python(void)
{
    return Py_BuildValue("{sN sN sN sN sN sN sN sN}", "metric", list_metric(), "weighting",
                         list_weighting(), "ties", list_ties(), "scale", list_scale(), "outside",
                         list_outside(), "pruning", list_pruning(), "role", list_role(), "code",
                         texts_to_python(code_names + 1, KITH_N_CODES - 1));
}
