#include "scores.h"
#include "summary.h"
#include "text.h"

#include <stdlib.h>

enum {
    MAX_NAME_WIDTH = 32,
    MAX_MATRIX_WIDTH = 120,
    MAX_CLASSES_LISTED = 50,
    N_WORST_LISTED = 20,
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t name_width(const scores *self, size_t least)
{
    size_t width = least;
    for (size_t i = 0; i < self->scored.n_classes; i++)
        width = larger(width, text_width(self->scored.class_names[i]));
    return width < MAX_NAME_WIDTH ? width : MAX_NAME_WIDTH;
}

static void write_settings(const scores *self, output *out)
{
    kith_model_options shown = scores_settings(self);
    output_format(out, "Model     %s\n", summary_of_settings(&shown).text);
    if (self->was_chosen && self->evaluation.by_fold)
        output_string(
            out,
            "          as all rows choose; each fold was scored by a choice made without it\n");

    numeral n_train = numeral_with_commas(self->evaluation.n_train);
    numeral n_test = numeral_with_commas(self->evaluation.n_test);
    if (self->split && self->split->n_folds)
        output_format(out, "Rows      %s, in %zu folds\n", n_test.text, self->split->n_folds);
    else
        output_format(out, "Rows      %s training, %s %s\n", n_train.text, n_test.text,
                      self->split ? "held out" : "test");
}

static void write_summary(const scores *self, output *out)
{
    const kith_classification_score *score = &self->evaluation.classification;
    output_format(out, "Accuracy  %.2f%% (%s correct of %s)\n", 100 * score->accuracy,
                  numeral_with_commas(score->n_correct).text,
                  numeral_with_commas(self->evaluation.n_test).text);
    if (self->evaluation.model.options.balanced)
        output_format(out, "Balanced  %.2f%% (the mean of the classes' recalls)\n",
                      100 * score->balanced_accuracy);
    output_format(out, "Macro F1  %.6f\n", score->macro_f1);
    output_format(out,
                  "Baseline  %.2f%% (always the commonest class: ", 100 * score->majority_accuracy);
    output_text(out, self->scored.class_names[score->majority_class]);
    output_string(out, ")\n");
}

static void write_classes(const scores *self, output *out)
{
    const kith_class_score *per_class = self->evaluation.per_class;
    ranking classes = scores_classes(self);
    output_string(out, "\n");
    if (classes.n_items > MAX_CLASSES_LISTED) {
        output_format(out, "The lowest F1 of %s classes (--json has them all)\n",
                      numeral_with_commas(classes.n_items).text);
        ranking_keep_worst(&classes, N_WORST_LISTED);
    }
    size_t width = name_width(self, text_width("class"));
    output_column(out, "class", width);
    output_string(out, "  precision  recall      F1       rows\n");
    for (size_t i = 0; i < classes.n_items; i++) {
        const kith_class_score *score = &per_class[classes.items[i].index];
        output_column(out, self->scored.class_names[classes.items[i].index], width);
        output_format(out, "  %9.4f  %6.4f  %6.4f  %9s\n", score->precision, score->recall,
                      score->f1, numeral_with_commas(score->n_true).text);
    }
    free(classes.items);
}

static void write_commonest_mistakes(const scores *self, output *out)
{
    const size_t *counts = self->evaluation.confusion;
    size_t n_classes = self->scored.n_classes;
    ranking cells = scores_confusions(self);
    ranking_keep_worst(&cells, N_WORST_LISTED);

    size_t width = name_width(self, text_width("predicted")) + 2;
    if (cells.n_items == 0) {
        output_string(out, "\nNo class was taken for another.\n");
    } else {
        output_string(out, "\nThe commonest mistakes (--json has the whole confusion matrix)\n");
        output_column(out, "true", width);
        output_column(out, "predicted", width);
        output_string(out, "     rows\n");
    }
    for (size_t i = 0; i < cells.n_items; i++) {
        size_t cell = cells.items[i].index;
        output_column(out, self->scored.class_names[cell / n_classes], width - 2);
        output_spaces(out, 2);
        output_column(out, self->scored.class_names[cell % n_classes], width - 2);
        output_format(out, "  %9s\n", numeral_with_commas(counts[cell]).text);
    }
    free(cells.items);
}

/* Where names are too long to head the columns, classes are numbered from 1. */
typedef struct {
    bool is_numbered;
    size_t number_width, name_width;
} matrix_layout;

static numeral class_number(size_t class)
{
    return numeral_of_count(class + 1);
}

static size_t heading_width(const scores *self, matrix_layout layout, size_t class)
{
    return layout.is_numbered ? class_number(class).length
                              : text_width(self->scored.class_names[class]);
}

/* Includes the gap on its left. */
static size_t column_width(const scores *self, matrix_layout layout, size_t predicted)
{
    size_t n_classes = self->scored.n_classes, most = 0;
    for (size_t truth = 0; truth < n_classes; truth++)
        most = larger(most, self->evaluation.confusion[truth * n_classes + predicted]);
    return 1 + larger(numeral_of_count(most).length, heading_width(self, layout, predicted));
}

static bool matrix_fits(const scores *self, matrix_layout layout)
{
    size_t width = layout.number_width + layout.name_width + 1;
    for (size_t i = 0; i < self->scored.n_classes; i++)
        width += column_width(self, layout, i);
    return width <= MAX_MATRIX_WIDTH;
}

static void write_matrix(const scores *self, matrix_layout layout, output *out)
{
    size_t n_classes = self->scored.n_classes;
    const char *const *names = self->scored.class_names;
    output_string(out, "\nConfusion matrix (true classes down, predicted across)\n");
    output_spaces(out, layout.number_width + layout.name_width + 1);
    for (size_t i = 0; i < n_classes; i++) {
        output_spaces(out, column_width(self, layout, i) - heading_width(self, layout, i));
        output_text(out, layout.is_numbered ? class_number(i).text : names[i]);
    }
    for (size_t truth = 0; truth < n_classes; truth++) {
        output_string(out, "\n");
        if (layout.is_numbered)
            output_column(out, class_number(truth).text, layout.number_width);
        output_column(out, names[truth], layout.name_width);
        output_spaces(out, 1);
        for (size_t i = 0; i < n_classes; i++) {
            size_t count = self->evaluation.confusion[truth * n_classes + i];
            output_format(out, "%*s", (int)column_width(self, layout, i),
                          count ? numeral_of_count(count).text : ".");
        }
    }
    output_string(out, "\n");
}

static void write_confusion(const scores *self, output *out)
{
    matrix_layout named = {.name_width = name_width(self, 1)}, numbered = named;
    numbered.is_numbered = true;
    numbered.number_width = numeral_of_count(self->scored.n_classes).length + 1;

    if (!self->evaluation.confusion)
        output_format(out, "\nNo confusion matrix is made for over %s classes.\n",
                      numeral_with_commas(KITH_MAX_CONFUSION_CLASSES).text);
    else if (matrix_fits(self, named))
        write_matrix(self, named, out);
    else if (matrix_fits(self, numbered))
        write_matrix(self, numbered, out);
    else
        write_commonest_mistakes(self, out);
}

static void write_regression(const scores *self, output *out)
{
    const kith_regression_score *score = &self->evaluation.regression;
    if (score->n_scored < self->evaluation.n_test)
        output_format(out, "Scored    %s (the others have no neighbour)\n",
                      numeral_with_commas(score->n_scored).text);
    if (score->n_scored > 0)
        output_format(out, "RMSE      %.6g\nMAE       %.6g\nR²        %.6f\n", score->rmse,
                      score->mae, score->r2);
}

static void write_coverage(const scores *self, output *out)
{
    const kith_coverage *coverage = &self->review.coverage;
    if (coverage->n_scored == 0)
        return;
    bool has_sets = self->scored.task == KITH_CLASSIFY;
    output_format(out, "Coverage  %.2f%% (%s of %s %s hold the truth; %.10g%% was asked for)\n",
                  100 * coverage->coverage, numeral_with_commas(coverage->n_covered).text,
                  numeral_with_commas(coverage->n_scored).text, has_sets ? "sets" : "intervals",
                  100 * coverage->level);
    output_format(out, has_sets ? "Set size  %.4f on average\n" : "Width     %.6g on average\n",
                  coverage->mean_width);
}

void scores_write_text(const scores *self, output *out)
{
    write_settings(self, out);
    if (self->scored.task == KITH_REGRESS) {
        write_regression(self, out);
        write_coverage(self, out);
        return;
    }
    write_summary(self, out);
    write_coverage(self, out);
    write_classes(self, out);
    write_confusion(self, out);
}
