/* Pictures inside a page. */
#ifndef KITH_CLI_REPORT_PNG_H
#define KITH_CLI_REPORT_PNG_H

#include "output.h"

/* The numbers are PNG's own colour types. */
typedef enum { PNG_GREY = 0, PNG_RGB = 2 } png_colours;

/* Writes a data: address that holds the pixels, which come line by line. */
void png_write_address(output *out, const uint8_t *pixels, size_t width, size_t height,
                       png_colours colours);

#endif
