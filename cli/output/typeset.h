/* Paragraphs and tables for people to read. Users' text is safe in both. */
#ifndef KITH_CLI_OUTPUT_TYPESET_H
#define KITH_CLI_OUTPUT_TYPESET_H

#include "output/output.h"

/* Fills lines from column `indent`, where the output already stands, and ends the last. */
KITH_PRINTF(3) void output_paragraph(output *out, size_t indent, const char *format, ...);

/* Adds to the list, after a comma unless it is empty. */
void list_in_phrase(kith_phrase *list, const char *item);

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
