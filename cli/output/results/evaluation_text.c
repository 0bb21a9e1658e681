#include "base/memory.h"
#include "output/results/results.h"
#include "report/ranking.h"

#include <math.h>

enum {
    MAX_NAME_WIDTH = 32,
    MAX_MATRIX_WIDTH = 120,
    MAX_CLASSES_LISTED = 50,
    N_WORST_LISTED = 20,
};

static size_t name_width(const kith_evaluation *self, size_t least)
{
    size_t width = least;
    for (size_t i = 0; i < self->n_classes; i++)
        width = kith_max(width, text_width(self->class_names[i]));
    return kith_min(width, MAX_NAME_WIDTH);
}

static void write_model(const kith_evaluation *self, output *out)
{
    kith_parameters shown = kith_evaluation_parameters(self);
    output_format(out, "Model     %s\n", kith_parameters_in_words(&shown).text);
    if (kith_evaluation_tuned_folds(self))
        output_string(out, "          tuned on all rows; each fold tuned its own\n");

    kith_numeral n_train = kith_with_commas(self->n_train);
    kith_numeral n_test = kith_with_commas(self->n_test);
    if (self->split.n_folds && self->n_test < self->n_train)
        output_format(out, "Rows      %s of %s, in %zu fold%s\n", n_test.text, n_train.text,
                      self->split.n_folds, kith_plural(self->split.n_folds));
    else if (self->split.n_folds)
        output_format(out, "Rows      %s, in %zu folds\n", n_test.text, self->split.n_folds);
    else
        output_format(out, "Rows      %s training, %s %s\n", n_train.text, n_test.text,
                      kith_is_split(&self->split) ? "held out" : "test");
    caveats_write_split(&self->caveats, out);
}

static void write_probabilities(const kith_evaluation *self, output *out)
{
    const kith_probability_score *score = &self->probabilities;
    if (!isnan(score->log_loss))
        output_format(out, "Log loss  %.6f\n", score->log_loss);
    if (isnan(score->roc_auc))
        return;
    output_format(out, "ROC AUC   %.6f, and average precision %.6f (", score->roc_auc,
                  score->average_precision);
    output_string(out, score->positive_class == KITH_NO_CLASS ? "means of the classes"
                                                              : "of the class ");
    if (score->positive_class != KITH_NO_CLASS)
        output_text(out, self->class_names[score->positive_class]);
    output_string(out, ")\n");
}

static void write_summary(const kith_evaluation *self, output *out)
{
    const kith_classification_score *score = &self->classification;
    output_format(out, "Accuracy  %.2f%% (%s correct of %s)\n", 100 * score->accuracy,
                  kith_with_commas(score->n_correct).text, kith_with_commas(self->n_test).text);
    if (self->parameters.balanced)
        output_format(out, "Balanced  %.2f%% (the mean of the classes' recalls)\n",
                      100 * score->balanced_accuracy);
    if (self->n_rejected > 0 && self->n_rejected < self->n_test)
        output_format(out,
                      "Rejected  %s, which count as wrong; the others have an accuracy of %.2f%%\n",
                      kith_with_commas(self->n_rejected).text,
                      100 * (double)score->n_correct / (double)(self->n_test - self->n_rejected));
    output_format(out, "Macro F1  %.6f\n", score->macro_f1);
    write_probabilities(self, out);
    output_format(out,
                  "Baseline  %.2f%% (always the commonest class: ", 100 * score->majority_accuracy);
    output_text(out, self->class_names[score->majority_class]);
    output_string(out, ")\n");
}

static void write_classes(const kith_evaluation *self, output *out)
{
    const kith_class_score *per_class = self->per_class;
    kith_ranking classes = kith_ranking_of_classes(self, &lasting_memory);
    or_exit(classes.items);
    output_string(out, "\n");
    if (classes.n_items > MAX_CLASSES_LISTED) {
        output_format(out, "The lowest F1 of %s classes (--json has them all)\n",
                      kith_with_commas(classes.n_items).text);
        kith_ranking_keep_top(&classes, N_WORST_LISTED);
    }
    size_t width = name_width(self, text_width("class"));
    output_column(out, "class", width);
    output_string(out, "  precision  recall      F1       rows");
    output_string(out, self->coverage.level > 0 ? "  coverage\n" : "\n");
    for (size_t i = 0; i < classes.n_items; i++) {
        const kith_class_score *score = &per_class[classes.items[i].index];
        output_column(out, self->class_names[classes.items[i].index], width);
        output_format(out, "  %9.4f  %6.4f  %6.4f  %9s", score->precision, score->recall, score->f1,
                      kith_with_commas(score->n_true).text);
        double coverage = self->probabilities.per_class[classes.items[i].index].coverage;
        if (!isnan(coverage))
            output_format(out, "  %7.2f%%", 100 * coverage);
        output_string(out, "\n");
    }
}

static void write_commonest_mistakes(const kith_evaluation *self, output *out)
{
    const size_t *counts = self->confusion;
    size_t n_classes = self->n_classes;
    kith_ranking cells = kith_ranking_of_confusions(self, &lasting_memory);
    or_exit(cells.items);
    kith_ranking_keep_top(&cells, N_WORST_LISTED);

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
        output_column(out, self->class_names[cell / n_classes], width - 2);
        output_spaces(out, 2);
        output_column(out, self->class_names[cell % n_classes], width - 2);
        output_format(out, "  %9s\n", kith_with_commas(counts[cell]).text);
    }
}

/* Where names are too long to head the columns, classes are numbered from 1. */
typedef struct {
    bool is_numbered;
    size_t number_width, name_width;
} matrix_style;

static kith_numeral class_number(size_t class)
{
    return kith_numeral_of_count(class + 1);
}

static size_t heading_width(const kith_evaluation *self, matrix_style style, size_t class)
{
    return style.is_numbered ? class_number(class).length : text_width(self->class_names[class]);
}

/* Includes the gap on its left. */
static size_t column_width(const kith_evaluation *self, matrix_style style, size_t predicted)
{
    size_t n_classes = self->n_classes, most = 0;
    for (size_t truth = 0; truth < n_classes; truth++)
        most = kith_max(most, self->confusion[truth * n_classes + predicted]);
    return 1 + kith_max(kith_numeral_of_count(most).length, heading_width(self, style, predicted));
}

static bool matrix_fits(const kith_evaluation *self, matrix_style style)
{
    size_t width = style.number_width + style.name_width + 1;
    for (size_t i = 0; i < self->n_classes; i++)
        width += column_width(self, style, i);
    return width <= MAX_MATRIX_WIDTH;
}

static void write_matrix(const kith_evaluation *self, matrix_style style, output *out)
{
    size_t n_classes = self->n_classes;
    const char *const *names = self->class_names;
    output_string(out, "\nConfusion matrix (true classes down, predicted across)\n");
    output_spaces(out, style.number_width + style.name_width + 1);
    for (size_t i = 0; i < n_classes; i++) {
        output_spaces(out, column_width(self, style, i) - heading_width(self, style, i));
        output_text(out, style.is_numbered ? class_number(i).text : names[i]);
    }
    for (size_t truth = 0; truth < n_classes; truth++) {
        output_string(out, "\n");
        if (style.is_numbered)
            output_column(out, class_number(truth).text, style.number_width);
        output_column(out, names[truth], style.name_width);
        output_spaces(out, 1);
        for (size_t i = 0; i < n_classes; i++) {
            size_t count = self->confusion[truth * n_classes + i];
            output_format(out, "%*s", (int)column_width(self, style, i),
                          count ? kith_numeral_of_count(count).text : ".");
        }
    }
    output_string(out, "\n");
}

static void write_confusion(const kith_evaluation *self, output *out)
{
    matrix_style named = {.name_width = name_width(self, 1)}, numbered = named;
    numbered.is_numbered = true;
    numbered.number_width = kith_numeral_of_count(self->n_classes).length + 1;

    if (!self->confusion)
        output_format(out, "\nNo confusion matrix is made for over %s classes.\n",
                      kith_with_commas(KITH_MAX_CONFUSION_CLASSES).text);
    else if (matrix_fits(self, named))
        write_matrix(self, named, out);
    else if (matrix_fits(self, numbered))
        write_matrix(self, numbered, out);
    else
        write_commonest_mistakes(self, out);
}

static void write_regression(const kith_evaluation *self, output *out)
{
    const kith_regression_score *score = &self->regression;
    if (score->n_scored < self->n_test)
        output_format(out, "Scored    %s (the others %s)\n", kith_with_commas(score->n_scored).text,
                      self->n_rejected ? "got no prediction" : "have no neighbour");
    if (score->n_scored > 0)
        output_format(out, "RMSE      %.6g\nMAE       %.6g\nR²        %.6f\n", score->rmse,
                      score->mae, score->r2);
}

static void write_coverage(const kith_evaluation *self, output *out)
{
    const kith_coverage *coverage = &self->coverage;
    if (coverage->n_scored == 0)
        return;
    bool has_sets = self->task == KITH_CLASSIFY;
    output_format(out, "Coverage  %.2f%% (%s of %s %s hold the truth; %.10g%% was asked for)\n",
                  100 * coverage->coverage, kith_with_commas(coverage->n_covered).text,
                  kith_with_commas(coverage->n_scored).text, has_sets ? "sets" : "intervals",
                  100 * coverage->level);
    output_format(out, has_sets ? "Set size  %.4f on average\n" : "Width     %.6g on average\n",
                  coverage->mean_width);
}

static void write_side_scores(const kith_evaluation *self, output *out)
{
    kith_side_score sides[KITH_MAX_SIDE_SCORES];
    for (size_t i = 0, n = kith_list_side_scores(self, sides); i < n; i++) {
        const kith_score_kind *kind = sides[i].kind;
        const double score = kith_score_of(sides[i].scores, kind);
        output_format(out, kind->is_share ? "%-10s%s %.2f%%, " : "%-10s%s %.6f, ", sides[i].heading,
                      kind->name, kind->is_share ? 100 * score : score);
        output_text(out, sides[i].remark.text);
        output_string(out, "\n");
    }
}

void evaluation_write_text(const kith_evaluation *self, output *out)
{
    write_model(self, out);
    (self->task == KITH_REGRESS ? write_regression : write_summary)(self, out);
    write_coverage(self, out);
    write_side_scores(self, out);
    caveats_write_text(&self->caveats, out);
    if (self->task == KITH_REGRESS)
        return;
    write_classes(self, out);
    write_confusion(self, out);
}
