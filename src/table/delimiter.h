#ifndef KITH_TABLE_DELIMITER_H
#define KITH_TABLE_DELIMITER_H

#include "table/cell.h"

enum { KITH_SAMPLE_ROWS = 100 };

/* How one delimiter cuts the first rows of a text. */
typedef struct {
    size_t n_rows;
    size_t usual_width, n_usual; /* the commonest number of cells, and the rows that have it */
    size_t n_split, n_numbers;   /* rows of several cells, and the numbers in them */
} kith_shape;

kith_shape kith_shape_measure(kith_span sample, char delimiter);

/* A comma if the text has one column. */
char kith_delimiter_detect(kith_span sample);

#endif
