/* A page as it is written, and the parts that every page is made of.
 *
 * Users' text reaches a page through kith_page_text and kith_page_write alone, and only as the
 * content of an element or inside a double-quoted attribute. It never becomes a name, a style or an
 * address. */
#ifndef KITH_REPORT_HTML_PAGE_H
#define KITH_REPORT_HTML_PAGE_H

#include "base/bytes.h"
#include "base/memory.h"
#include "report/images.h"
#include "report/summary.h"

#include <stdarg.h>

/* Writers report no failure: `html` and `memory` keep theirs for one check at the end. */
typedef struct {
    const kith_model *model;
    kith_model_info about; /* that model */
    const kith_report_options *options;
    kith_images images;
    kith_writer html;
    kith_arena memory;
    bool is_in_table_head;
} kith_page;

/* These two write their text as it is, so never give them users'. */
void kith_page_markup(kith_page *page, const char *markup);
KITH_PRINTF(2) void kith_page_printf(kith_page *page, const char *format, ...);

/* `heading` is markup. */
void kith_page_section(kith_page *page, const char *heading);

/* Writes markup in which %s is users' text, %b the same in a <bdi>, %S our own markup, %n a size_t
 * with commas, %g a double in a few digits, %f one with four decimals and %p a share in per cent.
 */
void kith_page_write(kith_page *page, const char *format, ...);

/* Likewise, up to `stop` or the end of the format. Returns where it stopped. */
const char *kith_page_write_until(kith_page *page, const char *next, char stop, va_list *arguments);

/* Writes users' text, cut with an ellipsis if it is wider than `width` characters. */
void kith_page_text(kith_page *page, const char *text, size_t width);

/* About how many characters of ours it is as wide as. */
size_t kith_page_text_width(const char *text);

/* A headline figure, for a <dl class="tiles">. `format` is as for kith_page_write, and gives the
 * value, then a line feed, then a remark. */
void kith_page_tile(kith_page *page, const char *name, const char *format, ...);

/* A table that scrolls sideways if it must. Cells are more headings until the first row, whose
 * class in the style sheet may be NULL. `format` is as for kith_page_write, and both it and
 * `headings` have '|' between the cells, each of which starts with '#' if it holds a number. */
void kith_page_table_begin(kith_page *page, const char *headings);
void kith_page_row(kith_page *page, const char *style);
void kith_page_cells(kith_page *page, const char *format, ...);
void kith_page_table_end(kith_page *page);

/* A cell with a bar that is full at `most`, and the number. `format` is "%g", "%f" or "%p". */
void kith_page_bar_cell(kith_page *page, const char *format, double value, double most);

/* The split, the warnings and the columns that were left out. */
void kith_page_caveats(kith_page *page, const kith_caveats *caveats);

/* Says that a list was cut, if it was. */
void kith_page_note_cut(kith_page *page, size_t n_shown, size_t n_all, const char *things);

#endif
