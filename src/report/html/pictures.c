#include "report/html/pages.h"

#include <math.h>

/* Larger images are scaled down, which bounds the page's size. */
enum { MAX_SIDE = 96 };

/* The mean of a square of pixels in one channel. A missing value is black. */
static uint8_t shade_of(const kith_images *images, const double *channel, size_t left, size_t top,
                        size_t side)
{
    double sum = 0, n_pixels = 0;
    for (size_t y = top; y < kith_min(top + side, images->height); y++)
        for (size_t x = left; x < kith_min(left + side, images->width); x++) {
            double value = channel[(y * images->width + x) * images->n_channels];
            double shade = (value - images->black) / (images->white - images->black);
            sum += shade > 0 ? shade : 0;
            n_pixels++;
        }
    return (uint8_t)(255 * fmin(sum / n_pixels, 1) + 0.5);
}

void kith_picture_write_address(kith_page *page, const kith_images *images, const double *values)
{
    size_t side = kith_divide_up(kith_max(images->width, images->height), MAX_SIDE);
    size_t width = kith_divide_up(images->width, side),
           height = kith_divide_up(images->height, side);
    uint8_t pixels[MAX_SIDE * MAX_SIDE * 3], *next = pixels;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            for (size_t channel = 0; channel < images->n_channels; channel++)
                *next++ = shade_of(images, values + channel, x * side, y * side, side);
    kith_png_write_address(page, pixels, width, height, images->n_channels);
}

void kith_figure_write(kith_page *page, const kith_named_row *row, const char *tone,
                       bool is_subject, const char *more, ...)
{
    kith_page_write(page, "<figure%S><img alt=\"row %s\" src=\"",
                    is_subject ? " class=\"subject\"" : "", row->id);
    kith_images own = page->images;
    kith_images_include(&own, row->values);
    kith_picture_write_address(page, &own, row->values);
    kith_page_markup(page, "\"><figcaption>");
    if (row->label)
        kith_page_write(page, "<b class=\"%S\" title=\"%s\">%s</b>", tone, row->label, row->label);
    else if (page->about.task != KITH_TASK_AUTO)
        kith_page_markup(page, "<b>?</b>");
    kith_page_write(page, "<span title=\"row %s\">#%s</span>", row->id, row->id);
    va_list arguments;
    va_start(arguments, more);
    kith_page_write_until(page, more, '\0', &arguments);
    va_end(arguments);
    kith_page_markup(page, "</figcaption></figure>\n");
}
