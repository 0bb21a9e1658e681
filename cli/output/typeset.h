/* Paragraphs and tables for people to read. Users' text is safe in both. */
#ifndef KITH_CLI_LAYOUT_H
#define KITH_CLI_LAYOUT_H

#include "output.h"

/* Fills lines from column `indent`, where the output already stands, and ends the last. */
PRINTF_LIKE(3) void layout_paragraph(output *out, size_t indent, const char *format, ...);

/* A piece of text for a sentence or a cell, returned by value. What does not fit is cut. */
typedef struct {
    char text[1024];
} phrase;

PRINTF_LIKE(1) phrase phrase_of(const char *format, ...);

/* Adds to the phrase, after a comma unless it is empty. */
PRINTF_LIKE(2) void phrase_add_item(phrase *self, const char *format, ...);

/* Four significant digits, but never fewer than the whole part: 0.1235, 12.35, 123457. */
numeral rounded(double value);

/* A share as a whole percentage, which is 0% or 100% only if the share is. */
numeral percent(double share);

typedef struct {
    char *text;
    bool is_flush_right;
} grid_cell;

/* A table that is filled line by line, starting with its heading. */
typedef struct {
    size_t n_columns;
    size_t n_repeated; /* if not 0, a wide table is broken up, and each part starts with so many */
    size_t n_cells, capacity;
    grid_cell *cells;
} grid;

void grid_left(grid *self, const char *text);
void grid_right(grid *self, const char *text);

/* Writes the table after an empty line, and releases it. */
void grid_write(grid *self, output *out);

#endif
