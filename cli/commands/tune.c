#include "commands/command.h"
#include "commands/steps/fitting.h"
#include "commands/steps/report.h"
#include "output/progress.h"
#include "output/results/results.h"
#include "output/results/shared.h"
#include "report/scores.h"

static exit_code tune(const session *work, kith_tuning **tuning)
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
    kith_tune_options scoring = {.grid = {asked->ks.values, asked->ks.n_values, weightings,
                                          asked->weightings.n_values, metrics,
                                          asked->metrics.n_values, scales, asked->scales.n_values},
                                 .parameters = asked->parameters,
                                 .split = asked->split,
                                 .criterion = asked->criterion,
                                 .with_training_scores = asked->report != NULL,
                                 .run = with_progress};
    scoring.parameters.given |= KITH_GIVEN(KITH_SETTING_SEED); /* as in kith eval */
    if (!kith_is_split(&asked->split))
        log_choice("scoring by leave-one-out (--folds, --holdout)");
    progress_begin("tuning");
    kith_error error;
    kith_status status = kith_model_tune(work->model, &scoring, tuning, &error);
    if (!status)
        log_duplicates((*tuning)->n_duplicates, (*tuning)->n_rows);
    return log_outcome(status, NULL, &error);
}

static exit_code write_report(const session *work, const kith_tuning *tuning)
{
    kith_phrase best = parameters_as_flags(&tuning->candidates[tuning->best].parameters, '\n');
    kith_report_words words = {
        .command = "kith tune", .evaluation = "`kith eval` without `-k`", .best = best.text};
    return report_write(work, (kith_report_options){.tuning = tuning, .words = words});
}

static exit_code run_tune(session *work, output *out)
{
    kith_tuning *tuning = NULL;
    exit_code code = session_load(work, TO_LEARN);
    if (!code)
        code = report_check(work, out);
    if (!code)
        code = tune(work, &tuning);
    if (!code)
        code = write_report(work, tuning);
    if (!code && work->asked->given[OPTION_JSON])
        tuning_write_json(tuning, out);
    else if (!code)
        tuning_write_text(tuning, out);
    kith_result_free(tuning);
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
