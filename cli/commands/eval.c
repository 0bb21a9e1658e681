#include "command.h"
#include "progress.h"
#include "report/report.h"
#include "shrink/shrinkage.h"

enum { DEFAULT_FOLDS = 5 };

static kith_split choose_split(const settings *asked)
{
    kith_split split = asked->split;
    if (!asked->given[OPTION_FOLDS] && !asked->given[OPTION_HOLDOUT]) {
        split.n_folds = DEFAULT_FOLDS;
        tell_choice("with no TEST file, scoring by %d folds (--folds, --holdout)", DEFAULT_FOLDS);
    }
    if (!asked->given[OPTION_SEED])
        tell_choice("rows are split at random with seed 0 (--seed)");
    return split;
}

/* Only --interval and --report need more than the scores. */
static kith_status evaluate(const session *work, scores *result, kith_error *error)
{
    const settings *asked = work->asked;
    kith_review_options review = asked->report ? report_review_options() : (kith_review_options){0};
    review.level = asked->interval;
    bool is_plain = !asked->report && !asked->given[OPTION_INTERVAL];
    if (!result->split && is_plain)
        return kith_model_evaluate(work->model, work->queries, &result->evaluation, error);
    if (!result->split)
        return kith_model_review(work->model, work->queries, &review, &result->evaluation,
                                 &result->review, error);
    if (is_plain)
        return kith_dataset_evaluate(work->training, &work->model_options, result->split,
                                     &result->evaluation, error);
    return kith_dataset_review(work->training, &work->model_options, result->split, &review,
                               &result->evaluation, &result->review, error);
}

static void tell_repeats(const kith_evaluation *evaluation)
{
    if (evaluation->n_repeats > 0)
        tell_choice("%s of %s test rows %s at distance 0 from a training row, which can flatter "
                    "the score",
                    numeral_with_commas(evaluation->n_repeats).text,
                    numeral_with_commas(evaluation->n_test).text,
                    evaluation->n_repeats == 1 ? "is" : "are");
}

static exit_code score(session *work, scores *result)
{
    exit_code code =
        result->split ? session_tell_duplicates(work, &result->n_duplicates) : session_fit(work);
    if (code)
        return code;
    progress_begin("scoring");
    kith_error error;
    kith_status status = evaluate(work, result, &error);
    if (status == KITH_OK && result->split)
        session_tell_model(work, &result->evaluation.model);
    else if (status == KITH_OK)
        tell_repeats(&result->evaluation);
    return tell_status(status, &error);
}

static void tell_weaknesses(const scores *result)
{
    weaknesses found = scores_weaknesses(result);
    bool balanced = result->evaluation.model.options.balanced;
    if (found.is_no_better)
        tell_warning(
            "the model does no better than the majority baseline, which always answers '%s'%s",
            result->scored.class_names[result->evaluation.classification.majority_class],
            balanced ? ", in plain accuracy: judge --balanced by the balanced accuracy" : "");
    const char *advice = balanced ? "" : ": --balanced gives rare classes more say";
    if (found.n_ignored == 1)
        tell_warning("the model never predicts the class '%s'%s", found.first_ignored, advice);
    else if (found.n_ignored > 1)
        tell_warning("the model never predicts %s classes, such as '%s'%s",
                     numeral_with_commas(found.n_ignored).text, found.first_ignored, advice);
}

static exit_code run_eval(session *work, output *out)
{
    exit_code code = session_load(work, TO_EVALUATE);
    if (!code && !work->queries)
        code = shrinkage_check_unpruned(work->saved);
    if (!code)
        code = report_check(work, out);
    if (code)
        return code;

    scores result = {
        .was_chosen = work->model_options.choose != 0,
        .n_learned_classes = kith_dataset_describe(work->training).n_classes,
        .scored = kith_dataset_describe(work->queries ? work->queries : work->training),
    };
    kith_split split;
    if (!work->queries) {
        split = choose_split(work->asked);
        result.split = &split;
    }
    code = score(work, &result);
    if (code)
        return code;

    session_tell_outside(work, result.evaluation.n_outside, result.evaluation.n_test);
    if (result.scored.task == KITH_CLASSIFY)
        tell_weaknesses(&result);
    code = report_eval(work, &result);
    if (!code && work->asked->given[OPTION_JSON])
        scores_write_json(&result, out);
    else if (!code)
        scores_write_text(&result, out);
    kith_review_free(&result.review);
    kith_evaluation_free(&result.evaluation);
    return code;
}

const command_spec eval_command = {
    .name = "eval",
    .bit = FOR_EVAL,
    .operands = "SOURCE [TEST]",
    .min_files = 1,
    .max_files = 2,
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
