#include "sketch.h"

#include "layout.h"

#include <stdlib.h>

enum { MAX_WIDTH = 28, MAX_HEIGHT = 28 };

typedef struct {
    size_t first, end;
} span;

/* The pixels under one of `n_parts` characters: at least one. */
static span span_of(size_t part, size_t n_parts, size_t n_pixels)
{
    size_t first = part * n_pixels / n_parts, end = (part + 1) * n_pixels / n_parts;
    return (span){first, end > first ? end : first + 1};
}

static char shade(const pictures *shape, const double *values, span across, span down)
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

void sketch_write(const session *work, const pictures *shape, const kith_explanation *about,
                  size_t n_neighbours, output *out)
{
    size_t n_pictures = 1 + n_neighbours,
           n_values = shape->width * shape->height * shape->n_channels;
    size_t n_query_values =
        kith_dataset_describe(work->queries).n_features; /* LIBSVM widths can differ */
    size_t stride = n_values > n_query_values ? n_values : n_query_values;
    double *values = or_exit(calloc(n_pictures, stride * sizeof *values));
    grid table = {.n_columns = n_pictures, .n_repeated = 1};
    kith_dataset_row_values(work->queries, about->query.row, values, NULL);
    grid_left(&table, "query");
    for (size_t i = 1; i < n_pictures; i++) {
        const kith_named_row *name = &about->neighbours[i - 1].name;
        kith_dataset_row_values(work->training, name->row, values + i * stride, NULL);
        grid_left(&table, phrase_of("#%zu: %s", i, name->label).text);
    }

    /* A character is about twice as tall as it is wide. */
    size_t width = at_most(2 * shape->width, MAX_WIDTH);
    size_t height =
        at_most((width * shape->height + 2 * shape->width - 1) / (2 * shape->width), MAX_HEIGHT);
    for (size_t y = 0; y < height; y++)
        for (size_t i = 0; i < n_pictures; i++) {
            char line[MAX_WIDTH + 1] = "";
            for (size_t x = 0; x < width; x++)
                line[x] = shade(shape, values + i * stride, span_of(x, width, shape->width),
                                span_of(y, height, shape->height));
            grid_left(&table, line);
        }
    grid_write(&table, out);
    free(values);
}
