#include "output/results/results.h"

#include "base/memory.h"

enum { MAX_WIDTH = 28, MAX_HEIGHT = 28 };

typedef struct {
    size_t first, end;
} pixel_range;

/* The pixels under one of `n_parts` characters: at least one. */
static pixel_range pixels_under(size_t part, size_t n_parts, size_t n_pixels)
{
    size_t first = part * n_pixels / n_parts, end = (part + 1) * n_pixels / n_parts;
    return (pixel_range){first, end > first ? end : first + 1};
}

static char shade(const kith_images *shape, const double *values, pixel_range across,
                  pixel_range down)
{
    static const char ramp[] = ".:+*#@";
    double sum = 0;
    for (size_t y = down.first; y < down.end; y++) {
        const double *line = values + y * shape->width * shape->n_channels;
        for (size_t i = across.first * shape->n_channels; i < across.end * shape->n_channels; i++)
            sum += line[i];
    }
    size_t count = (down.end - down.first) * (across.end - across.first) * shape->n_channels;
    double level = (sum / (double)count - shape->black) / (shape->white - shape->black);
    size_t n_shades = sizeof ramp - 1;
    return ramp[level >= 1 ? n_shades - 1 : level > 0 ? (size_t)(level * (double)n_shades) : 0];
}

void sketch_write(const kith_images *shape, const kith_explanation *why, size_t n_neighbours,
                  output *out)
{
    size_t n_pictures = 1 + n_neighbours;
    grid table = {.n_columns = n_pictures, .alignment = "<", .n_repeated = 1};
    grid_add(&table, "query");
    for (size_t i = 1; i < n_pictures; i++)
        grid_add(&table, kith_phrase_of("#%zu: %s", i, why->neighbours[i - 1].name.label).text);

    /* A character is about twice as tall as it is wide. */
    size_t width = kith_min(2 * shape->width, MAX_WIDTH);
    size_t height =
        kith_min((width * shape->height + 2 * shape->width - 1) / (2 * shape->width), MAX_HEIGHT);
    for (size_t y = 0; y < height; y++)
        for (size_t i = 0; i < n_pictures; i++) {
            const double *values = i == 0 ? why->query.values : why->neighbours[i - 1].name.values;
            char line[MAX_WIDTH + 1] = "";
            for (size_t x = 0; x < width; x++)
                line[x] = shade(shape, values, pixels_under(x, width, shape->width),
                                pixels_under(y, height, shape->height));
            grid_add(&table, line);
        }
    grid_write(&table, out);
}
