#include "report/images.h"

#include "model/model.h"

#include <math.h>

enum { N_SAMPLED = 100 };

kith_images kith_images_of(const kith_model *model, size_t width, size_t height)
{
    kith_model_info about = kith_model_describe(model);
    if (!width) {
        width = kith_table_describe(about.like)->image_width;
        height = kith_table_describe(about.like)->image_height;
    }
    size_t n_pixels = width * height;
    if (about.shrinkage.is_projected ||
        (n_pixels != about.n_features && 3 * n_pixels != about.n_features))
        return (kith_images){0};
    return (kith_images){width, height, about.n_features / n_pixels, INFINITY, -INFINITY};
}

void kith_images_find_range(kith_images *images, const kith_model *model, kith_arena *memory)
{
    if (!images->width)
        return;
    kith_model_info about = kith_model_describe(model);
    double *values = kith_arena_take(memory, about.n_features, sizeof *values);
    for (size_t row = 0; values && row < about.n_rows; row += about.n_rows / N_SAMPLED + 1) {
        kith_model_row_values(model, &model->rows, row, values);
        kith_images_include(images, values);
    }
}

void kith_images_include(kith_images *images, const double *values)
{
    for (size_t i = 0; i < images->width * images->height * images->n_channels; i++) {
        images->black = fmin(images->black, values[i]);
        images->white = fmax(images->white, values[i]);
    }
}
