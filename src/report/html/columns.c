/* What the columns do: to one prediction, and in a learned space as a whole. */
#include <math.h>

#include "report/html/chart.h"
#include "report/html/pages.h"

enum { MAX_CONTRIBUTIONS = 12, MAX_IMPORTANCES = 20, MAX_LEVELS = 8, MIN_KNOTS_TO_CUT = 6 };

/* A cell with a bar to the left or the right of its middle, which is full at `most`. */
static void write_signed_bar(kith_page *page, double value, double most, const char *figure)
{
    const double share = fabs(value) / most, width = share > 0 ? 50 * fmin(share, 1) : 0;
    kith_page_printf(page,
                     "<td class=\"n\"><span class=\"bar\"><i class=\"%s\" style=\"width:%.1f%%;"
                     "margin-left:%.1f%%\"></i></span><span class=\"figure\">%s</span></td>",
                     kith_chart_colour(value < 0), width, value < 0 ? 50 - width : 50, figure);
}

static void write_total(kith_page *page, const char *name, const kith_explanation *why,
                        double total)
{
    kith_page_row(page, "marked");
    if (why->predicted_name)
        kith_page_printf(page, "<td>%s</td><td></td><td class=\"n\">%.1f%%</td>", name,
                         100 * total);
    else
        kith_page_write(page, "<td>%S</td><td></td><td class=\"n\">%g</td>", name, total);
}

void kith_contributions_write(kith_page *page, const kith_explanation *why)
{
    if (why->n_contributions == 0)
        return;
    kith_page_section(page, "What moved the prediction");
    if (why->predicted_name)
        kith_page_write(page,
                        "<p>What each of this row’s values adds to the probability of <b>%b</b>, "
                        "in points. ",
                        why->predicted_name);
    else
        kith_page_markup(page, "<p>What each of this row’s values adds to the prediction. ");
    kith_page_write(page,
                    "These are estimates, from putting its values into %n known rows, one at a "
                    "time.</p>\n<div class=\"long-bars signed\">",
                    why->n_background);

    const size_t n_shown = kith_min(why->n_contributions, MAX_CONTRIBUTIONS);
    const size_t n_others = why->n_features - n_shown;
    const double others = kith_other_contributions(why, n_shown);
    const double most = fmax(fabs(why->contributions[0].amount), fabs(others));
    kith_page_table_begin(page, "column|value|#adds");
    write_total(page, "A typical row", why, why->baseline);
    for (const kith_contribution *one = why->contributions; one < why->contributions + n_shown;
         one++) {
        kith_page_row(page, NULL);
        kith_page_cells(page, "%b|%b", one->name, *one->query.text ? one->query.text : "–");
        write_signed_bar(page, one->amount, most,
                         kith_contribution_in_words(why, one->amount).text);
    }
    if (n_others > 0) {
        kith_page_row(page, NULL);
        kith_page_cells(page, "%n other%S|", n_others, kith_plural(n_others));
        write_signed_bar(page, others, most, kith_contribution_in_words(why, others).text);
    }
    write_total(page, "This row", why,
                why->predicted_name ? why->probability : why->predicted_value);
    kith_page_table_end(page);
    kith_page_markup(page, "</div>");
}

static double year_of(double seconds)
{
    return 1970 + seconds / (365.2425 * 24 * 60 * 60);
}

/* Whether the knots from `inner` to `other` would get under a tenth of an axis out to `end`. */
static bool is_far_out(const kith_effect *end, const kith_effect *inner, const kith_effect *other)
{
    return fabs(end->value - inner->value) > 9 * fabs(inner->value - other->value);
}

/* Dates go by year if they span several. Otherwise the axis has no marks, and names its ends. */
static void draw_curve(kith_page *page, const kith_column_importance *column, kith_axis y)
{
    const kith_effect *const lowest = column->effects, *highest = lowest + column->n_effects - 1;
    const bool has_many = column->n_effects >= MIN_KNOTS_TO_CUT;
    const kith_effect *first = lowest + (has_many && is_far_out(lowest, lowest + 1, highest - 1));
    const kith_effect *last = highest - (has_many && is_far_out(highest, highest - 1, lowest + 1));
    const size_t n_points = (size_t)(last - first) + 1;
    kith_xy *points = kith_arena_take(&page->memory, n_points, sizeof *points);
    if (!points)
        return;
    kith_chart chart = {page, {KITH_AXIS(column->name), .is_whole = column->is_date}, .y = y};
    if (column->is_date && year_of(last->value) - year_of(first->value) < 3)
        chart.x.title = NULL;
    for (size_t i = 0; i < n_points; i++) {
        points[i] = (kith_xy){column->is_date ? year_of(first[i].value) : first[i].value,
                              kith_curve_height(&first[i])};
        kith_axis_include(&chart.x, points[i].x);
    }
    kith_chart_begin(&chart, "The learned curve of a column");
    kith_chart_line(&chart, "c0", points, n_points);
    for (size_t i = 0; i < n_points; i++)
        kith_chart_dot(&chart, "c0", points[i], "%s: %S", first[i].text,
                       kith_signed(points[i].y).text);
    kith_chart_end(&chart);
    if (column->is_date)
        kith_page_write(page, "<p class=\"note\">From %s to %s.</p>", first->text, last->text);
    for (const kith_effect *knot = lowest; knot <= highest; knot++)
        if (knot < first || knot > last)
            kith_page_write(page, "<p class=\"note\">Off the chart: %S at %s.</p>",
                            kith_signed(kith_curve_height(knot)).text, knot->text);
}

/* Of many levels, those at both ends. */
static void write_levels(kith_page *page, const kith_column_importance *column, double most)
{
    const size_t n = column->n_effects;
    kith_page_markup(page, "<div class=\"signed\">");
    kith_page_table_begin(page, "value|#effect");
    for (size_t i = 0; i < n; i++) {
        const kith_effect *level = &column->effects[i];
        if (i >= MAX_LEVELS / 2 && i + MAX_LEVELS / 2 < n)
            continue;
        kith_page_row(page, NULL);
        kith_page_cells(page, "%b", *level->text ? level->text : "–");
        write_signed_bar(page, level->effect, most, kith_signed(level->effect).text);
    }
    kith_page_table_end(page);
    kith_page_markup(page, "</div>");
    kith_page_note_cut(page, kith_min(n, MAX_LEVELS), n, "common values");
}

static bool has_curve(const kith_column_importance *column)
{
    return column->n_effects > 0 && !isnan(kith_curve_height(column->effects));
}

/* All curves have one scale, so that a column that does little looks flat. */
static void draw_curves(kith_page *page, const kith_column_importance *columns, size_t n)
{
    kith_axis y = {KITH_AXIS(NULL)};
    for (const kith_column_importance *column = columns; column < columns + n; column++)
        for (size_t i = 0; i < column->n_effects; i++)
            kith_axis_include(&y, kith_curve_height(&column->effects[i]));
    kith_page_markup(page, "<div class=\"panels\">\n");
    for (const kith_column_importance *column = columns; column < columns + n; column++) {
        if (!has_curve(column))
            continue;
        kith_page_write(page, column->class_name ? "<div><h3>%b, for %b</h3>" : "<div><h3>%b</h3>",
                        column->name, column->class_name);
        y.title = isnan(column->effects->effect) ? "place in the learned space" : "effect";
        if (column->role == KITH_ROLE_CATEGORY)
            write_levels(page, column, fmax(-y.low, y.high));
        else
            draw_curve(page, column, y);
        if (!isnan(column->missing_effect))
            kith_page_write(page, "<p class=\"note\">A missing value adds %S.</p>",
                            kith_signed(column->missing_effect).text);
        kith_page_markup(page, "</div>\n");
    }
    kith_page_markup(page, "</div>\n");
}

void kith_importances_write(kith_page *page, const kith_importances *importances)
{
    if (!importances || importances->n_columns == 0)
        return;
    const kith_column_importance *columns = importances->columns;
    const size_t n_shown = kith_min(importances->n_columns, MAX_IMPORTANCES);
    kith_page_section(page, "What the model has learned");
    kith_page_markup(page, "<p>A column’s <b>importance</b> is its share of what makes the model "
                           "expect different answers for two rows.</p>\n<div class=\"long-bars\">");
    kith_page_table_begin(page, "column|#importance");
    for (size_t i = 0; i < n_shown; i++) {
        kith_page_row(page, NULL);
        kith_page_cells(page, "%b", columns[i].name);
        kith_page_bar_cell(page, "%p", columns[i].importance, columns[0].importance);
    }
    kith_page_table_end(page);
    kith_page_markup(page, "</div>");
    kith_page_note_cut(page, n_shown, importances->n_columns, "columns");

    kith_page_section(page, "The learned curves");
    kith_page_write(page,
                    "<p>The <b>effect</b> of a value is what it adds to %S, against the column’s "
                    "mean. That is a "
                    "pattern in the table, and need not be a cause.</p>\n",
                    importances->task == KITH_REGRESS ? "a first estimate of the target"
                                                      : "the log odds of the class that is named");
    draw_curves(page, columns, kith_min(importances->n_columns, KITH_PAGE_CURVES));
}
