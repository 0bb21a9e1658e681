/* Whether rows are images, and the range of their pixels. */
#ifndef KITH_REPORT_IMAGES_H
#define KITH_REPORT_IMAGES_H

#include "base/arena.h"

#include <kith/model.h>

typedef struct {
    size_t width, height; /* 0 if the rows are no images */
    size_t n_channels;    /* 1, or 3 for red, green and blue in each pixel */
    double black, white;
} kith_images;

/* The shape of the model's rows: the given one, or for 0 the training table's, if it fits the
 * features. Where there is one, a page wants results `with_values`. */
kith_images kith_images_of(const kith_model *model, size_t width, size_t height);

/* Sets black and white from a sample of the model's rows. Check the arena afterwards. */
void kith_images_find_range(kith_images *images, const kith_model *model, kith_arena *memory);

/* Widens that range to hold one more image. */
void kith_images_include(kith_images *images, const double *values);

#endif
