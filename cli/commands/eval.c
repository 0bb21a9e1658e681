#include "commands/command.h"
#include "report/html/pages.h"

static void log_split(const session *work, const kith_evaluation *result)
{
    const settings *asked = work->asked;
    if (!asked->given[OPTION_FOLDS] && !asked->given[OPTION_HOLDOUT])
        log_detail("with no TEST file, scoring by %zu folds (--folds, --holdout)",
                   result->split.n_folds);
    if (!asked->given[OPTION_SEED] && !result->caveats.time)
        log_detail("rows are split at random with seed 0 (--seed)");
    log_fit_of_split(work, result);
}

static void run_eval(session *work)
{
    const settings *asked = work->asked;
    session_load(work, TO_EVALUATE);
    report_open(work);
    if (work->second.table)
        fit_model(work, fit_options_of(work, true));

    kith_evaluate_options scoring = {.test = work->second.table,
                                     .test_labels = work->second.labels,
                                     .split = asked->split,
                                     .parameters = asked->parameters,
                                     .memory_bytes = work->memory_bytes,
                                     .level = asked->interval,
                                     .diagnostics = &work->diagnostics,
                                     .run = with_progress};
    /* A model file is split as its table would be, whatever seed it was fitted with. */
    scoring.parameters.given |= KITH_GIVEN(KITH_SETTING_SEED);
    if (asked->report)
        kith_ask_for_mistakes(&scoring, report_images(work).width > 0);
    progress_begin("scoring");
    KITH_SCOPED_RESULT kith_evaluation *result = NULL;
    kith_status status = kith_model_evaluate(work->model, &scoring, &result, &work->error);
    if (!status) {
        if (!scoring.test)
            log_split(work, result);
        log_outside(work, &result->parameters, result->n_outside, result->n_test);
        log_rejected(&result->parameters, result->n_rejected, result->n_test);
    }
    check(work, status);

    report_write(work, (kith_report_options){.evaluation = result, .words.command = "kith eval"});
    (work->as_json ? evaluation_write_json : evaluation_write_text)(result, work->out);
}

const command_spec eval_command = {
    .name = "eval",
    .bit = FOR_EVAL,
    .operands = "SOURCE [TEST]",
    .second_file = IS_OPTIONAL,
    .summary = "score a model on rows that it has not seen",
    .description = "Learns from SOURCE and scores the predictions for TEST. Without TEST, it "
                   "splits SOURCE into 5 folds, or as --folds or --holdout say. Without -k or "
                   "--radius, Kith chooses the settings, from rows that are not being scored.",
    .examples = "  kith eval passengers.csv --label Survived\n"
                "  kith eval train.csv test.csv -k 3\n"
                "  kith eval flowers.csv --label species -k 10 --holdout 0.3\n"
                "  kith eval houses.csv --label price --interval 0.9 --report houses.html\n"
                "  kith eval train-images-idx3-ubyte.gz t10k-images-idx3-ubyte.gz -k 3 --json\n",
    .run = run_eval,
};
