/* The body of each kind of page, and the larger parts that pages share. */
#ifndef KITH_REPORT_HTML_PAGES_H
#define KITH_REPORT_HTML_PAGES_H

#include "report/html/page.h"

void kith_write_eval_page(kith_page *page, const kith_evaluation *result);
void kith_write_tune_page(kith_page *page, const kith_tuning *tuning);
void kith_write_explain_page(kith_page *page, const kith_explanation *why);
void kith_write_audit_page(kith_page *page, const kith_audit *audit);
void kith_write_shrink_page(kith_page *page, const kith_size_table *table);

/* Has an evaluation explain the worst mistakes and the columns, as its page shows them. */
void kith_ask_for_mistakes(kith_evaluate_options *options, bool are_images);

extern const char kith_style_sheet[];

/* A section with the confusion matrix as a heat map, beside the commonest mistakes. */
void kith_confusion_write(kith_page *page, const kith_evaluation *result);

/* A section with the scores of the probabilities, and their ROC, precision-recall and calibration
 * plots. */
void kith_probabilities_write(kith_page *page, const kith_evaluation *result);

enum { KITH_PAGE_CURVES = 8 };

/* A section with the columns' importances and their first curves; nothing if there are none. */
void kith_importances_write(kith_page *page, const kith_importances *importances);

/* A section with what each of a query's values did to its prediction; likewise. */
void kith_contributions_write(kith_page *page, const kith_explanation *why);

/* A query beside its neighbours: as pictures if the rows are images, or else as a table. If the
 * query has a label, a neighbour's is good or bad. Otherwise it has the colour of its place in the
 * vote. */
void kith_neighbours_write(kith_page *page, const kith_explanation *why, size_t max_neighbours,
                           size_t max_columns);

/* The class in the style sheet that goes with the neighbour's place in the vote. */
const char *kith_neighbours_colour(const kith_explanation *why,
                                   const kith_explained_neighbour *neighbour);

/* A figure for a <div class="strip">, with the row's label and id below it, and then `more`, which
 * is as for kith_page_write. `tone` is the label's class in the style sheet. */
void kith_figure_write(kith_page *page, const kith_named_row *row, const char *tone,
                       bool is_subject, const char *more, ...);

/* Writes the data: address of a picture with one value for each feature. */
void kith_picture_write_address(kith_page *page, const kith_images *images, const double *values);

/* Writes a data: address that holds the pixels, which come line by line. They have one channel, or
 * three for red, green and blue. A line has under 32,768 bytes. */
void kith_png_write_address(kith_page *page, const uint8_t *pixels, size_t width, size_t height,
                            size_t n_channels);

#endif
