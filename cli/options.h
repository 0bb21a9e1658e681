/* The one table of options. Parsing and help both come from it. */
#ifndef KITH_CLI_OPTIONS_H
#define KITH_CLI_OPTIONS_H

#include <kith/kith.h>

/* In the order of the help. */
typedef enum {
    OPTION_K,
    OPTION_RADIUS,
    OPTION_OUTSIDE,
    OPTION_METRIC,
    OPTION_P,
    OPTION_SCALE,
    OPTION_WEIGHTS,
    OPTION_TIES,
    OPTION_TASK,
    OPTION_LABEL,
    OPTION_ID,
    OPTION_DROP,
    OPTION_CATEGORICAL,
    OPTION_LABELS,
    OPTION_TEST_LABELS,
    OPTION_DELIMITER,
    OPTION_HEADER,
    OPTION_SKIP,
    OPTION_FOLDS,
    OPTION_HOLDOUT,
    OPTION_SEED,
    OPTION_PROBA,
    OPTION_KEEP,
    OPTION_JSON,
    OPTION_OUTPUT,
    OPTION_QUIET,
    OPTION_ALGORITHM,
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

/* What the command line asks for. An option that is not given leaves its field 0. */
typedef struct {
    bool given[N_OPTIONS];
    const char *source, *second; /* the files; `second` is TEST or QUERIES */
    const char *labels, *test_labels, *output;
    const char *keep;
    size_t n_threads;
    count_pair skipped_lines;
    kith_table_options reading;
    kith_dataset_options roles;
    kith_model_options model;
    kith_split split;
} settings;

typedef enum { FOR_EVAL = 1, FOR_PREDICT = 2, FOR_SEARCH = 4 } command_bit;

/* How a value is read, and so the type of its field. */
typedef enum {
    VALUE_NONE,
    VALUE_COUNT,     /* size_t, from `least` */
    VALUE_PAIR,      /* count_pair */
    VALUE_SEED,      /* uint64_t */
    VALUE_DISTANCE,  /* double, from 0 */
    VALUE_POWER,     /* double, above 0 */
    VALUE_FRACTION,  /* double, between 0 and 1 */
    VALUE_CHOICE,    /* an enum */
    VALUE_DELIMITER, /* char */
    VALUE_COLUMNS,   /* const char *: one column, or several with commas between */
    VALUE_FILE,      /* const char * */
} value_kind;

typedef struct {
    const char *group;
    const char *flag;       /* as messages spell it: "--radius", or "-k" */
    const char *value_name; /* NULL for a switch */
    const char *help;
    unsigned commands; /* the command_bits of those that take it */
    value_kind kind;
    size_t offset; /* of its field in `settings` */
    size_t least;
    const char *(*choice)(int value); /* the name of each value from 0, then NULL */
    char letter;                      /* of a short form, or 0 */
} option_spec;

extern const option_spec options[N_OPTIONS];

typedef struct {
    char text[256];
} choice_list;

/* "uniform, distance or linear" */
choice_list option_choices(const option_spec *option);

#endif
