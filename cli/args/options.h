/* The one table of options. Parsing and help both come from it. */
#ifndef KITH_CLI_ARGS_OPTIONS_H
#define KITH_CLI_ARGS_OPTIONS_H

#include "base/message.h"

#include <kith/kith.h>

/* In the order of the help. */
typedef enum {
    OPTION_K,
    OPTION_RADIUS,
    OPTION_OUTSIDE,
    OPTION_SAME,
    OPTION_BEFORE,
    OPTION_METRIC,
    OPTION_P,
    OPTION_SCALE,
    OPTION_WEIGHTS,
    OPTION_TIES,
    OPTION_BALANCED,
    OPTION_POSITIVE,
    OPTION_THRESHOLD,
    OPTION_REJECT,
    OPTION_TASK,
    OPTION_LABEL,
    OPTION_ID,
    OPTION_DROP,
    OPTION_CATEGORICAL,
    OPTION_TEXT,
    OPTION_SPELLINGS,
    OPTION_KEEP_SENTINELS,
    OPTION_GROUP,
    OPTION_TIME,
    OPTION_LABELS,
    OPTION_TEST_LABELS,
    OPTION_IDS_FROM,
    OPTION_SHEET,
    OPTION_FORMAT,
    OPTION_DELIMITER,
    OPTION_HEADER,
    OPTION_SKIP,
    OPTION_DECIMAL,
    OPTION_MISSING,
    OPTION_DATE_FORMAT,
    OPTION_ENCODING,
    OPTION_PLAIN_QUOTES,
    OPTION_FOLDS,
    OPTION_HOLDOUT,
    OPTION_PLAIN_FOLDS,
    OPTION_SEED,
    OPTION_SCORE,
    OPTION_IDS,
    OPTION_ROW,
    OPTION_ROW_ID,
    OPTION_TOP,
    OPTION_DIMS,
    OPTION_PROJECTION,
    OPTION_ROWS,
    OPTION_METHOD,
    OPTION_MAX_LOSS,
    OPTION_PROBA,
    OPTION_INTERVAL,
    OPTION_KEEP,
    OPTION_SHOW,
    OPTION_JSON,
    OPTION_OUTPUT,
    OPTION_REPORT,
    OPTION_IMAGE,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_ALGORITHM,
    OPTION_RECALL,
    OPTION_MEMORY,
    OPTION_THREADS,
    OPTION_HELP,
    OPTION_VERSION,
    N_OPTIONS,
} option_id;

/* A number for SOURCE and one for the second file. */
typedef struct {
    size_t source, second;
    bool is_shared; /* one number was given for both */
} count_pair;

typedef struct {
    const char *source, *second;
} text_pair;

/* So many, or such a share of the whole; the other field is 0. */
typedef struct {
    size_t count;
    double share;
} amount;

typedef struct {
    size_t width, height;
} image_size;

enum { MAX_KS = 1000, MAX_CHOICES = 16 };

/* Values that had commas between them. */
typedef struct {
    size_t n_items;
    const char **items;
} text_list;

/* The lists that kith tune takes where other commands take one value. */
typedef struct {
    size_t n_values;
    size_t values[MAX_KS];
} count_list;

typedef struct {
    size_t n_values;
    int values[MAX_CHOICES];
} choice_set;

static inline bool choice_set_has(const choice_set *set, int value)
{
    for (size_t i = 0; i < set->n_values; i++)
        if (set->values[i] == value)
            return true;
    return false;
}

/* What the command line asks for. An option that is not given leaves its field 0. */
typedef struct {
    bool is_scale_implied; /* by the name of the metric */
    bool given[N_OPTIONS];
    const char *source, *second; /* the files; `second` is TEST, QUERIES or ROWS */
    const char *labels, *test_labels, *ids_from, *output, *report;
    text_list missing, ids;
    const char *const *keep, *const *show;
    kith_filter filter;
    size_t n_threads, memory_bytes;
    double interval; /* the coverage, such as 0.9 */
    image_size image;
    size_t row, n_listed;
    const char *row_id;
    amount dims, rows;
    kith_projection_kind projection;
    int method;      /* a kith_pruning, counted from KITH_PRUNE_CENTRES */
    double max_loss; /* in points: hundredths of accuracy or R² */
    count_pair skipped_lines;
    text_pair encodings, sheets;
    kith_table_options reading;
    kith_schema_options roles;
    kith_parameters parameters;
    kith_split split;
    kith_criterion criterion;
    count_list ks;
    choice_set metrics, scales, weightings;
} settings;

static inline bool settings_fix_neighbours(const settings *asked)
{
    return asked->given[OPTION_K] || asked->given[OPTION_RADIUS];
}

static inline bool settings_filter(const settings *asked)
{
    return asked->given[OPTION_SAME] || asked->given[OPTION_BEFORE];
}

typedef enum {
    FOR_EVAL = 1 << 0,
    FOR_PREDICT = 1 << 1,
    FOR_SEARCH = 1 << 2,
    FOR_TUNE = 1 << 3,
    FOR_FIT = 1 << 4,
    FOR_ADD = 1 << 5,
    FOR_REMOVE = 1 << 6,
    FOR_INFO = 1 << 7,
    FOR_EXPLAIN = 1 << 8,
    FOR_AUDIT = 1 << 9,
    FOR_SHRINK = 1 << 10,
    FOR_IMPUTE = 1 << 11,
} command_bit;

/* How a value is read, and so the type of its field. */
typedef enum {
    VALUE_NONE,
    VALUE_COUNT,     /* size_t, from `least` */
    VALUE_PAIR,      /* count_pair */
    VALUE_SEED,      /* uint64_t */
    VALUE_REAL,      /* double */
    VALUE_DISTANCE,  /* double, from 0 */
    VALUE_POWER,     /* double, above 0 */
    VALUE_FRACTION,  /* double, between 0 and 1 */
    VALUE_SHARE,     /* double, above 0 and up to 1 */
    VALUE_AMOUNT,    /* amount */
    VALUE_BYTES,     /* size_t */
    VALUE_IMAGE,     /* image_size */
    VALUE_CHOICE,    /* an enum */
    VALUE_DELIMITER, /* char */
    VALUE_DECIMAL,   /* char */
    VALUE_TEXT,      /* const char * */
    VALUE_NAME,      /* char[KITH_NAME_BYTES] */
    VALUE_TEXT_PAIR, /* text_pair */
    VALUE_LIST,      /* text_list */
    VALUE_COLUMNS,   /* const char *const *, for kith_table_find_columns */
    VALUE_FILE,      /* const char * */
} value_kind;

typedef struct {
    const char *group;
    const char *flag;       /* as messages spell it: "--radius", or "-k" */
    const char *value_name; /* NULL for a switch */
    const char *help;
    unsigned commands;    /* the command_bits of those that take it */
    kith_setting setting; /* that the library calls it in its messages and parameters */
    value_kind kind;
    size_t offset;      /* of its field in `settings` */
    size_t list_offset; /* of the count_list or choice_set that kith tune fills instead, or 0 */
    size_t least;
    const char *(*choice)(int value); /* the name of each value from 0, then NULL */
    char letter;                      /* of a short form, or 0 */
} option_spec;

extern const option_spec options[N_OPTIONS];

/* Such as -o and --output. */
static inline bool option_has_two_forms(const option_spec *option)
{
    return option->letter && option->flag[1] == '-';
}

/* "uniform, distance or linear" */
kith_phrase option_choices(const option_spec *option);

/* Stores `text` in the option's field, or refuses it and says what the option takes. */
void value_parse(const option_spec *option, const char *text, settings *asked);

/* Likewise for kith tune's lists, in which counts may be ranges: 1-9, or 1:29:2 with a step. */
void value_parse_list(const option_spec *option, const char *text, settings *asked);

#endif
