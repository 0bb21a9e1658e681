#include "command.h"
#include "model_file.h"
#include "model_options.h"
#include "progress.h"
#include "report/report.h"
#include "sizes.h"

#include <string.h>

static kith_size size_asked_for(const settings *asked)
{
    kith_pruning pruning = asked->given[OPTION_ROWS] ? KITH_PRUNE_CENTRES : KITH_PRUNE_NONE;
    if (asked->given[OPTION_METHOD])
        pruning = (kith_pruning)(KITH_PRUNE_CENTRES + asked->method);
    return (kith_size){.n_dims = asked->dims.count,
                       .variance = asked->dims.share,
                       .projection = asked->projection,
                       .pruning = pruning,
                       .n_rows = asked->rows.count,
                       .row_share = asked->rows.share};
}

/* Centres are no size without --rows, but only the kind of sizes to try. */
static bool names_one_size(const settings *asked)
{
    return !asked->given[OPTION_MAX_LOSS] &&
           (asked->given[OPTION_DIMS] || asked->given[OPTION_ROWS] ||
            size_asked_for(asked).pruning > KITH_PRUNE_CENTRES);
}

static exit_code check_flags(const settings *asked)
{
    kith_size size = size_asked_for(asked);
    if (asked->given[OPTION_ROWS] && size.pruning != KITH_PRUNE_CENTRES)
        return refuse("--rows does not apply to --method %s, which finds its own number of rows",
                      kith_pruning_name(size.pruning));
    if (asked->output && strcmp(asked->output, "-") == 0)
        return refuse("the table of sizes and the model cannot both go to standard output");
    if (!names_one_size(asked))
        return SUCCESS;
    if (size.pruning == KITH_PRUNE_CENTRES && !asked->given[OPTION_ROWS])
        return refuse("--method centres needs their number, such as --rows 10%%");
    if (asked->given[OPTION_PROJECTION] && !asked->given[OPTION_DIMS])
        return refuse("--projection needs the number of dimensions, such as --dims 50");
    if (size.variance > 0 && size.projection == KITH_PROJECT_RANDOM)
        return refuse(
            "--projection random needs a count of dimensions, such as --dims 50, not a share");
    return SUCCESS;
}

static exit_code load(session *work)
{
    const settings *asked = work->asked;
    exit_code code = session_load(work, asked->second ? TO_EVALUATE : TO_LEARN);
    if (!code && asked->second && work->saved) /* it is learnt afresh, even with a TEST file */
        code = model_options_settle(work, TO_LEARN);
    return code;
}

static exit_code try_sizes(const session *work, const kith_shrink_options *shrinking,
                           shrink_outcome *outcome)
{
    const settings *asked = work->asked;
    kith_size like = size_asked_for(asked);
    progress_begin("trying sizes");
    kith_error error;
    kith_status status =
        kith_dataset_try_sizes(work->training, &like, shrinking, &outcome->table, &error);
    if (status != KITH_OK)
        return tell_status(status, &error);
    tell_notes(outcome->table.notes);
    if (asked->given[OPTION_MAX_LOSS])
        outcome->picked = kith_size_table_pick(&outcome->table, asked->max_loss);
    if (outcome->picked)
        outcome->made = *outcome->picked;
    return SUCCESS;
}

static exit_code refuse_loss(const settings *asked, const kith_size_table *table)
{
    const kith_size_trial *best = NULL;
    for (const kith_size_trial *trial = table->trials; trial < table->trials + table->n_trials;
         trial++)
        if (trial->file_bytes < table->full.file_bytes && (!best || trial->loss < best->loss))
            best = trial;
    if (!best)
        return fail("none of the sizes that were tried makes a smaller file than the full model");
    return fail("no smaller model is within --max-loss %s: the nearest, %s, loses %.2f points",
                numeral_of_double(asked->max_loss).text, sizes_as_flags(&best->size).text,
                best->loss);
}

/* Leaves `*made` NULL if there is only a table to show. */
static exit_code shrink(session *work, const char *name, shrink_outcome *outcome,
                        kith_snapshot **made)
{
    const settings *asked = work->asked;
    kith_shrink_options shrinking = {.model = work->model_options,
                                     .keeps_k = asked->given[OPTION_K],
                                     .validation = work->queries,
                                     .holdout = asked->split.holdout};
    exit_code code = outcome->is_ladder ? try_sizes(work, &shrinking, outcome) : SUCCESS;
    if (code)
        return code;
    outcome->task = kith_dataset_describe(work->training).task;
    if (asked->given[OPTION_MAX_LOSS] && !outcome->picked)
        return refuse_loss(asked, &outcome->table);
    if (outcome->is_ladder && !(outcome->picked && asked->output))
        return SUCCESS;

    kith_size size = outcome->picked ? outcome->picked->size : size_asked_for(asked);
    kith_size_table cost = {0};
    progress_begin("shrinking");
    kith_error error;
    kith_status status =
        kith_dataset_shrink(work->training, &size, &shrinking, name, made, &cost, &error);
    if (status != KITH_OK)
        return tell_status(status, &error);
    outcome->made = cost.trials[0];
    if (outcome->is_ladder) {
        kith_size_table_free(&cost);
    } else {
        tell_notes(cost.notes);
        outcome->table = cost;
    }
    return SUCCESS;
}

static exit_code shrink_and_save(session *work, shrink_outcome *outcome, kith_snapshot **made)
{
    const settings *asked = work->asked;
    bool has_result = !outcome->is_ladder || asked->given[OPTION_MAX_LOSS];
    if (!asked->output || !has_result) {
        exit_code code = shrink(work, "the shrunken model", outcome, made);
        if (!code && asked->output)
            tell_warning(
                "nothing was saved to %s: pick a size with --dims, --rows, --method or --max-loss",
                asked->output);
        else if (!code && has_result)
            tell_warning("nothing was saved: give -o MODEL");
        return code;
    }

    output file;
    exit_code code = model_file_open(asked, &file);
    if (code)
        return code;
    code = shrink(work, file.name, outcome, made);
    return model_file_close(&file, *made, code);
}

static exit_code run_shrink(session *work, output *out)
{
    const settings *asked = work->asked;
    shrink_outcome outcome = {.is_ladder = !names_one_size(asked)};
    kith_snapshot *made = NULL;
    exit_code code = check_flags(asked);
    if (!code)
        code = load(work);
    if (!code)
        code = report_check(work, out);
    if (!code)
        code = shrink_and_save(work, &outcome, &made);
    if (!code) {
        const kith_size_trial *saved = outcome.is_ladder ? outcome.picked : outcome.table.trials;
        code = report_shrink(work, &outcome.table, asked->output ? saved : NULL);
    }
    if (!code && asked->given[OPTION_JSON])
        sizes_write_json(&outcome, out);
    else if (!code)
        sizes_write_text(&outcome, out);
    kith_snapshot_free(made);
    kith_size_table_free(&outcome.table);
    return code;
}

const command_spec shrink_command = {
    .name = "shrink",
    .bit = FOR_SHRINK,
    .operands = "SOURCE [TEST]",
    .min_files = 1,
    .max_files = 2,
    .writes_model = true,
    .summary = "fewer rows or dimensions, and what that costs",
    .description = "Makes a smaller model, which takes the same columns, and saves it to -o MODEL. "
                   "Without --dims, --rows or --method, it lists a range of sizes with their "
                   "scores, from which --max-loss can pick. Scores are on TEST, or on held-out "
                   "rows. Unless -k is given, k is chosen again afterwards.",
    .examples = "  kith shrink digits.csv\n"
                "  kith shrink digits.csv --max-loss 0.5 -o small.kith\n"
                "  kith shrink digits.csv --dims 20 --rows 10% -o small.kith\n"
                "  kith shrink full.kith --method condense -o small.kith\n",
    .run = run_shrink,
};
