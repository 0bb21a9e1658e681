#include "command.h"
#include "progress.h"
#include "scores.h"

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

static exit_code score_on_split(session *work, const kith_split *split, kith_evaluation *evaluation)
{
    progress_begin("scoring");
    kith_error error;
    kith_status status =
        kith_dataset_evaluate(work->training, &work->model_options, split, evaluation, &error);
    if (status == KITH_OK)
        session_tell_model(work, &evaluation->model, evaluation->scale_varies);
    return tell_status(status, &error);
}

static exit_code score_on_test(session *work, kith_evaluation *evaluation)
{
    exit_code code = session_fit(work);
    if (code)
        return code;
    progress_begin("scoring");
    kith_error error;
    return tell_status(kith_model_evaluate(work->model, work->queries, evaluation, &error), &error);
}

static exit_code run_eval(session *work, output *out)
{
    exit_code code = session_load(work, TO_EVALUATE);
    if (code)
        return code;

    scores result = {
        .model = &work->model_options,
        .scored = kith_dataset_describe(work->queries ? work->queries : work->training),
    };
    kith_split split;
    if (work->queries) {
        code = score_on_test(work, &result.evaluation);
    } else {
        split = choose_split(work->asked);
        result.split = &split;
        code = score_on_split(work, &split, &result.evaluation);
    }
    if (code)
        return code;

    session_tell_outside(work, result.evaluation.n_outside, result.evaluation.n_test);
    if (work->asked->given[OPTION_JSON])
        scores_write_json(&result, out);
    else
        scores_write_text(&result, out);
    kith_evaluation_free(&result.evaluation);
    return SUCCESS;
}

const command_spec eval_command = {
    .name = "eval",
    .bit = FOR_EVAL,
    .operands = "SOURCE [TEST]",
    .needs_k_or_radius = true,
    .summary = "score a model on rows that it has not seen",
    .description = "Learns from SOURCE and scores the predictions for TEST. Without TEST, it "
                   "splits SOURCE into folds or holds out a share of it. Give -k or --radius.",
    .examples = "  kith eval train.csv test.csv -k 3\n"
                "  kith eval flowers.csv --label species -k 10 --holdout 0.3\n"
                "  kith eval train-images-idx3-ubyte.gz t10k-images-idx3-ubyte.gz -k 3 --json\n",
    .run = run_eval,
};
