#include "commands/command.h"

static void run_tune(session *work)
{
    const settings *asked = work->asked;
    session_load(work, TO_LEARN);
    report_open(work);

    kith_tune_options scoring = {
        .grid = {asked->ks.values, asked->ks.n_values,
                 (const kith_weighting *)asked->weightings.values, asked->weightings.n_values,
                 (const kith_metric *)asked->metrics.values, asked->metrics.n_values,
                 (const kith_scale *)asked->scales.values, asked->scales.n_values},
        .parameters = asked->parameters,
        .split = asked->split,
        .criterion = asked->criterion,
        .with_training_scores = asked->report != NULL,
        .run = with_progress};
    scoring.parameters.given |= KITH_GIVEN(KITH_SETTING_SEED); /* as in kith eval */
    if (!kith_is_split(&asked->split))
        log_detail("scoring by leave-one-out (--folds, --holdout)");
    progress_begin("tuning");
    KITH_SCOPED_RESULT kith_tuning *tuning = NULL;
    check(work, kith_model_tune(work->model, &scoring, &tuning, &work->error));

    kith_phrase best = parameters_as_flags(&tuning->candidates[tuning->best].parameters, '\n');
    kith_report_words words = {
        .command = "kith tune", .evaluation = "`kith eval` without `-k`", .best = best.text};
    report_write(work, (kith_report_options){.tuning = tuning, .words = words});
    if (work->as_json)
        tuning_write_json(tuning, work->out);
    else
        tuning_write_text(tuning, asked->given[OPTION_VERBOSE], work->out);
}

const command_spec tune_command = {
    .name = "tune",
    .bit = FOR_TUNE,
    .operands = "TRAIN",
    .summary = "score each k, metric, scaling and weighting",
    .description = "Scores a grid of settings by leave-one-out, or by --folds, and lists the best "
                   "ten, or with -v all. "
                   "Here -k, --metric, --scale and --weights take lists, and -k also ranges such "
                   "as 1-9, or 1:29:2 with a step.",
    .examples = "  kith tune passengers.csv --label Survived\n"
                "  kith tune digits.csv -k 1:29:2 --metric euclidean,manhattan --folds 5\n"
                "  kith tune visits.csv --group patient --balanced --score accuracy\n",
    .run = run_tune,
};
