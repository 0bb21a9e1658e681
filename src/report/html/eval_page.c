/* The page of an evaluation: the scores, where they come from, and the worst mistakes. */
#include "report/html/chart.h"
#include "report/html/pages.h"
#include "report/ranking.h"
#include "report/scores.h"

enum {
    N_MISTAKES = 8,
    N_TABLED_MISTAKES = 5, /* a table is taller than a strip of pictures */
    N_NEIGHBOURS = 5,
    N_COLUMNS = 6,
    MAX_CLASSES_LISTED = 40,
    N_WORST_CLASSES = 20,
};

void kith_ask_for_mistakes(kith_evaluate_options *options, bool are_images)
{
    static const kith_explain_options as_table = {.max_neighbours = N_NEIGHBOURS,
                                                  .max_columns = N_COLUMNS};
    static const kith_explain_options as_pictures = {
        .max_neighbours = N_NEIGHBOURS, .max_columns = N_COLUMNS, .with_values = true};
    options->n_mistakes = are_images ? N_MISTAKES : N_TABLED_MISTAKES;
    options->explain = are_images ? &as_pictures : &as_table;
    options->max_curves = KITH_PAGE_CURVES;
}

static void write_model(kith_page *page, const kith_evaluation *result)
{
    kith_parameters shown = kith_evaluation_parameters(result);
    kith_page_write(page, "<p><b>%S.</b> ", kith_parameters_in_words(&shown).text);
    if (result->split.n_folds)
        kith_page_write(page, "Scored on %n rows in %n folds", result->n_test,
                        result->split.n_folds);
    else
        kith_page_write(page, "Learned from %n rows, and scored on %n %S", result->n_train,
                        result->n_test,
                        kith_is_split(&result->split) ? "that were held out" : "test rows");
    kith_page_write(page, "%S.</p>\n",
                    kith_evaluation_tuned_folds(result)
                        ? ", each with settings that were chosen without it"
                        : "");
}

static void write_tiles(kith_page *page, const kith_evaluation *result)
{
    const kith_classification_score *score = &result->classification;
    const kith_regression_score *fit = &result->regression;
    const kith_coverage *coverage = &result->coverage;
    bool has_classes = result->task == KITH_CLASSIFY;
    kith_page_markup(page, "<dl class=\"tiles\">\n");
    if (has_classes) {
        kith_page_tile(page, "Accuracy", "%p\n%n of %n", score->accuracy, score->n_correct,
                       result->n_test);
        kith_page_tile(page, "Balanced accuracy", "%p\nmean recall", score->balanced_accuracy);
        kith_page_tile(page, "Macro F1", "%f\nmean of the classes", score->macro_f1);
        kith_page_tile(page, "Baseline", "%p\nalways %b", score->majority_accuracy,
                       result->class_names[score->majority_class]);
    } else {
        kith_page_tile(page, "R²", "%f\n1 is perfect", fit->r2);
        kith_page_tile(page, "RMSE", "%g\nroot mean squared error", fit->rmse);
        kith_page_tile(page, "MAE", "%g\nmean absolute error", fit->mae);
    }
    kith_side_score sides[KITH_MAX_SIDE_SCORES];
    for (size_t i = 0, n = kith_list_side_scores(result, sides); i < n; i++)
        kith_page_tile(page, sides[i].heading, has_classes ? "%p\n%S %s" : "%f\n%S %s",
                       kith_score_of(sides[i].scores, sides[i].kind), sides[i].kind->name,
                       sides[i].remark.text);
    if (coverage->n_scored > 0) {
        kith_page_tile(page, "Coverage", "%p\n%g%% was asked for", coverage->coverage,
                       100 * coverage->level);
        kith_page_tile(page, has_classes ? "Mean set size" : "Mean width", "%g\n%S",
                       coverage->mean_width, has_classes ? "in classes" : "of the intervals");
    }
    kith_page_markup(page, "</dl>\n");
}

static void write_warnings(kith_page *page, const kith_evaluation *result)
{
    kith_page_caveats(page, &result->caveats);
    if (result->n_outside > 0)
        kith_page_write(page,
                        "<p class=\"warning\">%n of %n rows had no row inside the radius.</p>\n",
                        result->n_outside, result->n_test);
    if (result->n_rejected > 0)
        kith_page_write(page,
                        "<p class=\"warning\">%n of %n rows were rejected as too remote, and count "
                        "as %S.</p>\n",
                        result->n_rejected, result->n_test,
                        result->task == KITH_CLASSIFY ? "wrong" : "unscored");
}

static void write_classes(kith_page *page, const kith_evaluation *result)
{
    kith_ranking classes = kith_ranking_of_classes(result, &page->memory);
    size_t n_all = classes.n_items;
    if (n_all > MAX_CLASSES_LISTED)
        kith_ranking_keep_top(&classes, N_WORST_CLASSES);
    kith_page_section(page,
                      classes.n_items < n_all ? "The classes with the lowest F1" : "Each class");
    kith_page_markup(page,
                     "<p><b>Precision</b> is how often that answer was right, <b>recall</b> how "
                     "many of its rows were found, and <b>F1</b> a blend of both.</p>\n"
                     "<div class=\"many-bars\">");
    const bool has_sets = result->coverage.level > 0;
    kith_page_table_begin(page, has_sets ? "class|#precision|#recall|#F1|#rows|#coverage"
                                         : "class|#precision|#recall|#F1|#rows");
    for (size_t i = 0; i < classes.n_items; i++) {
        const kith_class_score *score = &result->per_class[classes.items[i].index];
        kith_page_row(page, NULL);
        kith_page_cells(page, "%b", result->class_names[classes.items[i].index]);
        kith_page_bar_cell(page, "%f", score->precision, 1);
        kith_page_bar_cell(page, "%f", score->recall, 1);
        kith_page_bar_cell(page, "%f", score->f1, 1);
        kith_page_cells(page, "#%n", score->n_true);
        if (has_sets)
            kith_page_cells(page, score->n_true ? "#%p" : "#",
                            result->probabilities.per_class[classes.items[i].index].coverage);
    }
    kith_page_table_end(page);
    kith_page_markup(page, "</div>");
    kith_page_note_cut(page, classes.n_items, n_all, "classes");
}

static void draw_cloud(kith_chart *plot, const char *description, const double *xs,
                       const double *ys, size_t n, const kith_xy perfect[2])
{
    kith_chart_begin(plot, description);
    kith_chart_cloud(plot, xs, ys, n);
    kith_chart_line(plot, "ink dashed", perfect, 2);
    kith_chart_end(plot);
}

static void draw_predictions(kith_page *page, const kith_evaluation *result)
{
    size_t n = result->n_test;
    const double *truth = result->true_values, *predicted = result->predicted_values;
    double *errors = kith_arena_take(&page->memory, n, sizeof *errors);
    if (!errors)
        return;
    kith_chart both = {page, {KITH_AXIS("true value")}, .is_square = true};
    kith_chart misses = {
        page, {KITH_AXIS("predicted value")}, {KITH_AXIS("true minus predicted")}, true};
    kith_axis_include(&misses.y, 0);
    for (size_t i = 0; i < n; i++) {
        errors[i] = truth[i] - predicted[i];
        kith_axis_include(&both.x, truth[i]);
        kith_axis_include(&both.x, predicted[i]);
        kith_axis_include(&misses.x, predicted[i]);
        kith_axis_include(&misses.y, errors[i]);
    }
    both.y = both.x;
    both.y.title = "predicted value";

    kith_page_section(page, "Predicted against true");
    kith_page_markup(page, "<p>A perfect model would put every row on the dashed line. A stronger "
                           "colour means more rows.</p>\n<div class=\"panels\">\n");
    draw_cloud(&both, "Predicted against true values", truth, predicted, n,
               (kith_xy[]){{both.x.low, both.x.low}, {both.x.high, both.x.high}});
    draw_cloud(&misses, "Errors against predicted values", predicted, errors, n,
               (kith_xy[]){{misses.x.low, 0}, {misses.x.high, 0}});
    kith_page_markup(page, "</div>\n");
}

static void write_mistake(kith_page *page, const kith_explanation *mistake)
{
    kith_page_write(page, "<div class=\"case\"><h3>Row %b is <b>%b</b>, but ", mistake->query.id,
                    mistake->query.label);
    if (mistake->predicted_name)
        kith_page_write(page, "was taken for <b class=\"bad\">%b</b>", mistake->predicted_name);
    else if (!isnan(mistake->predicted_value))
        kith_page_write(page, "was predicted as <b class=\"bad\">%g</b>", mistake->predicted_value);
    else
        kith_page_markup(page, mistake->is_rejected ? "was rejected as too remote"
                                                    : "has no row inside the radius");
    if (mistake->n_voters > 0 && !mistake->is_rejected)
        kith_page_write(page, " by %n neighbour%S", mistake->n_voters,
                        kith_plural(mistake->n_voters));
    kith_page_write(page, "%S</h3>\n", mistake->is_tied ? ", in a tie" : "");
    kith_neighbours_write(page, mistake, N_NEIGHBOURS, N_COLUMNS);
    kith_page_markup(page, "</div>\n");
}

static void write_mistakes(kith_page *page, const kith_evaluation *result)
{
    if (result->n_mistakes == 0)
        return;
    kith_page_section(page, "The worst mistakes");
    kith_page_write(page, "<p>The rows %S, each with its nearest neighbours.%S</p>\n<div%S>\n",
                    result->task == KITH_CLASSIFY ? "where the wrong answer won most clearly"
                                                  : "with the largest errors",
                    page->images.width
                        ? ""
                        : " The columns are those that set them apart most, and a "
                          "coloured value makes up a quarter of its distance or more.",
                    page->images.width ? " class=\"panels cases\"" : "");
    size_t n_shown =
        kith_min(result->n_mistakes, page->images.width ? N_MISTAKES : N_TABLED_MISTAKES);
    for (size_t i = 0; i < n_shown; i++)
        write_mistake(page, result->mistakes[i]);
    kith_page_markup(page, "</div>\n");
}

void kith_write_eval_page(kith_page *page, const kith_evaluation *result)
{
    write_model(page, result);
    write_tiles(page, result);
    write_warnings(page, result);
    if (result->task == KITH_CLASSIFY)
        kith_confusion_write(page, result);
    else if (result->regression.n_scored > 0)
        draw_predictions(page, result);
    if (result->task == KITH_CLASSIFY)
        kith_probabilities_write(page, result);
    kith_importances_write(page, result->importances);
    write_mistakes(page, result);
    if (result->task == KITH_CLASSIFY)
        write_classes(page, result);
}
