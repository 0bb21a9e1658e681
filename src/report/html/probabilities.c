/* How good an evaluation's probabilities are. */
#include "report/html/chart.h"
#include "report/html/pages.h"

static const kith_xy diagonal[] = {{0, 0}, {1, 1}};

static kith_chart chart_of_shares(kith_page *page, const char *x_title, const char *y_title,
                                  double high)
{
    return (kith_chart){
        page, {x_title, 0, high, .is_share = true}, {y_title, 0, high, .is_share = true}, true};
}

static void draw_curve(const kith_chart *chart, const char *colour, const kith_curve *curve)
{
    kith_xy *points = kith_arena_take(&chart->page->memory, curve->n_points, sizeof *points);
    if (!points)
        return;
    for (size_t i = 0; i < curve->n_points; i++)
        points[i] = (kith_xy){curve->x[i], curve->y[i]};
    kith_chart_line(chart, colour, points, curve->n_points);
}

static void draw_rankings(kith_page *page, const kith_probability_score *score)
{
    kith_chart roc = chart_of_shares(page, "false positive rate", "true positive rate", 1);
    kith_chart_begin(&roc, "ROC curve");
    kith_chart_line(&roc, "ink dashed", diagonal, 2);
    for (size_t i = 0; i < score->n_curves; i++)
        draw_curve(&roc, kith_chart_colour(i), &score->curves[i].roc);
    kith_chart_end(&roc);

    kith_chart precision = chart_of_shares(page, "recall", "precision", 1);
    kith_chart_begin(&precision, "Precision-recall curve");
    for (size_t i = 0; i < score->n_curves; i++)
        draw_curve(&precision, kith_chart_colour(i), &score->curves[i].precision_recall);
    kith_chart_end(&precision);
}

static void draw_calibration(kith_page *page, const kith_probability_score *score)
{
    const kith_curve *curve = &score->calibration;
    double high = 0.01;
    for (size_t i = 0; i < curve->n_points; i++)
        high = fmax(high, fmax(curve->x[i], curve->y[i]));
    bool has_positive = score->positive_class != KITH_NO_CLASS;
    kith_chart chart =
        chart_of_shares(page, has_positive ? "probability" : "probability of the likeliest class",
                        "how often it was true", high);
    const char *colour = has_positive ? kith_chart_colour(0) : "ink";
    kith_chart_begin(&chart, "Calibration plot");
    kith_chart_line(&chart, "ink dashed", (kith_xy[]){{0, 0}, {high, high}}, 2);
    draw_curve(&chart, colour, curve);
    for (size_t i = 0; i < curve->n_points; i++)
        kith_chart_dot(&chart, colour, (kith_xy){curve->x[i], curve->y[i]},
                       "said %p, and was true for %p", curve->x[i], curve->y[i]);
    kith_chart_end(&chart);
}

static void write_tiles(kith_page *page, const kith_evaluation *result)
{
    const kith_probability_score *score = &result->probabilities;
    bool has_positive = score->positive_class != KITH_NO_CLASS;
    const char *subject = has_positive ? result->class_names[score->positive_class] : "the classes";
    const char *format = has_positive ? "%f\nof %b" : "%f\nmean of %s";
    kith_page_markup(page, "<dl class=\"tiles\">\n");
    kith_page_tile(page, "Log loss", "%f\n0 is perfect", score->log_loss);
    if (!isnan(score->roc_auc)) {
        kith_page_tile(page, "ROC AUC", format, score->roc_auc, subject);
        kith_page_tile(page, "Average precision", format, score->average_precision, subject);
    }
    kith_page_markup(page, "</dl>\n");
}

void kith_probabilities_write(kith_page *page, const kith_evaluation *result)
{
    const kith_probability_score *score = &result->probabilities;
    if (isnan(score->log_loss))
        return;
    kith_page_section(page, "The probabilities");
    write_tiles(page, result);
    bool are_some =
        score->positive_class == KITH_NO_CLASS && score->n_curves < result->n_training_classes;
    if (score->n_curves > 0)
        kith_page_write(
            page,
            "<p>The <b>ROC</b> and <b>precision-recall</b> curves show what each threshold "
            "would find, and at what cost%S.</p>\n",
            are_some ? ", for the classes with the lowest average precision" : "");
    kith_page_markup(
        page, "<p>In the <b>calibration</b> plot, probabilities that mean what they say lie on "
              "the dashed line.</p>\n<p class=\"legend\">");
    for (size_t i = 0; i < score->n_curves; i++)
        kith_chart_legend_entry(page, kith_chart_colour(i),
                                result->class_names[score->curves[i].class_number]);
    kith_page_markup(page, "</p>\n<div class=\"panels\">\n");
    if (score->n_curves > 0)
        draw_rankings(page, score);
    draw_calibration(page, score);
    kith_page_markup(page, "</div>\n");
}
