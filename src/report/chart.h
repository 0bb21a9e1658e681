/* Charts as inline SVG. Marks are placed in per cent of the plot, so a chart takes any width while
 * its text keeps its size. */
#ifndef KITH_CLI_REPORT_CHART_H
#define KITH_CLI_REPORT_CHART_H

#include "page.h"

#include <math.h>

/* The style sheet has as many colours, c0 to c7. */
enum { N_COLOURS = 8 };

typedef struct {
    const char *title; /* users' text; NULL for an axis with no marks */
    double low, high;  /* of the values; chart_begin adds a margin */
    bool is_log;       /* if the range is wide; its values are above 0 */
    bool is_whole;     /* its marks are integers */
    bool is_share;     /* its marks are in per cent */
} axis;

/* An axis that holds no value yet. */
#define AXIS(name) .title = (name), .low = INFINITY, .high = -INFINITY

/* Widens the axis to hold `value`, if that is finite. */
void axis_include(axis *self, double value);

typedef struct {
    output *out;
    axis x, y;
    bool is_square;
} chart;

typedef struct {
    double x, y;
} point;

/* Draws the axes. `description` is for those who cannot see the chart. */
void chart_begin(chart *self, const char *description);
void chart_end(const chart *self);

/* `classes` are those of the style sheet. Points that are not finite are skipped. */
void chart_line(const chart *self, const char *classes, const point *points, size_t n_points);

/* A dot stays open for the words that show on pointing at it, until chart_dot_end. */
void chart_dot_begin(const chart *self, const char *classes, point at);
void chart_dot_end(const chart *self);

/* Short text of our own, centred on a point. */
void chart_label(const chart *self, const char *classes, point at, const char *text);

/* Any number of points at a bounded size: one dot for each spot, darker where more fall on it. */
void chart_cloud(const chart *self, const double *xs, const double *ys, size_t n_points);

/* An entry of a <p class="legend">. `name` is users' text. */
void chart_legend_entry(output *out, const char *classes, const char *name);

/* "c0" to "c7", and a grey for any later index. */
const char *chart_colour(size_t index);

#endif
