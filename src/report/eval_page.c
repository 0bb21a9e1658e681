/* The page of `kith eval`: the scores, where they come from, and the worst mistakes. */
#include "chart.h"
#include "confusion.h"
#include "file.h"
#include "neighbours.h"
#include "summary.h"

#include <stdlib.h>

enum {
    N_MISTAKES = 8,
    N_TABLED_MISTAKES = 5, /* a table is taller than a strip of pictures */
    N_NEIGHBOURS = 5,
    N_COLUMNS = 6,
    MAX_CLASSES_LISTED = 40,
    N_WORST_CLASSES = 20,
};

kith_review_options report_review_options(void)
{
    return (kith_review_options){
        .n_mistakes = N_MISTAKES,
        .explain = {.max_neighbours = N_NEIGHBOURS, .max_columns = N_COLUMNS}};
}

static void write_model(output *out, const scores *result)
{
    const kith_evaluation *evaluation = &result->evaluation;
    kith_model_options shown = scores_settings(result);
    page_write(out, "<p><b>%S.</b> ", summary_of_settings(&shown).text);
    if (result->split && result->split->n_folds)
        page_write(out, "Scored on %n rows in %n folds", evaluation->n_test,
                   result->split->n_folds);
    else
        page_write(out, "Learned from %n rows, and scored on %n %S", evaluation->n_train,
                   evaluation->n_test, result->split ? "that were held out" : "test rows");
    page_write(out, "%S.</p>\n",
               result->was_chosen && evaluation->by_fold
                   ? ", each with settings that were chosen without it"
                   : "");
}

static void write_tiles(output *out, const scores *result)
{
    const kith_classification_score *score = &result->evaluation.classification;
    const kith_regression_score *fit = &result->evaluation.regression;
    const kith_coverage *coverage = &result->review.coverage;
    bool has_classes = result->scored.task == KITH_CLASSIFY;
    page_tiles_begin(out);
    if (has_classes) {
        page_tile(out, "Accuracy", "%p\n%n of %n", score->accuracy, score->n_correct,
                  result->evaluation.n_test);
        page_tile(out, "Balanced accuracy", "%p\nmean recall", score->balanced_accuracy);
        page_tile(out, "Macro F1", "%f\nmean of the classes", score->macro_f1);
        page_tile(out, "Baseline", "%p\nalways <bdi>%s</bdi>", score->majority_accuracy,
                  result->scored.class_names[score->majority_class]);
    } else {
        page_tile(out, "R²", "%f\n1 is perfect", fit->r2);
        page_tile(out, "RMSE", "%g\nroot mean squared error", fit->rmse);
        page_tile(out, "MAE", "%g\nmean absolute error", fit->mae);
    }
    if (coverage->n_scored > 0) {
        page_tile(out, "Coverage", "%p\n%g%% was asked for", coverage->coverage,
                  100 * coverage->level);
        page_tile(out, has_classes ? "Mean set size" : "Mean width", "%g\n%S", coverage->mean_width,
                  has_classes ? "in classes" : "of the intervals");
    }
    page_tiles_end(out);
}

static void write_warnings(output *out, const scores *result)
{
    weaknesses found =
        result->scored.task == KITH_CLASSIFY ? scores_weaknesses(result) : (weaknesses){0};
    if (found.is_no_better)
        output_string(out, "<p class=\"warning\">In plain accuracy, the model does no better than "
                           "always answering the commonest class.</p>\n");
    if (found.n_ignored > 0)
        page_write(out, "<p class=\"warning\">The model never predicts %n class%S <b>%s</b>.</p>\n",
                   found.n_ignored, found.n_ignored == 1 ? ":" : "es, such as",
                   found.first_ignored);
    if (result->evaluation.n_outside > 0)
        page_write(out, "<p class=\"warning\">%n of %n rows had no row inside the radius.</p>\n",
                   result->evaluation.n_outside, result->evaluation.n_test);
    page_warn_of_duplicates(out, result->n_duplicates);
}

static void write_classes(output *out, const scores *result)
{
    ranking classes = scores_classes(result);
    size_t n_all = classes.n_items;
    if (n_all > MAX_CLASSES_LISTED)
        ranking_keep_worst(&classes, N_WORST_CLASSES);
    page_section(out, classes.n_items < n_all ? "The classes with the lowest F1" : "Each class");
    output_string(out, "<p><b>Precision</b> is how often that answer was right, <b>recall</b> how "
                       "many of its rows were found, and <b>F1</b> a blend of both.</p>\n"
                       "<div class=\"many-bars\">");
    page_table_begin(out, "class|#precision|#recall|#F1|#rows");
    for (size_t i = 0; i < classes.n_items; i++) {
        const kith_class_score *score = &result->evaluation.per_class[classes.items[i].index];
        page_write(out, "<tr><td><bdi>%s</bdi></td>",
                   result->scored.class_names[classes.items[i].index]);
        page_bar_cell(out, "%f", score->precision);
        page_bar_cell(out, "%f", score->recall);
        page_bar_cell(out, "%f", score->f1);
        page_write(out, "<td class=\"n\">%n</td></tr>\n", score->n_true);
    }
    page_table_end(out);
    output_string(out, "</div>");
    page_note_cut(out, classes.n_items, n_all, "classes");
    free(classes.items);
}

static void draw_cloud(chart *plot, const char *description, const double *xs, const double *ys,
                       size_t n, const point perfect[2])
{
    chart_begin(plot, description);
    chart_cloud(plot, xs, ys, n);
    chart_line(plot, "ink dashed", perfect, 2);
    chart_end(plot);
}

static void draw_predictions(output *out, const kith_review *review)
{
    size_t n = review->n_rows;
    const double *truth = review->true_values, *predicted = review->predicted_values;
    double *errors = or_exit(calloc(n, sizeof *errors));
    chart both = {out, {AXIS("true value")}, .is_square = true};
    chart misses = {out, {AXIS("predicted value")}, {AXIS("true minus predicted")}, true};
    axis_include(&misses.y, 0);
    for (size_t i = 0; i < n; i++) {
        errors[i] = truth[i] - predicted[i];
        axis_include(&both.x, truth[i]);
        axis_include(&both.x, predicted[i]);
        axis_include(&misses.x, predicted[i]);
        axis_include(&misses.y, errors[i]);
    }
    both.y = both.x;
    both.y.title = "predicted value";

    page_section(out, "Predicted against true");
    output_string(out, "<p>A perfect model would put every row on the dashed line. A stronger "
                       "colour means more rows.</p>\n<div class=\"panels\">\n");
    draw_cloud(&both, "Predicted against true values", truth, predicted, n,
               (point[]){{both.x.low, both.x.low}, {both.x.high, both.x.high}});
    draw_cloud(&misses, "Errors against predicted values", predicted, errors, n,
               (point[]){{misses.x.low, 0}, {misses.x.high, 0}});
    output_string(out, "</div>\n");
    free(errors);
}

static void write_mistake(output *out, const neighbour_view *view, const kith_explanation *mistake)
{
    page_write(out, "<div class=\"case\"><h3>Row <bdi>%s</bdi> is <b><bdi>%s</bdi></b>, but ",
               mistake->query.id, mistake->query.label);
    if (mistake->predicted_name)
        page_write(out, "was taken for <b class=\"bad\"><bdi>%s</bdi></b>",
                   mistake->predicted_name);
    else if (!isnan(mistake->predicted_value))
        page_write(out, "was predicted as <b class=\"bad\">%g</b>", mistake->predicted_value);
    else
        output_string(out, "has no row inside the radius");
    if (mistake->n_voters > 0)
        page_write(out, " by %n neighbour%S", mistake->n_voters, plural(mistake->n_voters));
    page_write(out, "%S</h3>\n", mistake->is_tied ? ", in a tie" : "");
    neighbours_write(out, view, mistake);
    output_string(out, "</div>\n");
}

static void write_mistakes(output *out, const session *work, const scores *result)
{
    const kith_review *review = &result->review;
    if (review->n_mistakes == 0)
        return;
    neighbour_view view = {work, pictures_of(work), N_NEIGHBOURS, N_COLUMNS, true};
    page_section(out, "The worst mistakes");
    page_write(out, "<p>The rows %S, each with its nearest neighbours.%S</p>\n<div%S>\n",
               result->scored.task == KITH_CLASSIFY ? "where the wrong answer won most clearly"
                                                    : "with the largest errors",
               view.pictures.width ? ""
                                   : " The columns are those that set them apart most, and a "
                                     "coloured value makes up a quarter of its distance or more.",
               view.pictures.width ? " class=\"panels cases\"" : "");
    size_t n_shown =
        at_most(review->n_mistakes, view.pictures.width ? N_MISTAKES : N_TABLED_MISTAKES);
    for (size_t i = 0; i < n_shown; i++)
        write_mistake(out, &view, &review->mistakes[i]);
    output_string(out, "</div>\n");
}

static void write_body(output *out, const session *work, const void *subject)
{
    const scores *result = subject;
    write_model(out, result);
    write_tiles(out, result);
    write_warnings(out, result);
    if (result->scored.task == KITH_CLASSIFY)
        confusion_write(out, result);
    else if (result->evaluation.regression.n_scored > 0)
        draw_predictions(out, &result->review);
    write_mistakes(out, work, result);
    if (result->scored.task == KITH_CLASSIFY)
        write_classes(out, result);
}

exit_code report_eval(const session *work, const scores *result)
{
    static const report_kind kind = {"eval", "How good is the model?", write_body};
    return report_write(&kind, work, result);
}
