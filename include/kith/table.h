/* Files to typed columns. docs/formats.md gives the formats and their limits.
 *
 * A table never changes once read, so any number of threads may use it. Rows and columns count
 * from 0 here, and from 1 in messages. */
#ifndef KITH_TABLE_H
#define KITH_TABLE_H

#include <kith/core.h>

typedef struct kith_table kith_table;

typedef enum { KITH_FORMAT_DELIMITED, KITH_FORMAT_IDX, KITH_FORMAT_NPY } kith_format;

typedef enum { KITH_HEADER_AUTO, KITH_HEADER_YES, KITH_HEADER_NO } kith_header;

/* All but `run` apply to delimited text alone. */
typedef struct {
    char delimiter; /* 0 to detect it; ' ' for any run of spaces and tabs */
    kith_header header;
    size_t n_skipped_lines; /* at the top of the file, above any header */
    kith_run run;           /* progress counts the file's bytes; a pipe's total is 0 */
} kith_table_options;

typedef struct {
    const char *name; /* NULL if the file has no header; may be empty or repeated */
    bool is_text;     /* some cell is neither a number nor missing */
    size_t n_missing;

    /* Columns of numbers. */
    kith_type type;  /* the narrowest that holds each cell's float64 value */
    bool is_rounded; /* has integers from 2^53 up, which only kith_table_text tells apart */

    /* Columns of text. */
    bool is_mixed; /* at least half of the filled cells are numbers: the words may be mistakes */
    size_t n_levels;
    const char *const *levels; /* the distinct cells, UTF-8, in order of first appearance */
    const int32_t *codes;      /* each row's level, or -1 where it is missing */
} kith_column;

typedef struct {
    const char *source; /* for messages: the path, or "standard input" */
    kith_format format;
    char delimiter; /* as given or detected; 0 for IDX and NPY */
    bool has_header;
    size_t n_rows, n_columns; /* each at least 1 */
    size_t n_empty_rows;      /* nothing but delimiters; left out, like blank lines */
    const kith_column *columns;
} kith_table_info;

/* Reads a file or a pipe, or standard input if `path` is "-". The content tells the format, and
 * whether it is gzipped. An array's first axis gives the rows, and the others the columns. */
KITH_API kith_status kith_table_read(const char *path, const kith_table_options *options,
                                     kith_table **out, kith_error *error);

KITH_API void kith_table_free(kith_table *table);

/* The result, and all that it points to, lasts as long as the table. */
KITH_API const kith_table_info *kith_table_describe(const kith_table *table);

/* The line of the file on which a row starts, from 1; 0 for IDX and NPY. */
KITH_API size_t kith_table_line(const kith_table *table, size_t row);

/* NaN if the cell is missing or a word; otherwise finite. */
KITH_API double kith_table_number(const kith_table *table, size_t row, size_t column);

enum { KITH_CELL_BYTES = 48 };

/* Any cell as it was written, less its quotes and padding: "007", "1.10", "NA", or all 19 digits
 * of an id. Only measurements (a decimal point together with an exponent or with over 15 digits)
 * and cells of arrays are respelled, in a form that reads back to the same double.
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
 * selected column is text.
 *
 * If the table already holds just that matrix, `out` borrows it and `*storage` is NULL. Otherwise
 * `*storage` holds the values, outlives the table, and is the caller's to free(). */
KITH_API kith_status kith_table_matrix(const kith_table *table, const kith_selection *selection,
                                       const kith_run *run, kith_matrix *out, void **storage,
                                       kith_error *error);

#endif
