#include "report/html/chart.h"

#include <float.h>

enum {
    MAX_STEPS = 5,    /* between an axis's marks: more collide on a phone */
    CLOUD_SIDE = 150, /* spots along each axis */
    N_SHADES = 5,
};

static const double margin = 0.04;

void kith_axis_include(kith_axis *self, double value)
{
    if (isfinite(value) && value < self->low)
        self->low = value;
    if (isfinite(value) && value > self->high)
        self->high = value;
}

/* Gives a range to an axis that has one value, or none. */
static void ensure_range(kith_axis *self)
{
    if (self->low > self->high)
        self->low = self->high = 1;
    double size = fmax(fabs(self->low), fabs(self->high));
    if (self->high - self->low > fmax(size * 1e-9, 1e-300))
        return;
    double room = self->is_whole ? 1 : size > 1e-290 ? size / 100 : 1;
    self->is_log = false;
    self->low = fmax(self->low - room, -DBL_MAX);
    self->high = fmin(self->high + room, DBL_MAX);
}

/* From 0 to 1 along the plot. Halving keeps the widest ranges finite. */
static double position(const kith_axis *self, double value)
{
    double share = self->is_log ? log(value / self->low) / log(self->high / self->low)
                                : (value / 2 - self->low / 2) / (self->high / 2 - self->low / 2);
    return margin + (1 - 2 * margin) * share;
}

static double across(const kith_chart *self, double x)
{
    return 100 * position(&self->x, x);
}

static double down(const kith_chart *self, double y)
{
    return 100 * (1 - position(&self->y, y));
}

static void write_mark(const kith_chart *self, const kith_axis *along, double value, int n_digits)
{
    double share = position(along, value);
    if (!(share >= 0 && share <= 1))
        return;
    const double at = along == &self->x ? across(self, value) : down(self, value);
    kith_page_printf(self->page,
                     along == &self->x ? "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
                                         "<text class=\"x\" x=\"%.2f%%\" y=\"100%%\" dy=\"17\">"
                                       : "<line y1=\"%.2f%%\" y2=\"%.2f%%\" x2=\"100%%\"/>"
                                         "<text class=\"y\" y=\"%.2f%%\" x=\"-7\" dy=\"4\">",
                     at, at, at);
    double shown = along->is_share ? 100 * value : value;
    const char *unit = along->is_share ? "%" : "";
    if (n_digits <= 3 && fabs(shown) >= 1e4 && fabs(shown) < 1e9) {
        unit = fabs(shown) < 1e6 ? "k" : "M";
        shown /= fabs(shown) < 1e6 ? 1e3 : 1e6;
    }
    kith_page_printf(self->page, "%.*g%s</text>\n", n_digits + 3, shown, unit);
}

/* At 1, 2, 5, 10, 20 and so on, or over a wide range at powers of ten alone. */
static void write_log_marks(const kith_chart *self, const kith_axis *along)
{
    static const double multiples[] = {1, 2, 5};
    size_t n_multiples = along->high / along->low > 200 ? 1 : 3;
    for (int power = (int)floor(log10(along->low)); pow(10, power) <= along->high; power++)
        for (size_t i = 0; i < n_multiples; i++)
            write_mark(self, along, multiples[i] * pow(10, power), 1);
}

static void write_marks(const kith_chart *self, const kith_axis *along)
{
    double least = along->high / MAX_STEPS - along->low / MAX_STEPS;
    double unit = pow(10, floor(log10(least))), ratio = least / unit;
    double step = unit * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    if (along->is_whole)
        step = fmax(step, 1);
    double size = fmax(fabs(along->low), fabs(along->high));
    int n_digits = (int)fmax(1, ceil(log10(size / step)));
    for (int i = 0; i <= MAX_STEPS + 2; i++) /* adding 0 turns -0 into 0 */
        write_mark(self, along, (floor(along->low / step) + i) * step + 0.0, n_digits);
}

void kith_chart_begin(kith_chart *self, const char *description)
{
    ensure_range(&self->x);
    ensure_range(&self->y);
    self->x.is_log &= self->x.high > 8 * self->x.low;
    kith_page_write(self->page, "<figure class=\"chart%S%S\">", self->is_square ? " square" : "",
                    self->y.title ? "" : " bare");
    if (self->y.title)
        kith_page_write(self->page, "<p class=\"y-title\">%s</p>", self->y.title);
    kith_page_write(self->page, "<svg role=\"img\" aria-label=\"%s\"><g class=\"axes\">\n",
                    description);
    if (self->x.title)
        (self->x.is_log ? write_log_marks : write_marks)(self, &self->x);
    if (self->y.title)
        write_marks(self, &self->y);
    kith_page_markup(self->page, "</g>\n");
}

void kith_chart_end(const kith_chart *self)
{
    kith_page_markup(self->page, "</svg>");
    if (self->x.title)
        kith_page_write(self->page, "<p class=\"x-title\">%s</p>", self->x.title);
    kith_page_markup(self->page, "</figure>\n");
}

/* A path cannot be placed in per cent, so it goes in a box that is stretched over the plot. */
static void begin_path(const kith_chart *self, const char *classes, int side)
{
    kith_page_printf(
        self->page,
        "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\"><path class=\"%s\" d=\"", side,
        side, classes);
}

static void end_path(const kith_chart *self)
{
    kith_page_markup(self->page, "\"/></svg>\n");
}

void kith_chart_line(const kith_chart *self, const char *classes, const kith_xy *points,
                     size_t n_points)
{
    begin_path(self, classes, 100);
    char step = 'M';
    for (size_t i = 0; i < n_points; i++) {
        if (!isfinite(points[i].x) || !isfinite(points[i].y))
            continue;
        kith_page_printf(self->page, "%c%.2f %.2f%s", step, across(self, points[i].x),
                         down(self, points[i].y),
                         step == 'M' ? "h0" : ""); /* so that a single point shows */
        step = 'L';
    }
    end_path(self);
}

static void write_position(const kith_chart *self, const char *prefix, kith_xy at)
{
    /* A point with no place goes where nobody sees it. */
    if (isfinite(at.x) && isfinite(at.y))
        kith_page_printf(self->page, " %sx=\"%.2f%%\" %sy=\"%.2f%%\">", prefix, across(self, at.x),
                         prefix, down(self, at.y));
    else
        kith_page_markup(self->page, " display=\"none\">");
}

void kith_chart_dot(const kith_chart *self, const char *classes, kith_xy at, const char *format,
                    ...)
{
    kith_page_printf(self->page, "<circle class=\"%s\" r=\"3\"", classes);
    write_position(self, "c", at);
    kith_page_markup(self->page, "<title>");
    va_list arguments;
    va_start(arguments, format);
    kith_page_write_until(self->page, format, '\0', &arguments);
    va_end(arguments);
    kith_page_markup(self->page, "</title></circle>\n");
}

void kith_chart_label(const kith_chart *self, const char *classes, kith_xy at, const char *text)
{
    kith_page_printf(self->page, "<text class=\"%s\"", classes);
    write_position(self, "", at);
    kith_page_write(self->page, "%s</text>\n", text);
}

void kith_chart_cloud(const kith_chart *self, const double *xs, const double *ys, size_t n_points)
{
    size_t(*counts)[CLOUD_SIDE] =
        kith_arena_zeroed(&self->page->memory, CLOUD_SIDE, sizeof *counts);
    if (!counts)
        return;
    size_t most = 1;
    for (size_t i = 0; i < n_points; i++) {
        double x = position(&self->x, xs[i]), y = 1 - position(&self->y, ys[i]);
        if (!(x >= 0 && x < 1 && y >= 0 && y < 1))
            continue;
        size_t count = ++counts[(size_t)(y * CLOUD_SIDE)][(size_t)(x * CLOUD_SIDE)];
        most = kith_max(most, count);
    }
    double per_shade = log((double)most + N_SHADES) / N_SHADES;
    for (int shade = 0; shade < N_SHADES; shade++) {
        begin_path(self, kith_phrase_of("cloud s%d", shade).text, 2 * CLOUD_SIDE);
        for (size_t y = 0; y < CLOUD_SIDE; y++)
            for (size_t x = 0; x < CLOUD_SIDE; x++)
                if (counts[y][x] && (int)(log((double)counts[y][x]) / per_shade) == shade)
                    kith_page_printf(self->page, "M%zu %zuh0", 2 * x + 1, 2 * y + 1);
        end_path(self);
    }
}

void kith_chart_legend_entry(kith_page *page, const char *classes, const char *name)
{
    kith_page_write(page, "<span><i class=\"%S\"></i>%b</span> ", classes, name);
}

const char *kith_chart_colour(size_t index)
{
    static const char *const colours[KITH_N_COLOURS] = {"c0", "c1", "c2", "c3",
                                                        "c4", "c5", "c6", "c7"};
    return index < KITH_N_COLOURS ? colours[index] : "grey";
}
