/* Files to typed columns. docs/formats.md gives the formats and their limits.
 *
 * A table never changes once read, so any number of threads may use it. Rows and columns count
 * from 0 here, and from 1 in messages. */
#ifndef KITH_TABLE_H
#define KITH_TABLE_H

#include <kith/core.h>

typedef struct kith_table kith_table;

typedef enum {
    KITH_FORMAT_DELIMITED,
    KITH_FORMAT_IDX,
    KITH_FORMAT_NPY,
    KITH_FORMAT_ARFF,   /* by convention, the last column is the label */
    KITH_FORMAT_LIBSVM, /* the first column is the label, and the table is sparse */
} kith_format;

typedef enum { KITH_HEADER_AUTO, KITH_HEADER_YES, KITH_HEADER_NO } kith_header;

/* Sets the flags of the columns of `table` that will not be used. It has its names by now. */
typedef void kith_unused_fn(const void *context, const kith_table *table, bool *is_unused);

/* Messages name each option by the command's flag, given here. What a file leaves ambiguous, such
 * as 1,234 or 03/04/2020, fails the reading unless an option or `like` settles it. */
typedef struct {
    /* Delimited text. */
    char delimiter;         /* --delimiter: 0 to detect it; ' ' for any run of spaces and tabs */
    kith_header header;     /* --header */
    size_t n_skipped_lines; /* --skip: at the top of the file; 0 to detect titles */
    bool has_plain_quotes;  /* --plain-quotes: a quote is an ordinary character everywhere */
    char decimal;           /* --decimal: '.' or ','; 0 to detect it */
    /* --date-format, such as "%d/%m/%Y", for the columns that it fits. Others are still detected.
     */
    const char *date_format;

    /* Delimited text and ARFF. --missing: more spellings of a missing cell. One that is a number
     * matches by value, so "-200" covers -200,0. */
    const char *const *missing;
    size_t n_missing;

    const char *encoding; /* --encoding: a name that iconv knows, for any text; NULL for UTF-8 */

    /* For a file of queries, test rows or added rows: the training table, or the one that a model
     * stores. Its decimal mark and date formats settle what this file leaves ambiguous, its text
     * columns stay text, and its `missing` applies unless some are given here. A LIBSVM file takes
     * its first index, and is at least as wide. Borrowed for the call. */
    const kith_table *like;

    /* --drop: what is ambiguous in an unused column stays as written, and fails nothing. With
     * `like`, that table is asked about, and the columns that it lacks are unused
     * too. */
    kith_unused_fn *find_unused;
    const void *unused_context;

    /* Map a plain NPY or IDX file instead of copying it, if its values are uint8, float32 or
     * float64 in this machine's byte order and in C order. It must not change while the table
     * lives. */
    bool may_map;

    kith_run run; /* progress counts the file's bytes; a pipe's total is 0 */
} kith_table_options;

typedef struct {
    const char *name; /* NULL if the file has no header; may be empty or repeated */
    size_t n_missing;
    bool is_text; /* some cell is neither a number nor missing, or ARFF declares it so */

    /* Columns of numbers, and the numbers in a mixed column. */
    bool is_rounded;    /* has integers from 2^53 up, which only kith_table_text tells apart */
    bool has_thousands; /* some were written in groups, as 1,234.5 or 1 234 is */
    kith_type type;     /* the narrowest that holds each cell's float64 value */
    /* If not NULL, the cells are dates or times, read as this --date-format would. Their numbers
     * are seconds since 1970 in UTC, or since midnight. kith_table_text gives them as written. */
    const char *date_format;

    /* Columns of text. */
    bool is_mixed; /* at least half of the filled cells are numbers: the words may be mistakes */
    size_t n_levels;
    const char *const *levels; /* the distinct cells, UTF-8, in order of first appearance */
    const int32_t *codes;      /* each row's level, or -1 where it is missing */
} kith_column;

typedef struct {
    const char *source; /* for messages: the path, or "standard input" */
    kith_format format;
    size_t n_rows, n_columns; /* each at least 1 */
    const kith_column *columns;
    bool has_header; /* the columns have names, as in ARFF they always do */
    bool is_sparse;  /* kith_table_matrix gives CSR, and columns past the last read as zeros */
    bool is_mapped;  /* the values stay in the file */

    /* For a part of a file, as kith_table_stream gives it. */
    size_t first_row; /* how many rows came before it */
    bool has_more;

    /* What was given or detected. Tell the user of each that was not given. */
    char delimiter;             /* 0 but for delimited text */
    char decimal;               /* '.' or ','; 0 if nothing shows which */
    bool has_plain_quotes;      /* the file's quotes are part of its text */
    bool is_zero_based;         /* LIBSVM: the column after the label has index 0, not 1 */
    const char *const *missing; /* as given, or as taken from `like` */
    size_t n_missing;

    /* What was left out unasked. Tell the user of each that is not 0. */
    size_t n_title_lines;   /* at the top of the file: the --skip that does the same */
    size_t n_empty_rows;    /* with nothing but delimiters */
    size_t n_empty_columns; /* at the right, without a name or a value */
    size_t total_line;      /* of a last row that is called Total and holds the columns' sums */
} kith_table_info;

/* Reads a file or a pipe, or standard input if `path` is "-". The content tells the format, and
 * whether it is gzipped. An array's first axis gives the rows, and the others the columns. */
KITH_API kith_status kith_table_read(const char *path, const kith_table_options *options,
                                     kith_table **out, kith_error *error);

KITH_API void kith_table_free(kith_table *table);

/* The result, and all that it points to, lasts as long as the table. */
KITH_API const kith_table_info *kith_table_describe(const kith_table *table);

/* The line of the file on which a row starts, from 1; 0 for IDX, NPY and a model's table. */
KITH_API size_t kith_table_line(const kith_table *table, size_t row);

/* NaN if the cell is missing or a word; otherwise finite. */
KITH_API double kith_table_number(const kith_table *table, size_t row, size_t column);

enum { KITH_CELL_BYTES = 48 };

/* Any cell as it was written, less its quotes and padding: "007", "1.10", "NA", or all 19 digits
 * of an id. Only measurements (a decimal point together with an exponent or with over 15 digits)
 * and cells of IDX, NPY and LIBSVM are respelled, in a form that reads back to the same double.
 *
 * The result points into the table or into `buffer`. */
KITH_API const char *kith_table_text(const kith_table *table, size_t row, size_t column,
                                     char buffer[KITH_CELL_BYTES]);

/* Fails unless every cell of the column is a number, naming the first word or missing cell. */
KITH_API kith_status kith_table_check_numbers(const kith_table *table, size_t column,
                                              kith_error *error);

/* Part of a table, in any order. A NULL list means all, and its count is then ignored. */
typedef struct {
    const size_t *rows, *columns;
    size_t n_rows, n_columns;
} kith_selection;

/* The selected cells (all, if `selection` is NULL) as gapless rows of the narrowest type that holds
 * all the selected columns. Fails like kith_table_check_numbers if a selected cell is missing or a
 * selected column is text. A sparse table gives a sparse matrix, and takes no column twice.
 *
 * If the table already holds just that matrix, `out` borrows it and `*storage` is NULL. Otherwise
 * `*storage` holds all of it, outlives the table, and is the caller's to free(). A mapped
 * table also lends neighbouring columns, with a stride, and a large one keeps its file's type. */
KITH_API kith_status kith_table_matrix(const kith_table *table, const kith_selection *selection,
                                       const kith_run *run, kith_matrix *out, void **storage,
                                       kith_error *error);

#endif
