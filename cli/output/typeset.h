/* Text, paragraphs and tables for people to read. Users' text is safe in all of them. */
#ifndef KITH_CLI_OUTPUT_TYPESET_H
#define KITH_CLI_OUTPUT_TYPESET_H

#include "output/output.h"

/* How many of a terminal's columns it takes. */
size_t text_width(const char *text);

void output_text(output *out, const char *text);

/* In exactly `width` columns: padded, or cut with an ellipsis. */
void output_column(output *out, const char *text, size_t width);

/* Fills lines from column `indent`, where the output already stands, and ends the last. */
KITH_PRINTF(3) void output_paragraph(output *out, size_t indent, const char *format, ...);

/* Adds to the list, after a comma unless it is empty. */
void list_in_phrase(kith_phrase *list, const char *item);

/* A table that is filled line by line, starting with its heading. */
typedef struct {
    size_t n_columns;
    const char *alignment; /* '<' or '>' for each column; the last also serves any further ones */
    size_t n_repeated; /* if not 0, a wide table is broken up, and each part starts with so many */
    size_t n_cells, capacity;
    const char **cells;
} grid;

/* Copies the next cells. */
#define grid_add(self, ...) grid_add_cells(self, (const char *[]){__VA_ARGS__, NULL})
void grid_add_cells(grid *self, const char *const *cells);

/* Writes the table after an empty line, and releases it. */
void grid_write(grid *self, output *out);

#endif
