#include "tasks/validate/score.h"

#include <float.h>
#include <math.h>
#include <string.h>

static double ratio(size_t part, size_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

kith_classification_score kith_score_counts(kith_class_score *per_class, size_t n_classes)
{
    kith_classification_score score = {0};
    size_t n_rows = 0, n_present = 0, n_true_classes = 0;
    for (size_t c = 0; c < n_classes; c++) {
        kith_class_score *one = &per_class[c];
        one->precision = ratio(one->n_correct, one->n_predicted);
        one->recall = ratio(one->n_correct, one->n_true);
        one->f1 = ratio(2 * one->n_correct, one->n_true + one->n_predicted);
        n_rows += one->n_true;
        n_present += one->n_true || one->n_predicted;
        n_true_classes += one->n_true > 0;
        score.n_correct += one->n_correct;
        score.macro_f1 += one->f1;
        score.balanced_accuracy += one->recall;
        if (one->n_true > per_class[score.majority_class].n_true)
            score.majority_class = (int32_t)c;
    }
    score.accuracy = ratio(score.n_correct, n_rows);
    score.macro_f1 /= (double)n_present;
    score.balanced_accuracy /= (double)n_true_classes;
    score.majority_accuracy = ratio(per_class[score.majority_class].n_true, n_rows);
    return score;
}

kith_classification_score kith_score_classes(const int32_t *truth, const int32_t *predicted,
                                             size_t n, size_t n_classes,
                                             kith_class_score *per_class)
{
    memset(per_class, 0, n_classes * sizeof *per_class);
    for (size_t i = 0; i < n; i++) {
        per_class[truth[i]].n_true++;
        per_class[truth[i]].n_correct += predicted[i] == truth[i];
        if (predicted[i] != KITH_NO_CLASS)
            per_class[predicted[i]].n_predicted++;
    }
    return kith_score_counts(per_class, n_classes);
}

void kith_score_confusion(const int32_t *truth, const int32_t *predicted, size_t n,
                          size_t n_classes, size_t *counts)
{
    memset(counts, 0, n_classes * n_classes * sizeof *counts);
    for (size_t i = 0; i < n; i++)
        if (predicted[i] != KITH_NO_CLASS)
            counts[(size_t)truth[i] * n_classes + (size_t)predicted[i]]++;
}

kith_regression_score kith_score_values(const double *truth, const double *predicted, size_t n)
{
    size_t n_scored = 0;
    double largest = DBL_MIN, origin = 0;
    for (size_t i = 0; i < n; i++)
        if (!isnan(predicted[i])) {
            n_scored++;
            largest = fmax(largest, fmax(fabs(truth[i]), fabs(predicted[i])));
            origin = truth[i];
        }
    if (n_scored == 0)
        return (kith_regression_score){.rmse = NAN, .mae = NAN, .r2 = NAN};

    /* In this unit no square overflows, and from this origin a constant truth has no variance. */
    double unit = ldexp(1, -ilogb(largest)), count = (double)n_scored, mean = 0;
    origin *= unit;
    for (size_t i = 0; i < n; i++)
        if (!isnan(predicted[i]))
            mean += truth[i] * unit - origin;
    mean /= count;

    double error_abs = 0, error_sq = 0, spread_sq = 0;
    for (size_t i = 0; i < n; i++)
        if (!isnan(predicted[i])) {
            double miss = truth[i] * unit - predicted[i] * unit;
            double deviation = truth[i] * unit - origin - mean;
            error_abs += fabs(miss);
            error_sq += miss * miss;
            spread_sq += deviation * deviation;
        }
    return (kith_regression_score){
        .n_scored = n_scored,
        .rmse = sqrt(error_sq / count) / unit,
        .mae = error_abs / count / unit,
        .r2 = spread_sq > 0 ? 1 - error_sq / spread_sq : error_sq == 0,
    };
}
