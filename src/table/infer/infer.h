/* Type inference. Cells start as plain numbers and words, since one cell cannot tell what 1,234 or
 * 03/04/2020 is. Once all are in, each column is judged as a whole, and those that turn out to hold
 * numbers are rewritten. A table of plain numbers pays nothing. */
#ifndef KITH_TABLE_INFER_INFER_H
#define KITH_TABLE_INFER_INFER_H

#include "table/infer/formats.h"
#include "table/stats.h"

/* Cells of one kind. */
typedef struct {
    size_t n;
    bool is_in_part; /* some are in the present part, and then the first of those is in this row: */
    size_t first_row;
} kith_count;

enum { KITH_POINT, KITH_COMMA, KITH_N_MARKS };

/* A column's numbers, by the mark with which they are numbers. */
typedef struct {
    kith_count sure[KITH_N_MARKS];     /* only with that one */
    kith_count doubtful[KITH_N_MARKS]; /* fractions with that one, and thousands with the other */
    bool has_thousands[KITH_N_MARKS];  /* which are not doubtful */
    bool has_number_words;             /* numbers that the parser took for words */
    size_t n_numbers, n_filled;
} kith_mark_counts;

/* The given format, the training file's, and the usual ones. */
enum { KITH_N_DATE_FORMATS = 2 + KITH_USUAL_DATE_FORMATS };

/* The cells that fit each of those. */
typedef struct {
    size_t n_fits[KITH_N_DATE_FORMATS], n_filled;
    bool is_out[KITH_N_DATE_FORMATS];
    bool is_text;
} kith_date_counts;

typedef struct {
    double value;
    size_t n_terms;
} kith_sum;

/* The state of a stream: what the parts of a file have shown of a column so far. With it, each part
 * is judged as if the file ended there, and so the last as the whole file would be. A finding that
 * would change a cell of an earlier part comes too late, and is an error. Zeroed at first. */
typedef struct {
    kith_mark_counts marks;
    bool depends_on_mark, is_read_with_comma;
    kith_date_counts dates;
    const char *date_format; /* static, or the options' */
    bool has_settled_unit;   /* by the first part with a filled cell */
    char unit[KITH_UNIT_BYTES];
    kith_sum sum; /* by which a row of totals is known */
} kith_column_state;

/* Checks the options that apply to any text, and gives the table its missing values. */
kith_status kith_infer_take_options(kith_table *table, const kith_table_options *options,
                                    kith_error *error);

/* Describes the columns of a table in chunks, all but for their levels, given the stats of each.
 * A column keeps a date format that it has, and its words if it is declared. In a stream, `states`
 * has one for each column, and is updated. KITH_ERR_DATA means that something is ambiguous. */
kith_status kith_infer_types(kith_table *table, const kith_table_options *options,
                             const kith_cell_stats *stats, kith_column_state *states, kith_job *job,
                             kith_error *error);

#endif
