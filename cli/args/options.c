#include "args/options.h"

/* Each of the library's name functions takes an enum of its own. */
#define DEFINE_CHOICE(noun)                                                                        \
    static const char *noun##_choice(int value)                                                    \
    {                                                                                              \
        return kith_##noun##_name((kith_##noun)value);                                             \
    }
DEFINE_CHOICE(algorithm)
DEFINE_CHOICE(criterion)
DEFINE_CHOICE(metric)
DEFINE_CHOICE(outside)
DEFINE_CHOICE(scale)
DEFINE_CHOICE(spellings)
DEFINE_CHOICE(task)
DEFINE_CHOICE(ties)
DEFINE_CHOICE(weighting)

static const char *header_choice(int value)
{
    static const char *const names[] = {
        [KITH_HEADER_AUTO] = "auto", [KITH_HEADER_YES] = "yes", [KITH_HEADER_NO] = "no", NULL};
    return names[value];
}

static const char *format_choice(int value)
{
    static const char *const names[] = {[KITH_TEXT_AUTO] = "auto",
                                        [KITH_TEXT_DELIMITED] = "csv",
                                        [KITH_TEXT_ARFF] = "arff",
                                        [KITH_TEXT_LIBSVM] = "libsvm",
                                        NULL};
    return names[value];
}

/* To project or prune nothing is no choice on the command line. */
static const char *projection_choice(int value)
{
    return value < KITH_PROJECT_NONE ? kith_projection_name((kith_projection_kind)value) : NULL;
}

static const char *method_choice(int value)
{
    return kith_pruning_name((kith_pruning)(KITH_PRUNE_CENTRES + value));
}

enum {
    FOR_VOTING = FOR_EVAL | FOR_PREDICT | FOR_FIT | FOR_EXPLAIN, /* with one k or radius */
    FOR_LEARNING = FOR_VOTING | FOR_TUNE | FOR_SHRINK,
    FOR_MEASURING = FOR_LEARNING | FOR_SEARCH | FOR_AUDIT,
    FOR_INDEXING = FOR_VOTING | FOR_SEARCH, /* with one index, which may be approximate */
    FOR_FILTERING = FOR_SEARCH | FOR_PREDICT | FOR_EXPLAIN,
    FOR_REPORTING = FOR_EVAL | FOR_TUNE | FOR_EXPLAIN | FOR_AUDIT | FOR_SHRINK,
    FOR_ROLES = FOR_MEASURING | FOR_INFO | FOR_IMPUTE,
    FOR_READING = FOR_ROLES | FOR_ADD,
    FOR_ALL = FOR_READING | FOR_REMOVE,
};

#define INTO(field, value_kind) .kind = (value_kind), .offset = offsetof(settings, field)
#define CHOICE(field, noun)     INTO(field, VALUE_CHOICE), .choice = noun##_choice
#define SETS(name)              .setting = KITH_SETTING_##name
#define OR_LIST(field)          .list_offset = offsetof(settings, field)

/* A choice's default is its first value, unless it takes a list and Kith is left to choose. */
const option_spec options[N_OPTIONS] = {
    [OPTION_K] = {"Neighbours", "-k", "N", "use the N nearest rows", FOR_MEASURING | FOR_IMPUTE,
                  INTO(parameters.k, VALUE_COUNT), OR_LIST(ks), .least = 1, .letter = 'k', SETS(K)},
    [OPTION_RADIUS] = {"Neighbours", "--radius", "R", "use every row at a distance of R or less",
                       FOR_VOTING | FOR_SEARCH, INTO(parameters.radius, VALUE_REAL), SETS(RADIUS)},
    [OPTION_OUTSIDE] = {"Neighbours", "--outside", "RULE",
                        "what a query gets if no row is inside the radius", FOR_VOTING,
                        CHOICE(parameters.outside, outside), SETS(OUTSIDE)},
    [OPTION_SAME] = {"Neighbours", "--same", "COLS",
                     "use only rows that equal the query in these columns", FOR_FILTERING,
                     INTO(filter.same, VALUE_COLUMNS), SETS(SAME)},
    [OPTION_BEFORE] = {"Neighbours", "--before", "COL",
                       "use only rows that are earlier than the query in this column",
                       FOR_FILTERING, INTO(filter.before, VALUE_TEXT), SETS(BEFORE)},
    [OPTION_METRIC] = {"Neighbours", "--metric", "NAME",
                       "how distance is measured (mahalanobis is short for --scale whiten)",
                       FOR_MEASURING, CHOICE(parameters.metric, metric), OR_LIST(metrics),
                       SETS(METRIC)},
    [OPTION_P] = {"Neighbours", "--p", "P", "the power in --metric minkowski", FOR_MEASURING,
                  INTO(parameters.p, VALUE_POWER), SETS(P)},
    [OPTION_SCALE] = {"Neighbours", "--scale", "HOW", "how columns are brought to one scale",
                      FOR_MEASURING, CHOICE(parameters.scale, scale), OR_LIST(scales), SETS(SCALE)},

    [OPTION_WEIGHTS] = {"Voting", "--weights", "HOW", "how much each neighbour counts",
                        FOR_LEARNING, CHOICE(parameters.weighting, weighting), OR_LIST(weightings),
                        SETS(WEIGHTING)},
    [OPTION_TIES] = {"Voting", "--ties", "RULE",
                     "whether equally far rows share a place, and who wins an even vote",
                     FOR_LEARNING, CHOICE(parameters.ties, ties), SETS(TIES)},
    [OPTION_BALANCED] = {"Voting", "--balanced", NULL,
                         "give rare classes as much weight as common ones", FOR_LEARNING,
                         SETS(BALANCED)},
    [OPTION_POSITIVE] = {"Voting", "--positive", "CLASS",
                         "the class to look for, which ROC curves and --threshold are about",
                         FOR_VOTING, INTO(parameters.positive, VALUE_NAME), SETS(POSITIVE)},
    [OPTION_THRESHOLD] = {"Voting", "--threshold", "P",
                          "predict the --positive class from this probability on, such as 0.2",
                          FOR_VOTING, INTO(parameters.threshold, VALUE_SHARE), SETS(THRESHOLD)},
    [OPTION_REJECT] = {"Voting", "--reject", "SHARE",
                       "predict nothing for a query that is more remote than this share of the "
                       "rows, such as 0.99",
                       FOR_VOTING, INTO(parameters.reject, VALUE_FRACTION), SETS(REJECT)},
    [OPTION_TASK] = {"Voting", "--task", "TASK", "whether labels are classes or quantities",
                     FOR_LEARNING | FOR_AUDIT | FOR_INFO, CHOICE(roles.task, task), SETS(TASK)},

    [OPTION_LABEL] = {"Columns", "--label", "COL", "the column of labels, which is not a feature",
                      FOR_ROLES, INTO(roles.label, VALUE_TEXT), SETS(LABEL)},
    [OPTION_ID] = {"Columns", "--id", "COL", "the column that names the rows, or none", FOR_ROLES,
                   INTO(roles.id, VALUE_TEXT), SETS(ID)},
    [OPTION_DROP] = {"Columns", "--drop", "COLS", "columns to leave out", FOR_ROLES,
                     INTO(roles.drop, VALUE_COLUMNS), SETS(DROP)},
    [OPTION_CATEGORICAL] = {"Columns", "--categorical", "COLS",
                            "columns whose values are only equal or unequal", FOR_ROLES,
                            INTO(roles.categorical, VALUE_COLUMNS), SETS(CATEGORICAL)},
    [OPTION_TEXT] = {"Columns", "--text", "COLS",
                     "columns of free text to compare by their words, or none", FOR_ROLES,
                     INTO(roles.text, VALUE_COLUMNS), SETS(TEXT)},
    [OPTION_SPELLINGS] = {"Columns", "--spellings", "RULE",
                          "whether labels and categories such as Yes and yes are one", FOR_ROLES,
                          CHOICE(roles.spellings, spellings), SETS(SPELLINGS)},
    [OPTION_KEEP_SENTINELS] = {"Columns", "--keep-sentinels", NULL,
                               "take no far number, such as -999, for a gap", FOR_ROLES,
                               SETS(SENTINELS)},
    [OPTION_GROUP] = {"Columns", "--group", "COL",
                      "rows that agree in this column, such as a patient's, never score each other",
                      FOR_LEARNING | FOR_INFO, INTO(roles.group, VALUE_TEXT), SETS(GROUP)},
    [OPTION_TIME] = {"Columns", "--time", "COL",
                     "score forward in time by this column, or none (default: a sorted date)",
                     FOR_LEARNING | FOR_AUDIT | FOR_INFO, INTO(roles.time, VALUE_TEXT), SETS(TIME)},

    [OPTION_LABELS] = {"Files", "--labels", "FILE",
                       "the labels to learn from, if they have a file of their own",
                       FOR_LEARNING | FOR_AUDIT | FOR_INFO | FOR_ADD, INTO(labels, VALUE_FILE),
                       SETS(LABELS)},
    [OPTION_TEST_LABELS] = {"Files", "--test-labels", "FILE", "the same for TEST",
                            FOR_EVAL | FOR_SHRINK, INTO(test_labels, VALUE_FILE),
                            SETS(TEST_LABELS)},
    [OPTION_IDS_FROM] = {"Files", "--ids-from", "FILE",
                         "the rows' ids, one a line, as for an NPY file", FOR_ROLES | FOR_ADD,
                         INTO(ids_from, VALUE_FILE)},
    [OPTION_SHEET] = {"Files", "--sheet", "A[,B]",
                      "a workbook's sheet, by name or number, or A of SOURCE and B of the second",
                      FOR_READING, INTO(sheets, VALUE_TEXT_PAIR), SETS(SHEET)},
    [OPTION_FORMAT] = {"Files", "--format", "NAME", "the format of text files", FOR_READING,
                       CHOICE(reading.format, format), SETS(FORMAT)},
    [OPTION_DELIMITER] = {"Files", "--delimiter", "CHAR",
                          "what separates cells: one character, tab or space (default: detected)",
                          FOR_READING, INTO(reading.delimiter, VALUE_DELIMITER), SETS(DELIMITER)},
    [OPTION_HEADER] = {"Files", "--header", "WHEN", "whether the first row names the columns",
                       FOR_READING, CHOICE(reading.header, header), SETS(HEADER)},
    [OPTION_SKIP] =
        {"Files", "--skip", "N[,M]",
         "pass over the first N lines of each text file, or N of SOURCE and M of the second",
         FOR_READING, INTO(skipped_lines, VALUE_PAIR), SETS(SKIP)},
    [OPTION_DECIMAL] = {"Files", "--decimal", "MARK",
                        "the decimal mark: point or comma (default: detected)", FOR_READING,
                        INTO(reading.decimal, VALUE_DECIMAL), SETS(DECIMAL)},
    [OPTION_MISSING] = {"Files", "--missing", "VALUES",
                        "more ways to write a gap, such as -999,unknown or COL=0", FOR_READING,
                        INTO(missing, VALUE_LIST), SETS(MISSING)},
    [OPTION_DATE_FORMAT] = {"Files", "--date-format", "FORMAT",
                            "how dates are written, such as %d/%m/%Y (default: detected)",
                            FOR_READING, INTO(reading.date_format, VALUE_TEXT), SETS(DATE_FORMAT)},
    [OPTION_ENCODING] = {"Files", "--encoding", "A[,B]",
                         "of text files, such as windows-1252, or A of SOURCE and B of the second",
                         FOR_READING, INTO(encodings, VALUE_TEXT_PAIR), SETS(ENCODING)},
    [OPTION_PLAIN_QUOTES] = {"Files", "--plain-quotes", NULL, "take quotes as ordinary characters",
                             FOR_READING, SETS(PLAIN_QUOTES)},

    [OPTION_FOLDS] = {"Scoring", "--folds", "M", "cross-validate in M folds", FOR_EVAL | FOR_TUNE,
                      INTO(split.n_folds, VALUE_COUNT), .least = 2, SETS(FOLDS)},
    [OPTION_HOLDOUT] = {"Scoring", "--holdout", "SHARE",
                        "score on this share of the rows, such as 0.3",
                        FOR_EVAL | FOR_TUNE | FOR_SHRINK, INTO(split.holdout, VALUE_FRACTION),
                        SETS(HOLDOUT)},
    [OPTION_PLAIN_FOLDS] = {"Scoring", "--plain-folds", NULL,
                            "let any row score any other, whatever their copies, ids and dates",
                            FOR_LEARNING | FOR_AUDIT | FOR_INFO, SETS(PLAIN_FOLDS)},
    [OPTION_SEED] = {"Scoring", "--seed", "N",
                     "fixes every random pick, such as a split or a sample (default 0)",
                     FOR_LEARNING | FOR_SEARCH | FOR_IMPUTE, INTO(parameters.seed, VALUE_SEED),
                     SETS(SEED)},
    [OPTION_SCORE] = {"Scoring", "--score", "NAME", "what makes a setting the best", FOR_TUNE,
                      CHOICE(criterion, criterion), SETS(CRITERION)},

    [OPTION_IDS] = {"Rows", "--ids", "A,B,...", "the ids of the rows, or else their numbers",
                    FOR_REMOVE, INTO(ids, VALUE_LIST)},
    [OPTION_ROW] = {"Rows", "--row", "N", "the row of QUERIES to explain, from 1", FOR_EXPLAIN,
                    INTO(row, VALUE_COUNT), .least = 1},
    [OPTION_ROW_ID] = {"Rows", "--row-id", "ID", "the row of QUERIES to explain, by its id",
                       FOR_EXPLAIN, INTO(row_id, VALUE_TEXT)},
    [OPTION_TOP] = {"Rows", "--top", "N", "show up to N rows in each list", FOR_AUDIT | FOR_EXPLAIN,
                    INTO(n_listed, VALUE_COUNT), .least = 1},

    [OPTION_DIMS] = {"Shrinking", "--dims", "N",
                     "keep N dimensions, or enough for a share of the variance, such as 95%",
                     FOR_SHRINK, INTO(dims, VALUE_AMOUNT), .least = 1, SETS(DIMS)},
    [OPTION_PROJECTION] = {"Shrinking", "--projection", "HOW", "how the dimensions are found",
                           FOR_SHRINK, CHOICE(projection, projection), SETS(PROJECTION)},
    [OPTION_ROWS] = {"Shrinking", "--rows", "N",
                     "replace the rows by N centres, or a share such as 10%", FOR_SHRINK,
                     INTO(rows, VALUE_AMOUNT), .least = 1, SETS(ROWS)},
    [OPTION_METHOD] = {"Shrinking", "--method", "HOW", "how rows are reduced", FOR_SHRINK,
                       CHOICE(method, method), SETS(PRUNING)},
    [OPTION_MAX_LOSS] =
        {"Shrinking", "--max-loss", "POINTS",
         "save the smallest model that loses at most this many points of its score, such as 0.5",
         FOR_SHRINK, INTO(max_loss, VALUE_DISTANCE)},

    [OPTION_PROBA] = {"Output", "--proba", NULL, "add each class's probability", FOR_PREDICT,
                      .kind = VALUE_NONE},
    [OPTION_INTERVAL] =
        {"Output", "--interval", "SHARE",
         "error bars, or sets of classes, that hold the truth this often, such as 0.9",
         FOR_PREDICT | FOR_EVAL, INTO(interval, VALUE_FRACTION), SETS(LEVEL)},
    [OPTION_KEEP] = {"Output", "--keep", "COLS", "copy these columns of QUERIES to the output",
                     FOR_PREDICT | FOR_SEARCH, INTO(keep, VALUE_COLUMNS)},
    [OPTION_SHOW] = {"Output", "--show", "COLS", "add each neighbour's values in these columns",
                     FOR_SEARCH, INTO(show, VALUE_COLUMNS), SETS(SHOW)},
    [OPTION_JSON] = {"Output", "--json", NULL, "write JSON", FOR_ALL & ~FOR_IMPUTE,
                     .kind = VALUE_NONE},
    [OPTION_OUTPUT] = {"Output", "--output", "FILE",
                       "write to FILE, which appears whole or not at all", FOR_ALL,
                       INTO(output, VALUE_FILE), .letter = 'o'},
    [OPTION_REPORT] = {"Output", "--report", "FILE",
                       "also write a web page with charts, such as report.html", FOR_REPORTING,
                       INTO(report, VALUE_FILE)},
    [OPTION_IMAGE] = {"Output", "--image", "WxH",
                      "draw rows as pictures of this size, such as 28x28", FOR_REPORTING,
                      INTO(image, VALUE_IMAGE)},
    [OPTION_QUIET] = {"Output", "--quiet", NULL, "show no progress and no choices; warnings remain",
                      FOR_ALL, .kind = VALUE_NONE, .letter = 'q'},
    [OPTION_VERBOSE] = {"Output", "--verbose", NULL,
                        "show routine choices too, and all that kith tune scored", FOR_ALL,
                        .kind = VALUE_NONE, .letter = 'v'},

    [OPTION_ALGORITHM] = {"Running", "--algorithm", "NAME",
                          "how to search; all but ivf and lsh give the same answer", FOR_MEASURING,
                          CHOICE(parameters.algorithm, algorithm), SETS(ALGORITHM)},
    [OPTION_RECALL] =
        {"Running", "--recall", "SHARE",
         "search approximately, by ivf unless told lsh, for this share of the true neighbours",
         FOR_INDEXING, INTO(parameters.recall, VALUE_SHARE), SETS(RECALL)},
    [OPTION_MEMORY] =
        {"Running", "--memory", "SIZE",
         "search in blocks if the index would take more than this, such as 512M or 2G",
         FOR_EVAL | FOR_PREDICT | FOR_SEARCH, INTO(memory_bytes, VALUE_BYTES), SETS(MEMORY)},
    [OPTION_THREADS] = {"Running", "--threads", "N",
                        "use N threads (default: OMP_NUM_THREADS, or all cores)", FOR_ALL,
                        INTO(n_threads, VALUE_COUNT), .least = 1},
    [OPTION_HELP] = {"Running", "--help", NULL, "show this help", FOR_ALL, .kind = VALUE_NONE,
                     .letter = 'h'},
    [OPTION_VERSION] = {"Running", "--version", NULL, "show the version", FOR_ALL,
                        .kind = VALUE_NONE},
};

kith_phrase option_choices(const option_spec *option)
{
    kith_phrase list = {""};
    for (int i = 0; option->choice(i); i++) {
        const char *joint = i == 0 ? "" : option->choice(i + 1) ? ", " : " or ";
        kith_phrase_append(&list, "%s%s", joint, option->choice(i));
    }
    return list;
}
