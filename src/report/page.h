/* The frame of a report, and the parts that every page is made of.
 *
 * Users' text reaches a page through page_text and page_write alone, and only as the content of an
 * element or inside a double-quoted attribute. It never becomes a name, a style or an address. */
#ifndef KITH_CLI_REPORT_PAGE_H
#define KITH_CLI_REPORT_PAGE_H

#include "output.h"

/* `source` and `second`, which may be NULL, are the files. Their folders are not shown. */
void page_begin(output *out, const char *command, const char *title, const char *source,
                const char *second);
void page_end(output *out);

/* `heading` is markup. */
void page_section(output *out, const char *heading);

/* Writes markup in which %s is users' text, %S our own markup, %n a size_t with commas, %g a
 * double in a few digits, %f one with four decimals and %p a share in per cent. */
void page_write(output *out, const char *format, ...);

/* Writes users' text, cut with an ellipsis if it is wider than `width` characters. */
void page_text(output *out, const char *text, size_t width);

/* A headline figure, between page_tiles_begin and page_tiles_end. `format` is as for page_write,
 * and gives the value, then a line feed, then a remark. */
void page_tiles_begin(output *out);
void page_tile(output *out, const char *name, const char *format, ...);
void page_tiles_end(output *out);

/* A table that scrolls sideways if it must. `headings` is markup with '|' between the columns, each
 * of which starts with '#' if it holds numbers. */
void page_table_begin(output *out, const char *headings);
void page_table_end(output *out);

/* page_table_begin in two steps, between which more headings can be written. */
void page_table_open(output *out, const char *headings);
void page_table_body(output *out);

/* A table cell with a bar, and beside it the number. `format` is "%g", "%f" or "%p". */
void page_bar_cell(output *out, const char *format, double share);
void page_scaled_bar_cell(output *out, const char *format, double value, double most);

void page_warn_of_duplicates(output *out, size_t n_duplicates);

/* Says that a list was cut, if it was. */
void page_note_cut(output *out, size_t n_shown, size_t n_all, const char *things);

static inline size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

#endif
