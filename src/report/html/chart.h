/* Charts as inline SVG. Marks are placed in per cent of the plot, so a chart takes any width while
 * its text keeps its size. */
#ifndef KITH_REPORT_HTML_CHART_H
#define KITH_REPORT_HTML_CHART_H

#include "report/html/page.h"

#include <math.h>

/* The style sheet has as many colours, c0 to c7. */
enum { KITH_N_COLOURS = 8 };

typedef struct {
    const char *title; /* users' text; NULL for an axis with no marks */
    double low, high;  /* of the values; kith_chart_begin adds a margin */
    bool is_log;       /* x alone, if the range is wide; its values are above 0 */
    bool is_whole;     /* its marks are integers */
    bool is_share;     /* its marks are in per cent */
} kith_axis;

/* An axis that holds no value yet. */
#define KITH_AXIS(name) .title = (name), .low = INFINITY, .high = -INFINITY

/* Widens the axis to hold `value`, if that is finite. */
void kith_axis_include(kith_axis *self, double value);

typedef struct {
    kith_page *page;
    kith_axis x, y;
    bool is_square;
} kith_chart;

typedef struct {
    double x, y;
} kith_xy;

/* Draws the axes. `description` is for those who cannot see the chart. */
void kith_chart_begin(kith_chart *self, const char *description);
void kith_chart_end(const kith_chart *self);

/* `classes` are those of the style sheet. Points that are not finite are skipped. */
void kith_chart_line(const kith_chart *self, const char *classes, const kith_xy *points,
                     size_t n_points);

/* `format` is as for kith_page_write, and gives the words that show on pointing at the dot. */
void kith_chart_dot(const kith_chart *self, const char *classes, kith_xy at, const char *format,
                    ...);

/* Short text of our own, centred on a point. */
void kith_chart_label(const kith_chart *self, const char *classes, kith_xy at, const char *text);

/* Any number of points at a bounded size: one dot for each spot, darker where more fall on it. */
void kith_chart_cloud(const kith_chart *self, const double *xs, const double *ys, size_t n_points);

/* An entry of a <p class="legend">. `name` is users' text. */
void kith_chart_legend_entry(kith_page *page, const char *classes, const char *name);

/* "c0" to "c7", and a grey for any later index. */
const char *kith_chart_colour(size_t index);

#endif
