#ifndef KITH_IO_CSV_DELIMITER_H
#define KITH_IO_CSV_DELIMITER_H

#include "io/csv/scanner.h"

enum { KITH_SAMPLE_ROWS = 100 };

/* How one delimiter cuts the first rows of a text. */
typedef struct {
    size_t n_rows;
    size_t usual_width, n_usual; /* the commonest number of cells, and the rows that have it */
    size_t n_split, n_numbers;   /* rows of several cells, and the numbers in them */
} kith_shape;

/* Of the rows that the scanner is about to read. */
kith_shape kith_shape_measure(kith_scanner scanner);

static inline kith_scanner kith_scan(kith_span text, char delimiter, bool has_plain_quotes)
{
    return (kith_scanner){text.start, text.start + text.n_bytes, delimiter, has_plain_quotes, 0,
                          false};
}

/* Whether the quotes in lines of tabs are a part of their text. */
bool kith_quotes_are_plain(kith_span sample);

/* A comma if the text has one column. */
char kith_delimiter_detect(kith_span sample, const kith_table_options *options);

#endif
