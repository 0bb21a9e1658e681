#include "output/results/results.h"

#include <math.h>

static void write_parameters(json_writer *json, const kith_evaluation *evaluation)
{
    kith_parameters shown = kith_evaluation_parameters(evaluation);
    json_parameters(json, &shown, evaluation->task);
    if (!kith_evaluation_tuned_folds(evaluation))
        return;
    json_open(json, "by_fold", '[');
    for (size_t i = 0; i < evaluation->split.n_folds; i++) {
        json_open(json, NULL, '{');
        json_parameters(json, &evaluation->by_fold[i], evaluation->task);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_classes(json_writer *json, const kith_evaluation *evaluation)
{
    json_open(json, "per_class", '[');
    for (size_t i = 0; i < evaluation->n_classes; i++) {
        const kith_class_score *score = &evaluation->per_class[i];
        json_open(json, NULL, '{');
        json_text(json, "class", evaluation->class_names[i]);
        json_number(json, "precision", score->precision);
        json_number(json, "recall", score->recall);
        json_number(json, "f1", score->f1);
        json_count(json, "support", score->n_true);
        const kith_class_ranking *ranking = &evaluation->probabilities.per_class[i];
        json_number(json, "roc_auc", ranking->roc_auc);
        json_number(json, "average_precision", ranking->average_precision);
        if (evaluation->coverage.level > 0)
            json_number(json, "coverage", ranking->coverage);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_confusion(json_writer *json, const size_t *counts, size_t n_classes)
{
    if (!counts) {
        json_literal(json, "confusion", "null");
        return;
    }
    json_open(json, "confusion", '[');
    for (size_t truth = 0; truth < n_classes; truth++) {
        json_open(json, NULL, '[');
        for (size_t predicted = 0; predicted < n_classes; predicted++)
            json_count(json, NULL, counts[truth * n_classes + predicted]);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_classification(json_writer *json, const kith_evaluation *evaluation)
{
    const kith_classification_score *score = &evaluation->classification;
    json_count(json, "correct", score->n_correct);
    json_number(json, "accuracy", score->accuracy);
    json_number(json, "balanced_accuracy", score->balanced_accuracy);
    json_number(json, "macro_f1", score->macro_f1);
    json_text(json, "majority_class", evaluation->class_names[score->majority_class]);
    json_number(json, "majority_accuracy", score->majority_accuracy);
    const kith_probability_score *ranked = &evaluation->probabilities;
    json_number(json, "log_loss", ranked->log_loss);
    json_text(json, "positive_class",
              ranked->positive_class == KITH_NO_CLASS
                  ? NULL
                  : evaluation->class_names[ranked->positive_class]);
    json_number(json, "roc_auc", ranked->roc_auc);
    json_number(json, "average_precision", ranked->average_precision);
    write_classes(json, evaluation);
    write_confusion(json, evaluation->confusion, evaluation->n_classes);
}

static void write_side_scores(json_writer *json, const kith_evaluation *evaluation)
{
    kith_side_score sides[KITH_MAX_SIDE_SCORES];
    for (size_t i = 0, n = kith_list_side_scores(evaluation, sides); i < n; i++) {
        json_open(json, sides[i].key, '{');
        json_text(json, "description", sides[i].remark.text);
        for (const kith_score_kind *kind = kith_score_kinds; kind->key; kind++)
            if (!isnan(kith_score_of(sides[i].scores, kind)))
                json_number(json, kind->key, kith_score_of(sides[i].scores, kind));
        json_close(json, '}');
    }
}

void evaluation_write_json(const kith_evaluation *evaluation, output *out)
{
    json_writer json = json_begin(out);
    json_task(&json, evaluation->task);
    write_parameters(&json, evaluation);
    json_split(&json, &evaluation->split);
    json_count(&json, "n_train", evaluation->n_train);
    json_count(&json, "n_test", evaluation->n_test);
    json_count(&json, "n_features", evaluation->n_features);
    if (!evaluation->parameters.k)
        json_count(&json, "n_outside", evaluation->n_outside);
    if (evaluation->parameters.reject > 0)
        json_count(&json, "n_rejected", evaluation->n_rejected);
    bool has_classes = evaluation->task == KITH_CLASSIFY;
    if (has_classes) {
        write_classification(&json, evaluation);
    } else {
        json_count(&json, "n_scored", evaluation->regression.n_scored);
        json_number(&json, "rmse", evaluation->regression.rmse);
        json_number(&json, "mae", evaluation->regression.mae);
        json_number(&json, "r2", evaluation->regression.r2);
    }
    const kith_coverage *coverage = &evaluation->coverage;
    if (coverage->level > 0) {
        json_number(&json, "interval", coverage->level);
        json_count(&json, "covered", coverage->n_covered);
        json_number(&json, "coverage", coverage->coverage);
        json_number(&json, has_classes ? "mean_set_size" : "mean_width", coverage->mean_width);
    }
    json_flag(&json, "no_better", evaluation->is_no_better);
    write_side_scores(&json, evaluation);
    json_caveats(&json, &evaluation->caveats, kith_is_split(&evaluation->split));
    json_end(&json);
}
