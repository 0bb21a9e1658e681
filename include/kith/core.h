/* What every part of the API shares: errors, diagnostics, matrices, threads and progress. */
#ifndef KITH_CORE_H
#define KITH_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KITH_VERSION "0.2.0"

#ifdef __cplusplus
#define KITH_API extern "C" __attribute__((visibility("default")))
#else
#define KITH_API __attribute__((visibility("default")))
#endif

/* The version of the library that is running, which may differ from KITH_VERSION. */
KITH_API const char *kith_version(void);

typedef enum {
    KITH_OK,
    KITH_ERR_ARGUMENT, /* the call asks for something impossible, such as k = 0 */
    KITH_ERR_DATA,     /* a value or a file's content is unusable */
    KITH_ERR_IO,
    KITH_ERR_MEMORY,
    KITH_ERR_CANCELLED, /* the progress callback returned false */
} kith_status;

/* Every setting that a message can point to. Each front end has its own name for it. */
typedef enum {
    KITH_SETTING_NONE,
    /* kith_parameters */
    KITH_SETTING_K,
    KITH_SETTING_RADIUS,
    KITH_SETTING_OUTSIDE,
    KITH_SETTING_METRIC,
    KITH_SETTING_P,
    KITH_SETTING_SCALE,
    KITH_SETTING_WEIGHTING,
    KITH_SETTING_TIES,
    KITH_SETTING_BALANCED,
    KITH_SETTING_POSITIVE,
    KITH_SETTING_THRESHOLD,
    KITH_SETTING_REJECT,
    KITH_SETTING_ALGORITHM,
    KITH_SETTING_RECALL,
    KITH_SETTING_SEED,
    /* kith_schema_options */
    KITH_SETTING_TASK,
    KITH_SETTING_LABEL,
    KITH_SETTING_LABELS,
    KITH_SETTING_ID,
    KITH_SETTING_GROUP,
    KITH_SETTING_TIME,
    KITH_SETTING_PLAIN_FOLDS,
    KITH_SETTING_DROP,
    KITH_SETTING_CATEGORICAL,
    KITH_SETTING_TEXT,
    KITH_SETTING_SPELLINGS,
    KITH_SETTING_SENTINELS,
    /* kith_table_options */
    KITH_SETTING_FORMAT,
    KITH_SETTING_SHEET,
    KITH_SETTING_DELIMITER,
    KITH_SETTING_HEADER,
    KITH_SETTING_SKIP,
    KITH_SETTING_PLAIN_QUOTES,
    KITH_SETTING_ENCODING,
    KITH_SETTING_DECIMAL,
    KITH_SETTING_DATE_FORMAT,
    KITH_SETTING_MISSING,
    /* The tasks. */
    KITH_SETTING_TEST_LABELS,
    KITH_SETTING_FOLDS,
    KITH_SETTING_HOLDOUT,
    KITH_SETTING_CRITERION,
    KITH_SETTING_LEVEL,
    KITH_SETTING_DIMS,
    KITH_SETTING_PROJECTION,
    KITH_SETTING_PRUNING,
    KITH_SETTING_ROWS,
    KITH_SETTING_MEMORY,
    KITH_SETTING_SAME,
    KITH_SETTING_BEFORE,
    KITH_SETTING_SHOW,
    KITH_N_SETTINGS,
} kith_setting;

/* What happened, where a program or a remedy has to tell cases apart. */
typedef enum {
    KITH_CODE_OTHER,

    /* Searching. */
    KITH_CODE_ROW_OVERFLOWS,   /* distances from this value of an indexed row */
    KITH_CODE_QUERY_OVERFLOWS, /* distances from this value of a query */

    /* Reading tables. */
    KITH_CODE_BAD_CELL, /* it is not of its column's kind */
    KITH_CODE_WORD_AMONG_NUMBERS,
    KITH_CODE_TEXT_FOR_NUMBERS,
    KITH_CODE_MISSING_NUMBER,
    KITH_CODE_AMBIGUOUS_NUMBER,
    KITH_CODE_MARKS_DIFFER_IN_COLUMN,
    KITH_CODE_MARKS_DIFFER_IN_TABLE,
    KITH_CODE_NUMBERS_MISREAD, /* in earlier parts of a stream */
    KITH_CODE_DATES_MISREAD,
    KITH_CODE_AMBIGUOUS_DATE, /* the suggestion lists the formats that fit, in quotes */
    KITH_CODE_STRAY_QUOTE,
    KITH_CODE_NOT_UTF8,
    KITH_CODE_UTF16,
    KITH_CODE_NUL_BYTES,
    KITH_CODE_WRONG_ENCODING,
    KITH_CODE_AMBIGUOUS_FORMAT,
    KITH_CODE_ONLY_HEADER,
    KITH_CODE_ODD_FIRST_LINE,
    KITH_CODE_AMBIGUOUS_HEADER,
    KITH_CODE_AMBIGUOUS_QUERY_HEADER,
    KITH_CODE_SECOND_HEADER,

    /* Roles, matching and encoding. */
    KITH_CODE_LABELS_GIVEN_TWICE,
    KITH_CODE_NO_LABELS, /* for a training table of measurements */
    KITH_CODE_NO_TEST_LABELS,
    KITH_CODE_NO_ADDED_LABELS,
    KITH_CODE_AMBIGUOUS_LABEL,
    KITH_CODE_AMBIGUOUS_TASK,
    KITH_CODE_WORD_IN_FEATURE, /* that seems to hold numbers */
    KITH_CODE_WORD_IN_LABEL,
    KITH_CODE_FORMATTED_FEATURE, /* its numbers are written like 1,5 beside decimal points */
    KITH_CODE_FORMATTED_LABEL,
    KITH_CODE_MIXED_UNITS,
    KITH_CODE_ROUNDED_INTEGER, /* in a feature: float64 cannot hold it */
    KITH_CODE_SENTINELS,       /* numbers such as -999 were taken for gaps */
    KITH_CODE_SPELLINGS_APART,
    KITH_CODE_EXTRA_COORDINATES,
    KITH_CODE_LACKS_FEATURES,
    KITH_CODE_LABEL_CHOSEN,
    KITH_CODE_LABEL_SET_ASIDE,
    KITH_CODE_IDS_CHOSEN,
    KITH_CODE_CATEGORIES_CHOSEN,
    KITH_CODE_SHARED_IDS,
    KITH_CODE_TIME_CHOSEN,
    KITH_CODE_EMPTY_COLUMNS,
    KITH_CODE_FREE_TEXT,
    KITH_CODE_TEXT_CHOSEN,
    KITH_CODE_LEAK, /* a feature gives the label away */
    KITH_CODE_MATCHED_BY_POSITION,
    KITH_CODE_IMPUTED,
    KITH_CODE_NO_NUMBERS, /* in a whole feature */
    KITH_CODE_RESPELLED,
    KITH_CODE_UNKNOWN_CATEGORY,
    KITH_CODE_UNKNOWN_CLASS,

    /* Fitting, predicting and updating. */
    KITH_CODE_K_ABOVE_ROWS,
    KITH_CODE_POWER_OVERFLOWS, /* either overflow, where a lower power might help */
    KITH_CODE_TOO_NARROW_TO_SCALE,
    KITH_CODE_RELEVANCE_WITHOUT_LABELS,
    KITH_CODE_COSINE_OF_CATEGORY,
    KITH_CODE_OUT_OF_RANGE,
    KITH_CODE_NO_ROW_IN_RADIUS,
    KITH_CODE_FEWER_ROWS_THAN_K, /* would be left by removing */
    KITH_CODE_NO_MODEL_FILE,
    KITH_CODE_THRESHOLD_WITHOUT_CLASS,

    /* Validating and calibrating. */
    KITH_CODE_PRUNED_ROWS,        /* cannot score each other */
    KITH_CODE_NO_BETTER,          /* than always answering the majority class, or the mean */
    KITH_CODE_BALANCED_NO_BETTER, /* likewise, but balanced votes do not aim at plain accuracy */
    KITH_CODE_NEVER_PREDICTED,    /* some class, by votes that are not balanced */

    /* Explaining, auditing and shrinking. */
    KITH_CODE_HOLDS_POINTS_ALREADY,
    KITH_CODE_METRIC_WITHOUT_POINTS, /* one that projections and centres do not keep */
    KITH_CODE_CENTRES_OF_SPARSE_ROWS,
    KITH_CODE_PRUNING_WITHOUT_CLASSES,
    KITH_CODE_PRUNED_BELOW_K,
    KITH_CODE_NO_VALIDATION_ROWS, /* to compare sizes on */
    KITH_CODE_NO_SIZES_TO_TRY,

    KITH_N_CODES,
} kith_code;

/* The facts behind a message, from which a front end words the remedy. */
typedef struct {
    kith_code code;
    size_t row, column;   /* of the table or matrix at fault, from 1; 0 for none */
    kith_setting setting; /* that is most likely to change the outcome */
    char suggestion[128]; /* a value to give that setting, or "" */
} kith_cause;

/* Set only on failure. */
typedef struct {
    char message[1024]; /* one sentence for a person, naming the cause and the place */
    kith_cause cause;
} kith_error;

typedef enum {
    KITH_CHOICE,  /* something was chosen for the user */
    KITH_WARNING, /* data was left out, merged or not recognised: show this even when quiet */
} kith_severity;

typedef struct {
    kith_severity severity;
    char *message;
    kith_cause cause;
} kith_diagnostic;

/* What calls have to say besides their results. Start it zeroed, and pass it in their options. A
 * finding that repeats, as in the parts of one file, updates its item. One call at a time may use
 * it. */
typedef struct {
    size_t n_items;
    kith_diagnostic *items;
    struct kith_diagnostics_state *state;
} kith_diagnostics;

/* Leaves it zeroed, and fit for further use. */
KITH_API void kith_diagnostics_free(kith_diagnostics *diagnostics);

/* Releases any result that the library returned by pointer, such as a kith_predictions, with all
 * that it points to. */
KITH_API void kith_result_free(const void *result);

/* Takes the next bytes of a file. Returning false fails the writing. */
typedef bool kith_write_fn(void *context, const void *bytes, size_t n_bytes);

/* The last field of an options struct. Leave it zeroed: later options take their room from it. */
#define KITH_RESERVED uint64_t reserved[8]

typedef enum {
    KITH_FLOAT64,
    KITH_FLOAT32,
    KITH_UINT8,
    KITH_FLOAT16,  /* IEEE 754's binary16 */
    KITH_BFLOAT16, /* the high half of a float32 */
    KITH_INT8,
    /* 0 or 1, eight to a byte with the first column in the highest bit, as numpy.packbits has them.
     * Each row starts on a byte, and the bits after its last column are ignored. Never sparse. */
    KITH_BIT,
} kith_type;

/* The bytes of one value, which is also its alignment. For bits, the 1 byte that holds eight. */
static inline size_t kith_type_size(kith_type type)
{
    switch (type) {
    case KITH_FLOAT64:
        return sizeof(double);
    case KITH_FLOAT32:
        return sizeof(float);
    case KITH_FLOAT16:
    case KITH_BFLOAT16:
        return sizeof(uint16_t);
    case KITH_UINT8:
    case KITH_INT8:
    case KITH_BIT:
        return sizeof(uint8_t);
    }
    return 0;
}

static inline size_t kith_row_bytes(kith_type type, size_t n_columns)
{
    return type == KITH_BIT ? (n_columns + 7) / 8 : n_columns * kith_type_size(type);
}

/* A view of rows that someone else owns. Values are aligned for their type. */
typedef struct {
    const void *values;
    kith_type type;
    size_t n_rows, n_columns;
    size_t stride_bytes; /* from one row to the next; 0 if the rows follow without a gap */
    /* If not NULL, the rows are sparse (CSR): row i has the values from row_starts[i] up to
     * row_starts[i + 1], in the strictly ascending `columns` beside them, and zeros elsewhere. */
    const int64_t *row_starts;
    const int32_t *columns;
} kith_matrix;

/* Told how far a long call has come, about 20 times a second and only on the calling thread.
 * Returning false cancels the call. */
typedef bool kith_progress_fn(void *context, size_t n_done, size_t n_total);

/* How a long call runs. Nothing here changes its result. */
typedef struct {
    size_t n_threads; /* 0 for kith_threads_get() */
    kith_progress_fn *progress;
    void *progress_context;
} kith_run;

/* The threads that a call uses unless it asks for a number: the value last set, else
 * OMP_NUM_THREADS, else the cores in the affinity mask, within the control group's CPU quota. */
KITH_API size_t kith_threads_get(void);

/* Sets that number for the whole process; 0 unsets it. */
KITH_API void kith_threads_set(size_t n_threads);

#endif
