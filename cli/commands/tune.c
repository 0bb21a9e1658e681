#include "command.h"
#include "progress.h"
#include "report/report.h"
#include "shrink/shrinkage.h"
#include "summary.h"
#include "text.h"

enum { SCORE_WIDTH = 9 };

static void write_heading(const grid_scores *self, output *out)
{
    numeral n_rows = numeral_with_commas(self->dataset.n_rows);
    if (!self->split)
        output_format(out, "Rows      %s, by leave-one-out\n", n_rows.text);
    else if (self->split->n_folds)
        output_format(out, "Rows      %s, in %zu folds\n", n_rows.text, self->split->n_folds);
    else
        output_format(out, "Rows      %s, with %s held out\n", n_rows.text,
                      numeral_with_commas(self->tuning.n_scored).text);
    if (self->n_duplicates > 0)
        output_format(out, "Duplicate %s of them\n", numeral_with_commas(self->n_duplicates).text);
    output_string(out, "\nmetric     scale      weights       k");
    for (const score_spec *spec = score_specs; spec->key; spec++)
        if (spec->task == self->dataset.task) {
            output_spaces(out, 1 + SCORE_WIDTH - text_width(spec->heading));
            output_string(out, spec->heading);
        }
    output_string(out, "\n");
}

static void write_text(const grid_scores *self, output *out)
{
    write_heading(self, out);
    const kith_tuning *tuning = &self->tuning;
    for (size_t i = 0; i < tuning->n_candidates; i++) {
        const kith_candidate *candidate = &tuning->candidates[i];
        output_format(out, "%-10s %-10s %-8s %6zu", kith_metric_name(candidate->recipe.metric),
                      kith_scale_name(candidate->recipe.scale),
                      kith_weighting_name(candidate->weighting), candidate->k);
        for (const score_spec *spec = score_specs; spec->key; spec++) {
            if (spec->task == self->dataset.task && spec->is_share)
                output_format(out, " %8.2f%%", 100 * score_of(&candidate->scores, spec));
            else if (spec->task == self->dataset.task)
                output_format(out, spec->has_unit ? " %9.6g" : " %9.4f",
                              score_of(&candidate->scores, spec));
        }
        output_string(out, i == tuning->best ? "  * best\n" : "\n");
    }
    kith_model_options best = grid_settings_of(self, &tuning->candidates[tuning->best]);
    const score_spec *by = grid_score_by(self, self->criterion);
    output_format(out, "\nBest      %s\n", summary_as_flags(&best).text);
    output_format(out,
                  "          by the %s %s (--score). A winner's score is optimistic:\n"
                  "          kith eval without -k gives an honest one.\n",
                  by->is_error ? "lowest" : "highest", by->name);
}

static json_t *candidate_json(const grid_scores *self, const kith_candidate *candidate)
{
    json_t *object = json_object();
    kith_model_options model = grid_settings_of(self, candidate);
    summary_put_settings(&model, self->dataset.task, object);
    for (const score_spec *spec = score_specs; spec->key; spec++)
        if (spec->task == self->dataset.task)
            json_put(object, spec->key, json_number(score_of(&candidate->scores, spec)));
    return object;
}

static void write_json(const grid_scores *self, output *out)
{
    const kith_tuning *tuning = &self->tuning;
    json_t *object = json_object(), *candidates = json_array();
    json_put(object, "task", json_string(kith_task_name(self->dataset.task)));
    json_put(object, "n_rows", json_count(self->dataset.n_rows));
    json_put(object, "n_scored", json_count(tuning->n_scored));
    json_put(object, "n_duplicates", json_count(self->n_duplicates));
    if (self->split && self->split->n_folds)
        json_put(object, "folds", json_count(self->split->n_folds));
    else if (self->split)
        json_put(object, "holdout", json_number(self->split->holdout));
    json_put(object, "score", json_string(kith_criterion_name(self->criterion)));
    json_put(object, "best", candidate_json(self, &tuning->candidates[tuning->best]));
    for (size_t i = 0; i < tuning->n_candidates; i++)
        json_push(candidates, candidate_json(self, &tuning->candidates[i]));
    json_put(object, "candidates", candidates);
    json_write(out, object);
}

static exit_code search_grid(const session *work, grid_scores *result)
{
    const settings *asked = work->asked;
    kith_metric metrics[MAX_CHOICES];
    kith_scale scales[MAX_CHOICES];
    kith_weighting weightings[MAX_CHOICES];
    for (size_t i = 0; i < MAX_CHOICES; i++) {
        metrics[i] = (kith_metric)asked->metrics.values[i];
        scales[i] = (kith_scale)asked->scales.values[i];
        weightings[i] = (kith_weighting)asked->weightings.values[i];
    }
    kith_tune_options tune = {.grid = {asked->ks.values, asked->ks.n_values, weightings,
                                       asked->weightings.n_values, metrics, asked->metrics.n_values,
                                       scales, asked->scales.n_values, asked->model.p},
                              .ties = result->common.ties,
                              .balanced = result->common.balanced,
                              .seed = asked->split.seed,
                              .algorithm = result->common.algorithm,
                              .run = result->common.run,
                              .criterion = asked->criterion,
                              .with_training_scores = asked->report != NULL};
    if (!asked->given[OPTION_METRIC] && result->common.metric == KITH_HAVERSINE)
        metrics[tune.grid.n_metrics++] = KITH_HAVERSINE; /* that model has only coordinates */
    progress_begin("tuning");
    kith_error error;
    return tell_status(
        kith_dataset_tune(work->training, &tune, result->split, &result->tuning, &error), &error);
}

static exit_code run_tune(session *work, output *out)
{
    const settings *asked = work->asked;
    exit_code code = session_load(work, TO_LEARN);
    if (!code)
        code = shrinkage_check_unpruned(work->saved);
    if (!code)
        code = report_check(work, out);
    if (code)
        return code;
    bool is_split = asked->given[OPTION_FOLDS] || asked->given[OPTION_HOLDOUT];
    grid_scores result = {.common = work->model_options,
                          .dataset = kith_dataset_describe(work->training),
                          .split = is_split ? &asked->split : NULL,
                          .criterion = asked->criterion};
    if (!is_split)
        tell_choice("scoring by leave-one-out (--folds, --holdout)");
    code = session_tell_duplicates(work, &result.n_duplicates);
    if (!code)
        code = search_grid(work, &result);
    if (!code)
        code = report_tune(work, &result);
    if (!code && asked->given[OPTION_JSON])
        write_json(&result, out);
    else if (!code)
        write_text(&result, out);
    kith_tuning_free(&result.tuning);
    return code;
}

const command_spec tune_command = {
    .name = "tune",
    .bit = FOR_TUNE,
    .operands = "TRAIN",
    .min_files = 1,
    .max_files = 1,
    .summary = "score each k, metric, scaling and weighting",
    .description = "Scores a grid of settings by leave-one-out, or by --folds, and marks the best. "
                   "Here -k, --metric, --scale and --weights take lists, and -k also ranges such "
                   "as 1-9, or 1:29:2 with a step.",
    .examples = "  kith tune passengers.csv --label Survived\n"
                "  kith tune digits.csv -k 1:29:2 --metric euclidean,manhattan --folds 5\n"
                "  kith tune visits.csv --group patient --balanced --score accuracy\n",
    .run = run_tune,
};
