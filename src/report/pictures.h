/* Rows that are images, drawn as such. */
#ifndef KITH_CLI_REPORT_PICTURES_H
#define KITH_CLI_REPORT_PICTURES_H

#include "page.h"
#include "session.h"

#include <kith/model_insight.h>

typedef struct {
    size_t width, height; /* 0 if the rows are no images */
    size_t n_channels;    /* 1, or 3 for red, green and blue in each pixel */
    double black, white;
} pictures;

/* Refuses an --image that does not fit the features. */
exit_code pictures_check(const session *work);

pictures pictures_of(const session *work);

/* The column of the dataset's table that holds each feature. The caller frees them. */
size_t *feature_columns_of(const kith_dataset *dataset);

/* Writes the data: address of a picture with one value for each feature. */
void pictures_write_address(output *out, const pictures *self, const double *values);

/* A figure for a <div class="strip">, with the row's label and id below it. `tone` is the label's
 * class in the style sheet. The caption stays open for more lines, until pictures_end_figure. */
void pictures_begin_figure(output *out, const pictures *self, const kith_dataset *dataset,
                           const kith_named_row *row, const char *tone, bool is_subject);
void pictures_end_figure(output *out);

#endif
