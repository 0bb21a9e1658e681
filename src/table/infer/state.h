/* The state of a stream: what the parts of a file have shown of a column so far. With it, each part
 * is judged as if the file ended there, and so the last as the whole file would be. A finding that
 * would change a cell of an earlier part comes too late, and is an error. */
#ifndef KITH_TABLE_INFER_STATE_H
#define KITH_TABLE_INFER_STATE_H

#include "table/infer/date_format.h"

/* Cells of one kind. */
typedef struct {
    size_t n;
    bool is_in_part; /* some are in the present part, and then the first of those is in this row: */
    size_t first_row;
} kith_count;

static inline void kith_count_add(kith_count *count, size_t row)
{
    count->n++;
    count->first_row = count->is_in_part ? count->first_row : row;
    count->is_in_part = true;
}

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

/* Zeroed before the first part. */
typedef struct {
    kith_mark_counts marks;
    bool depends_on_mark, is_read_with_comma;
    kith_date_counts dates;
    const char *date_format; /* static, or the options' */
    kith_sum sum;            /* by which a row of totals is known */
} kith_column_state;

#endif
