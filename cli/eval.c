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
        session_tell_model(work, &evaluation->model);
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

/* A high accuracy can hide a model that has learned nothing, or ignores the rare classes. */
static void tell_weaknesses(const scores *result)
{
    const kith_evaluation *evaluation = &result->evaluation;
    const kith_classification_score *score = &evaluation->classification;
    const char *const *names = result->scored.class_names;
    bool balanced = evaluation->model.options.balanced;
    size_t n_occurring = 0, n_ignored = 0, first_ignored = 0;
    for (size_t i = 0; i < result->scored.n_classes; i++) {
        const kith_class_score *own = &evaluation->per_class[i];
        n_occurring += own->n_true > 0;
        if (own->n_true > 0 && own->n_predicted == 0 && i < result->n_learned_classes &&
            !n_ignored++)
            first_ignored = i;
    }
    if (n_occurring > 1 && score->n_correct <= evaluation->per_class[score->majority_class].n_true)
        tell_warning(
            "the model does no better than the majority baseline, which always answers '%s'%s",
            names[score->majority_class],
            balanced ? ", in plain accuracy: judge --balanced by the balanced accuracy" : "");
    const char *advice = balanced ? "" : ": --balanced gives rare classes more say";
    if (n_ignored == 1)
        tell_warning("the model never predicts the class '%s'%s", names[first_ignored], advice);
    else if (n_ignored > 1)
        tell_warning("the model never predicts %s classes, such as '%s'%s",
                     numeral_with_commas(n_ignored).text, names[first_ignored], advice);
}

static exit_code run_eval(session *work, output *out)
{
    exit_code code = session_load(work, TO_EVALUATE);
    if (code)
        return code;

    scores result = {
        .was_chosen = work->model_options.choose != 0,
        .n_learned_classes = kith_dataset_describe(work->training).n_classes,
        .scored = kith_dataset_describe(work->queries ? work->queries : work->training),
    };
    kith_split split;
    if (work->queries) {
        code = score_on_test(work, &result.evaluation);
    } else {
        split = choose_split(work->asked);
        result.split = &split;
        size_t n_duplicates;
        code = session_tell_duplicates(work, &n_duplicates);
        if (!code)
            code = score_on_split(work, &split, &result.evaluation);
    }
    if (code)
        return code;

    session_tell_outside(work, result.evaluation.n_outside, result.evaluation.n_test);
    if (result.scored.task == KITH_CLASSIFY)
        tell_weaknesses(&result);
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
    .min_files = 1,
    .max_files = 2,
    .summary = "score a model on rows that it has not seen",
    .description = "Learns from SOURCE and scores the predictions for TEST. Without TEST, it "
                   "splits SOURCE into 5 folds, or as --folds or --holdout say. Without -k or "
                   "--radius, Kith chooses the settings, from rows that are not being scored.",
    .examples = "  kith eval passengers.csv --label Survived\n"
                "  kith eval train.csv test.csv -k 3\n"
                "  kith eval flowers.csv --label species -k 10 --holdout 0.3\n"
                "  kith eval train-images-idx3-ubyte.gz t10k-images-idx3-ubyte.gz -k 3 --json\n",
    .run = run_eval,
};
