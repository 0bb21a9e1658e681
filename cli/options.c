#include "options.h"

#include <stdio.h>

/* Each of the library's name functions takes an enum of its own. */
#define DEFINE_CHOICE(noun)                                                                        \
    static const char *noun##_choice(int value)                                                    \
    {                                                                                              \
        return kith_##noun##_name((kith_##noun)value);                                             \
    }
DEFINE_CHOICE(algorithm)
DEFINE_CHOICE(metric)
DEFINE_CHOICE(outside)
DEFINE_CHOICE(scale)
DEFINE_CHOICE(task)
DEFINE_CHOICE(ties)
DEFINE_CHOICE(weighting)

static const char *header_choice(int value)
{
    static const char *const names[] = {
        [KITH_HEADER_AUTO] = "auto", [KITH_HEADER_YES] = "yes", [KITH_HEADER_NO] = "no", NULL};
    return names[value];
}

enum { FOR_LEARNING = FOR_EVAL | FOR_PREDICT, FOR_ALL = FOR_LEARNING | FOR_SEARCH };

#define INTO(field, value_kind) .kind = (value_kind), .offset = offsetof(settings, field)
#define CHOICE(field, noun)     INTO(field, VALUE_CHOICE), .choice = noun##_choice

/* A choice's default is its first value. */
const option_spec options[N_OPTIONS] = {
    [OPTION_K] = {"Neighbours", "-k", "N", "use the N nearest rows", FOR_ALL,
                  INTO(model.k, VALUE_COUNT), .least = 1, .letter = 'k'},
    [OPTION_RADIUS] = {"Neighbours", "--radius", "R", "use every row at a distance of R or less",
                       FOR_ALL, INTO(model.radius, VALUE_DISTANCE)},
    [OPTION_OUTSIDE] = {"Neighbours", "--outside", "RULE",
                        "what a query gets if no row is inside the radius", FOR_LEARNING,
                        CHOICE(model.outside, outside)},
    [OPTION_METRIC] = {"Neighbours", "--metric", "NAME", "how distance is measured", FOR_ALL,
                       CHOICE(model.metric, metric)},
    [OPTION_P] = {"Neighbours", "--p", "P", "the power in --metric minkowski", FOR_ALL,
                  INTO(model.p, VALUE_POWER)},
    [OPTION_SCALE] = {"Neighbours", "--scale", "HOW", "how columns are brought to one scale",
                      FOR_ALL, CHOICE(model.scale, scale)},

    [OPTION_WEIGHTS] = {"Voting", "--weights", "HOW", "how much each neighbour counts",
                        FOR_LEARNING, CHOICE(model.weighting, weighting)},
    [OPTION_TIES] = {"Voting", "--ties", "RULE", "which class wins a tied vote", FOR_LEARNING,
                     CHOICE(model.ties, ties)},
    [OPTION_TASK] = {"Voting", "--task", "TASK", "whether labels are classes or quantities",
                     FOR_LEARNING, CHOICE(roles.task, task)},

    [OPTION_LABEL] = {"Columns", "--label", "COL", "the column of labels, which is no feature",
                      FOR_ALL, INTO(roles.label, VALUE_COLUMNS)},
    [OPTION_ID] = {"Columns", "--id", "COL", "the column that names the rows, or none", FOR_ALL,
                   INTO(roles.id, VALUE_COLUMNS)},
    [OPTION_DROP] = {"Columns", "--drop", "COLS", "columns to leave out", FOR_ALL,
                     INTO(roles.drop, VALUE_COLUMNS)},
    [OPTION_CATEGORICAL] = {"Columns", "--categorical", "COLS",
                            "columns whose values are only equal or unequal", FOR_ALL,
                            INTO(roles.categorical, VALUE_COLUMNS)},

    [OPTION_LABELS] = {"Files", "--labels", "FILE",
                       "the labels of SOURCE, if they have a file of their own", FOR_LEARNING,
                       INTO(labels, VALUE_FILE)},
    [OPTION_TEST_LABELS] = {"Files", "--test-labels", "FILE", "the same for TEST", FOR_EVAL,
                            INTO(test_labels, VALUE_FILE)},
    [OPTION_DELIMITER] = {"Files", "--delimiter", "CHAR",
                          "what separates cells: one character, tab or space (default: detected)",
                          FOR_ALL, INTO(reading.delimiter, VALUE_DELIMITER)},
    [OPTION_HEADER] = {"Files", "--header", "WHEN", "whether the first row names the columns",
                       FOR_ALL, CHOICE(reading.header, header)},
    [OPTION_SKIP] =
        {"Files", "--skip", "N[,M]",
         "pass over the first N lines of each text file, or N of SOURCE and M of the second",
         FOR_ALL, INTO(skipped_lines, VALUE_PAIR)},

    [OPTION_FOLDS] = {"Without TEST", "--folds", "M", "cross-validate in M folds (default 5)",
                      FOR_EVAL, INTO(split.n_folds, VALUE_COUNT), .least = 2},
    [OPTION_HOLDOUT] = {"Without TEST", "--holdout", "SHARE",
                        "score on this share of the rows, such as 0.3", FOR_EVAL,
                        INTO(split.holdout, VALUE_FRACTION)},
    [OPTION_SEED] = {"Without TEST", "--seed", "N", "picks the split (default 0)", FOR_EVAL,
                     INTO(split.seed, VALUE_SEED)},

    [OPTION_PROBA] = {"Output", "--proba", NULL, "add each class's share of the vote", FOR_PREDICT,
                      .kind = VALUE_NONE},
    [OPTION_KEEP] = {"Output", "--keep", "COLS", "copy these columns of QUERIES to the output",
                     FOR_PREDICT, INTO(keep, VALUE_COLUMNS)},
    [OPTION_JSON] = {"Output", "--json", NULL, "write JSON", FOR_ALL, .kind = VALUE_NONE},
    [OPTION_OUTPUT] = {"Output", "--output", "FILE",
                       "write to FILE, which appears whole or not at all", FOR_ALL,
                       INTO(output, VALUE_FILE), .letter = 'o'},
    [OPTION_QUIET] = {"Output", "--quiet", NULL, "show no progress and no choices; warnings remain",
                      FOR_ALL, .kind = VALUE_NONE, .letter = 'q'},

    [OPTION_ALGORITHM] = {"Running", "--algorithm", "NAME",
                          "how to search; all give the same answer", FOR_ALL,
                          CHOICE(model.algorithm, algorithm)},
    [OPTION_THREADS] = {"Running", "--threads", "N",
                        "use N threads (default: OMP_NUM_THREADS, or all cores)", FOR_ALL,
                        INTO(n_threads, VALUE_COUNT), .least = 1},
    [OPTION_HELP] = {"Running", "--help", NULL, "show this help", FOR_ALL, .kind = VALUE_NONE,
                     .letter = 'h'},
    [OPTION_VERSION] = {"Running", "--version", NULL, "show the version", FOR_ALL,
                        .kind = VALUE_NONE},
};

choice_list option_choices(const option_spec *option)
{
    choice_list list = {""};
    size_t length = 0;
    for (int i = 0; option->choice(i) && length < sizeof list.text; i++) {
        const char *joint = i == 0 ? "" : option->choice(i + 1) ? ", " : " or ";
        length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%s", joint,
                                   option->choice(i));
    }
    return list;
}
