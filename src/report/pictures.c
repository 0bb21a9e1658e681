#include "pictures.h"

#include "png.h"
#include "shrink/shrinkage.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    MAX_SIDE = 96,   /* larger images are scaled down, which bounds the page's size */
    N_SAMPLED = 100, /* rows that settle black and white */
    MIN_GUESSED = 8, /* the side of the smallest square that is taken for an image */
    IDX_HEADER = 12, /* bytes up to the size of the second axis, which is the height */
};

/* A table does not keep an array's shape, so a file's header is read again. A pipe or a model has
 * none to read, and is taken to hold squares if it can. */
static image_size idx_size(const session *work, size_t n_features)
{
    struct stat file;
    if (work->saved || stat(work->asked->source, &file) != 0 || !S_ISREG(file.st_mode)) {
        size_t side = (size_t)sqrt((double)n_features);
        return side >= MIN_GUESSED ? (image_size){side, side} : (image_size){0};
    }
    uint8_t header[IDX_HEADER + 4] = {0};
    gzFile stream = gzopen(work->asked->source, "rb");
    gzread(stream, header, sizeof header);
    gzclose(stream);
    image_size size = {0};
    for (size_t i = 0; header[3] >= 3 && i < 4; i++) {
        size.height = size.height << 8 | header[IDX_HEADER - 4 + i];
        size.width = size.width << 8 | header[IDX_HEADER + i];
    }
    return size;
}

static bool is_projected(const session *work)
{
    return shrinkage_of(work->saved).is_projected;
}

static pictures find_shape(const session *work)
{
    kith_dataset_info training = kith_dataset_describe(work->training);
    image_size size = work->asked->image;
    if (is_projected(work))
        return (pictures){0};
    if (!size.width && kith_table_describe(training.table)->format == KITH_FORMAT_IDX)
        size = idx_size(work, training.n_features);
    size_t n_pixels = size.width * size.height;
    if (n_pixels != training.n_features && 3 * n_pixels != training.n_features)
        return (pictures){0};
    return (pictures){size.width, size.height,
                      .n_channels = n_pixels == training.n_features ? 1 : 3};
}

exit_code pictures_check(const session *work)
{
    image_size size = work->asked->image;
    pictures found = find_shape(work);
    if (size.width && is_projected(work))
        return refuse("--image needs pixels, but %s was shrunk to fewer dimensions",
                      work->asked->source);
    if (size.width && !found.width)
        return refuse("--image %zux%zu needs %s features, or three times as many for colour, but "
                      "the rows have %s",
                      size.width, size.height, numeral_with_commas(size.width * size.height).text,
                      numeral_with_commas(kith_dataset_describe(work->training).n_features).text);
    if (!size.width && found.width)
        tell_choice("rows are pictures of %zux%zu pixels (--image)", found.width, found.height);
    return SUCCESS;
}

/* Reads a row, and widens the range from black to white to hold it. The caller frees the values. */
static double *take_in(pictures *self, const kith_dataset *dataset, size_t row)
{
    size_t n_values = self->width * self->height * self->n_channels;
    size_t n_features = kith_dataset_describe(dataset).n_features; /* LIBSVM widths can differ */
    double *values = or_exit(calloc(n_values > n_features ? n_values : n_features, sizeof *values));
    if (kith_dataset_row_values(dataset, row, values, NULL) != KITH_OK)
        return values; /* a row without a label, which was left out */
    for (size_t i = 0; i < n_values; i++) {
        self->black = values[i] < self->black ? values[i] : self->black;
        self->white = values[i] > self->white ? values[i] : self->white;
    }
    return values;
}

pictures pictures_of(const session *work)
{
    pictures self = find_shape(work);
    self.black = INFINITY;
    self.white = -INFINITY;
    size_t n_rows = kith_table_describe(kith_dataset_describe(work->training).table)->n_rows;
    for (size_t row = 0; self.width && row < n_rows; row += n_rows / N_SAMPLED + 1)
        free(take_in(&self, work->training, row));
    return self;
}

/* The mean of a square of pixels in one channel. A missing value is black. */
static uint8_t shade_of(const pictures *self, const double *channel, size_t left, size_t top,
                        size_t side)
{
    double sum = 0, n_pixels = 0;
    for (size_t y = top; y < at_most(top + side, self->height); y++)
        for (size_t x = left; x < at_most(left + side, self->width); x++) {
            double value = channel[(y * self->width + x) * self->n_channels];
            double shade = (value - self->black) / (self->white - self->black);
            sum += shade > 0 ? shade : 0;
            n_pixels++;
        }
    return (uint8_t)(255 * fmin(sum / n_pixels, 1) + 0.5);
}

void pictures_write_address(output *out, const pictures *self, const double *values)
{
    size_t side = ((self->width > self->height ? self->width : self->height) - 1) / MAX_SIDE + 1;
    size_t width = (self->width - 1) / side + 1, height = (self->height - 1) / side + 1;
    uint8_t pixels[MAX_SIDE * MAX_SIDE * 3], *next = pixels;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            for (size_t channel = 0; channel < self->n_channels; channel++)
                *next++ = shade_of(self, values + channel, x * side, y * side, side);
    png_write_address(out, pixels, width, height, self->n_channels == 3 ? PNG_RGB : PNG_GREY);
}

size_t *feature_columns_of(const kith_dataset *dataset)
{
    kith_dataset_info about = kith_dataset_describe(dataset);
    size_t n_columns = kith_table_describe(about.table)->n_columns;
    kith_role *roles = or_exit(calloc(n_columns, sizeof *roles));
    size_t *columns = or_exit(calloc(about.n_features, sizeof *columns));
    kith_dataset_roles(dataset, roles);
    for (size_t i = 0, n_found = 0; i < n_columns && n_found < about.n_features; i++)
        if (roles[i] == KITH_ROLE_NUMBER || roles[i] == KITH_ROLE_CATEGORY)
            columns[n_found++] = i;
    free(roles);
    return columns;
}

void pictures_begin_figure(output *out, const pictures *self, const kith_dataset *dataset,
                           const kith_named_row *row, const char *tone, bool is_subject)
{
    page_write(out, "<figure%S><img alt=\"row %s\" src=\"", is_subject ? " class=\"subject\"" : "",
               row->id);
    pictures own = *self;
    double *values = take_in(&own, dataset, row->row);
    pictures_write_address(out, &own, values);
    free(values);
    output_string(out, "\"><figcaption>");
    if (row->label)
        page_write(out, "<b class=\"%S\" title=\"%s\">%s</b>", tone, row->label, row->label);
    else if (kith_dataset_describe(dataset).task != KITH_TASK_AUTO)
        output_string(out, "<b>?</b>");
    page_write(out, "<span title=\"row %s\">#%s</span>", row->id, row->id);
}

void pictures_end_figure(output *out)
{
    output_string(out, "</figcaption></figure>\n");
}
