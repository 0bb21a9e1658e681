/* Typed columns, from memory or from files. docs/formats.md gives the formats and their limits.
 *
 * A table never changes once made, so any number of threads may use it. Rows and columns count
 * from 0 here, and from 1 in messages. */
#ifndef KITH_TABLE_H
#define KITH_TABLE_H

#include <kith/core.h>

typedef struct kith_table kith_table;

#define KITH_NO_COLUMN SIZE_MAX

typedef enum {
    KITH_FORMAT_DELIMITED, /* or a sheet of a workbook, which is read by the same rules */
    KITH_FORMAT_IDX,
    KITH_FORMAT_NPY,
    KITH_FORMAT_ARFF,   /* by convention, the last column is the label */
    KITH_FORMAT_LIBSVM, /* the first column is the label, and the table is sparse */
    KITH_FORMAT_MEMORY, /* from kith_table_create or kith_table_from_matrix */
} kith_format;

typedef enum { KITH_HEADER_AUTO, KITH_HEADER_YES, KITH_HEADER_NO } kith_header;

typedef enum {
    KITH_TEXT_AUTO,
    KITH_TEXT_DELIMITED,
    KITH_TEXT_ARFF,
    KITH_TEXT_LIBSVM,
} kith_text_format;

/* What a table leaves ambiguous, such as 1,234 or 03/04/2020, fails the reading unless an option or
 * `like` settles it. */
typedef struct {
    /* Delimited text. */
    char delimiter; /* 0 to detect it; ' ' for any run of spaces and tabs */
    kith_header header;
    size_t n_skipped_lines; /* at the top of the file; 0 to detect titles */
    bool has_plain_quotes;  /* a quote is an ordinary character everywhere */

    /* A file of any text. */
    kith_text_format format;
    const char *encoding; /* a name that iconv knows; NULL for UTF-8 */

    const char *sheet; /* of an xlsx file: its name or number from 1; NULL for the first visible */

    /* Text from any source. */
    char decimal;            /* '.' or ','; 0 to detect it */
    const char *date_format; /* such as "%d/%m/%Y", for the columns that it fits */
    /* More spellings of a missing cell. One that is a number matches by value, so "-200" covers
     * -200,0. One like "pressure=0" is for that column alone, of `like` if that is given. */
    const char *const *missing;
    size_t n_missing;

    /* For queries, test rows or added rows: the training table, or kith_model_info's `like`. Its
     * decimal mark and date formats settle what this one leaves ambiguous, its columns keep their
     * units or stay text, and its `missing` applies unless some are given here. A LIBSVM file takes
     * its first index, and is at least as wide. Borrowed for the call. */
    const kith_table *like;

    /* Columns that will not be used, as kith_table_find_columns takes them. What is ambiguous in
     * them stays as written, and fails nothing. With `like`, they are columns of that table; those
     * that it lacks or marks as unused count too. */
    const char *const *unused;

    /* Map a plain NPY or IDX file instead of copying it, if its values are floats or 8-bit
     * integers in this machine's byte order and in C order. If the file then changes, the
     * calls that search or save its rows fail with KITH_ERR_IO. To outlive its truncation, the
     * first mapping installs a SIGBUS handler, which passes on all other faults. */
    bool may_map;

    /* If a LIBSVM file has over 16,384 columns and fewer values than columns, keep only the label
     * and the columns that hold a value. A model matches them by their `source_columns`. */
    bool may_narrow;

    kith_run run; /* progress counts the file's bytes; a pipe's total is 0 */
    KITH_RESERVED;
} kith_table_options;

typedef struct {
    const char *name; /* NULL if the file has no header; may be empty or repeated */
    size_t n_missing;
    bool is_text;        /* some cell is neither a number nor missing, or it is declared so */
    bool is_empty;       /* no cell is filled */
    bool is_declared;    /* its source states its type, so no cell is a slip of the pen */
    bool is_measurement; /* it is part of an array of numbers, so it is no id and shares a unit */
    bool is_unused;      /* a model leaves it out */

    /* Columns of numbers, and the numbers in a mixed column. */
    bool is_rounded;    /* has integers from 2^53 up, which only kith_table_text tells apart */
    bool has_thousands; /* some were written in groups, as 1,234.5 or 1 234 is */
    kith_type type; /* an array's own, if under 32 bits; else the narrowest of the first three that
                       holds each cell */
    /* If not NULL, the cells are dates or times, read as this format says. Their numbers
     * are seconds since 1970 in UTC, or since midnight. kith_table_text gives them as written. */
    const char *date_format;
    const char *unit; /* such as "kg", "%" or "$", written beside the numbers; or NULL */

    /* Columns of text. */
    bool has_na_level; /* NA is no gap here, but a code like the others, such as EU */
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
    bool has_header;     /* the columns have names, as in ARFF they always do */
    bool is_sparse;      /* kith_table_matrix gives CSR, and columns past the last read as zeros */
    bool is_mapped;      /* the values stay in the file */
    size_t label_column; /* where the source's convention puts the label, or KITH_NO_COLUMN */
    size_t image_height, image_width; /* of each row, if the source is an array of images; or 0 */
    const int32_t *source_columns; /* if it was narrowed, each one's column in the file; or NULL */

    /* For a part of a file, as kith_table_stream gives it. */
    size_t first_row; /* how many rows came before it */
    bool has_more;
    double share_read; /* of the file so far, from 0 to 1; always 0 for a pipe */

    /* What was given or detected. Tell the user of each that was not given. */
    const char *sheet; /* its name; NULL but for a workbook */
    size_t n_sheets;
    char delimiter;             /* 0 but for delimited text */
    char decimal;               /* '.' or ','; 0 if nothing shows which */
    bool has_plain_quotes;      /* the file's quotes are part of its text */
    bool is_zero_based;         /* LIBSVM: the column after the label has index 0, not 1 */
    const char *const *missing; /* as given, or as taken from `like` */
    size_t n_missing;

    /* What was left out unasked. Tell the user of each that is not 0. */
    size_t n_title_lines; /* at the top of the file: the n_skipped_lines that does the same */
    size_t n_subheader_lines, subheader_line; /* of units or types under the header; the first */
    size_t n_empty_rows;                      /* with nothing but delimiters */
    size_t n_empty_columns;                   /* at the right, without a name or a value */
    size_t total_line; /* of a last row that is called Total and holds the columns' sums */
} kith_table_info;

/* Reads a file or a pipe, or standard input if `path` is "-". The content tells the format, and
 * how it is compressed or archived. An array's first axis gives the rows, and the others the
 * columns. */
KITH_API kith_status kith_table_read(const char *path, const kith_table_options *options,
                                     kith_table **out, kith_error *error);

/* How a column lies in memory. */
typedef enum {
    KITH_DATA_FLOAT64, /* double; NaN is missing */
    KITH_DATA_FLOAT32, /* float; NaN is missing */
    KITH_DATA_INT64,
    KITH_DATA_UINT64,
    KITH_DATA_TIME, /* double: seconds since 1970 in UTC; NaN is missing */
    /* The next two are int32_t: each row's level, or -1 where it is missing. */
    KITH_DATA_TEXT,     /* read as a file's cells are, so they may turn out numbers or dates */
    KITH_DATA_CATEGORY, /* text, whatever it looks like, unless `like` has numbers there */
} kith_data_kind;

typedef struct {
    const char *name; /* NULL in all columns, or in none */
    kith_data_kind kind;
    const void *values;        /* one a row */
    const bool *is_missing;    /* one a row, or NULL */
    const char *const *levels; /* UTF-8, for text and categories */
    size_t n_levels;
} kith_column_data;

/* Copies columns, such as a data frame's, into the table that a CSV file of them would give: names
 * are trimmed, and an infinity is the word "inf". `source` names it in messages. */
KITH_API kith_status kith_table_create(const char *source, const kith_column_data *columns,
                                       size_t n_columns, size_t n_rows,
                                       const kith_table_options *options, kith_table **out,
                                       kith_error *error);

/* Makes a table of nameless measurements, as an NPY file gives. NaN is missing, and refused in a
 * sparse matrix. If it borrows, the matrix must outlive the table and any model of it, unchanged.
 */
KITH_API kith_status kith_table_from_matrix(const char *source, const kith_matrix *matrix,
                                            bool borrow, kith_table **out, kith_error *error);

/* A model that was made from the table keeps what it needs. */
KITH_API void kith_table_free(kith_table *table);

/* The result, and all that it points to, lasts as long as the table. */
KITH_API const kith_table_info *kith_table_describe(const kith_table *table);

/* Finds the columns in `list`, which ends with NULL, in its order and
 * without repeats. Each item is a name, a number from 1 or "last"; or else several of those between
 * commas. `columns` has room for all of the table's. */
KITH_API kith_status kith_table_find_columns(const kith_table *table, const char *const *list,
                                             size_t *columns, size_t *n_columns, kith_error *error);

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

/* Part of a table, in any order. A NULL list means all, and its count is then ignored. */
typedef struct {
    const size_t *rows, *columns;
    size_t n_rows, n_columns;
} kith_selection;

/* The selected cells (all, if `selection` is NULL) as gapless rows of the narrowest type that holds
 * all the selected columns. Fails, naming the cell, if a selected one is missing or a
 * selected column is text. A sparse table gives a sparse matrix, and takes no column twice.
 *
 * If the table already holds just that matrix, `out` borrows it and `*storage` is NULL. Otherwise
 * `*storage` holds all of it, outlives the table, and is the caller's to free(). A mapped or
 * borrowed table also lends neighbouring columns, with a stride, and a large one keeps its own
 * type. */
KITH_API kith_status kith_table_matrix(const kith_table *table, const kith_selection *selection,
                                       const kith_run *run, kith_matrix *out, void **storage,
                                       kith_error *error);

/* A file of any length, a part at a time, in bounded memory. See docs/scaling.md. */
typedef struct kith_table_stream kith_table_stream;

typedef struct {
    size_t part_bytes; /* of the file, decompressed; 0 for 8 MiB, SIZE_MAX for one part */
    int patience_ms;   /* how long rows from a pipe may wait for others to join them; 0 for 100 */
    KITH_RESERVED;
} kith_stream_options;

/* Reads what stands above the rows. The stream borrows all that `options` point to. */
KITH_API kith_status kith_table_stream_open(const char *path, const kith_table_options *options,
                                            const kith_stream_options *pace,
                                            kith_table_stream **stream, kith_error *error);
KITH_API void kith_table_stream_free(kith_table_stream *stream);

/* Reads the next rows into a table of their own, until one comes without `has_more`. That one may
 * have no rows, and then serves only to be described.
 *
 * Cells have the values that kith_table_read gives them, and messages name the same places. What a
 * part's description says was detected or left out covers the file so far. A part grows while later
 * rows could settle what it leaves ambiguous. If they overturn what an earlier part took as
 * settled, the call fails, and its cause has the setting to give. */
KITH_API kith_status kith_table_stream_next(kith_table_stream *stream, kith_table **part,
                                            kith_error *error);

#endif
