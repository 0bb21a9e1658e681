/* Pictures inside a page. */
#ifndef KITH_REPORT_PNG_H
#define KITH_REPORT_PNG_H

#include "report/page.h"

/* Writes a data: address that holds the pixels, which come line by line. They have one channel, or
 * three for red, green and blue. A line has under 32,768 bytes. */
void kith_png_write_address(kith_page *page, const uint8_t *pixels, size_t width, size_t height,
                            size_t n_channels);

#endif
