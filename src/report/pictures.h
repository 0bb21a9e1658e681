/* Rows that are images, drawn as such. */
#ifndef KITH_REPORT_PICTURES_H
#define KITH_REPORT_PICTURES_H

#include "report/page.h"

/* Writes the data: address of a picture with one value for each feature. */
void kith_picture_write_address(kith_page *page, const kith_images *images, const double *values);

/* A figure for a <div class="strip">, with the row's label and id below it. `tone` is the label's
 * class in the style sheet. The caption stays open for more lines, until kith_figure_end. */
void kith_figure_begin(kith_page *page, const kith_named_row *row, const char *tone,
                       bool is_subject);
void kith_figure_end(kith_page *page);

#endif
