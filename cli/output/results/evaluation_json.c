#include "json.h"
#include "scores.h"
#include "summary.h"

static void put_settings(const scores *self, json_t *object)
{
    kith_model_options shown = scores_settings(self);
    json_put(object, "task", json_string(kith_task_name(self->scored.task)));
    summary_put_settings(&shown, self->scored.task, object);
    if (!self->was_chosen || !self->evaluation.by_fold)
        return;
    json_t *folds = json_array();
    for (size_t i = 0; i < self->split->n_folds; i++) {
        json_t *fold = json_object();
        summary_put_settings(&self->evaluation.by_fold[i], self->scored.task, fold);
        json_push(folds, fold);
    }
    json_put(object, "by_fold", folds);
}

static void put_rows(const scores *self, json_t *object)
{
    if (self->split && self->split->n_folds)
        json_put(object, "folds", json_count(self->split->n_folds));
    else if (self->split)
        json_put(object, "holdout", json_number(self->split->holdout));
    json_put(object, "n_train", json_count(self->evaluation.n_train));
    json_put(object, "n_test", json_count(self->evaluation.n_test));
    json_put(object, "n_features", json_count(self->scored.n_features));
    if (!self->evaluation.model.options.k)
        json_put(object, "n_outside", json_count(self->evaluation.n_outside));
}

static json_t *per_class(const scores *self)
{
    json_t *classes = json_array();
    for (size_t i = 0; i < self->scored.n_classes; i++) {
        const kith_class_score *score = &self->evaluation.per_class[i];
        json_push(classes, json_pack("{ss sf sf sf so}", "class", self->scored.class_names[i],
                                     "precision", score->precision, "recall", score->recall, "f1",
                                     score->f1, "support", json_count(score->n_true)));
    }
    return classes;
}

static json_t *confusion(const size_t *counts, size_t n_classes)
{
    if (!counts)
        return json_null();
    json_t *rows = json_array();
    for (size_t truth = 0; truth < n_classes; truth++) {
        json_t *row = json_array();
        for (size_t predicted = 0; predicted < n_classes; predicted++)
            json_push(row, json_count(counts[truth * n_classes + predicted]));
        json_push(rows, row);
    }
    return rows;
}

static void put_classification(const scores *self, json_t *object)
{
    const kith_classification_score *score = &self->evaluation.classification;
    json_put(object, "correct", json_count(score->n_correct));
    json_put(object, "accuracy", json_number(score->accuracy));
    json_put(object, "balanced_accuracy", json_number(score->balanced_accuracy));
    json_put(object, "macro_f1", json_number(score->macro_f1));
    json_put(object, "majority_class",
             json_string(self->scored.class_names[score->majority_class]));
    json_put(object, "majority_accuracy", json_number(score->majority_accuracy));
    json_put(object, "per_class", per_class(self));
    json_put(object, "confusion", confusion(self->evaluation.confusion, self->scored.n_classes));
}

static void put_regression(const kith_regression_score *score, json_t *object)
{
    json_put(object, "n_scored", json_count(score->n_scored));
    json_put(object, "rmse", json_number(score->rmse));
    json_put(object, "mae", json_number(score->mae));
    json_put(object, "r2", json_number(score->r2));
}

static void put_coverage(const scores *self, json_t *object)
{
    const kith_coverage *coverage = &self->review.coverage;
    json_put(object, "interval", json_number(coverage->level));
    json_put(object, "covered", json_count(coverage->n_covered));
    json_put(object, "coverage", json_number(coverage->coverage));
    json_put(object, self->scored.task == KITH_CLASSIFY ? "mean_set_size" : "mean_width",
             json_number(coverage->mean_width));
}

void scores_write_json(const scores *self, output *out)
{
    json_t *object = json_object();
    put_settings(self, object);
    put_rows(self, object);
    if (self->scored.task == KITH_CLASSIFY)
        put_classification(self, object);
    else
        put_regression(&self->evaluation.regression, object);
    if (self->review.coverage.level > 0)
        put_coverage(self, object);
    json_write(out, object);
}
