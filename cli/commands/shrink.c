#include "commands/command.h"
#include "commands/steps/report.h"
#include "commands/steps/save.h"
#include "output/progress.h"
#include "output/results/results.h"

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
        return usage_error(
            "--rows does not apply to --method %s, which finds its own number of rows",
            kith_pruning_name(size.pruning));
    if (asked->output && strcmp(asked->output, "-") == 0)
        return usage_error("the table of sizes and the model cannot both go to standard output");
    if (!names_one_size(asked))
        return SUCCESS;
    if (size.pruning == KITH_PRUNE_CENTRES && !asked->given[OPTION_ROWS])
        return usage_error("--method centres needs their number, such as --rows 10%%");
    if (asked->given[OPTION_PROJECTION] && !asked->given[OPTION_DIMS])
        return usage_error("--projection needs the number of dimensions, such as --dims 50");
    if (size.variance > 0 && size.projection == KITH_PROJECT_RANDOM)
        return usage_error(
            "--projection random needs a count of dimensions, such as --dims 50, not a share");
    return SUCCESS;
}

static exit_code fail_max_loss(const settings *asked, const kith_size_table *table)
{
    const kith_size_cost *best = NULL;
    for (const kith_size_cost *cost = table->sizes; cost < table->sizes + table->n_sizes; cost++)
        if (cost->file_bytes < table->full.file_bytes && (!best || cost->loss < best->loss))
            best = cost;
    if (!best)
        return fail("none of the sizes that were tried makes a smaller file than the full model");
    return fail("no smaller model is within --max-loss %s: the nearest, %s, loses %.2f points",
                kith_numeral_of_double(asked->max_loss).text, size_as_flags(&best->size).text,
                best->loss);
}

/* `shrunken` may be NULL. */
static exit_code shrink(session *work, kith_model **shrunken, kith_size_table **table)
{
    const settings *asked = work->asked;
    kith_shrink_options shrinking = {.size = size_asked_for(asked),
                                     .has_max_loss = asked->given[OPTION_MAX_LOSS],
                                     .max_loss = asked->max_loss,
                                     .parameters = asked->parameters,
                                     .test = work->second.table,
                                     .test_labels = work->second.labels,
                                     .holdout = asked->split.holdout,
                                     .diagnostics = &work->diagnostics,
                                     .run = with_progress};
    progress_begin(names_one_size(asked) ? "shrinking" : "trying sizes");
    kith_error error;
    kith_status status = kith_model_shrink(work->model, &shrinking, shrunken, table, &error);
    exit_code code = log_outcome(status, &work->diagnostics, &error);
    return !code && shrinking.has_max_loss && !(*table)->picked ? fail_max_loss(asked, *table)
                                                                : code;
}

static exit_code shrink_and_save(session *work, kith_size_table **table)
{
    const settings *asked = work->asked;
    bool picks_size = names_one_size(asked) || asked->given[OPTION_MAX_LOSS];
    if (!asked->output || !picks_size) {
        exit_code code = shrink(work, NULL, table);
        if (!code && asked->output)
            log_warning(
                "nothing was saved to %s: pick a size with --dims, --rows, --method or --max-loss",
                asked->output);
        else if (!code && picks_size)
            log_warning("nothing was saved: give -o MODEL");
        return code;
    }

    output file;
    exit_code code = model_file_open(asked, &file);
    if (code)
        return code;
    kith_model *shrunken = NULL;
    code = shrink(work, &shrunken, table);
    code = model_file_close(&file, shrunken, code);
    kith_model_free(shrunken);
    return code;
}

static exit_code write_report(const session *work, const kith_size_table *table)
{
    kith_arena memory = {0};
    const char **flags = or_exit(kith_arena_take(&memory, table->n_sizes, sizeof *flags));
    for (size_t i = 0; i < table->n_sizes; i++)
        flags[i] = kith_arena_text(&memory, size_as_flags(&table->sizes[i].size).text);
    kith_report_options page = {
        .sizes = table,
        .is_saved = work->asked->output != NULL,
        .words = {.command = "kith shrink", .settings = "flags", .sizes = flags}};
    exit_code code = memory.failed ? fail("out of memory") : report_write(work, page);
    kith_arena_release(&memory);
    return code;
}

static exit_code run_shrink(session *work, output *out)
{
    const settings *asked = work->asked;
    kith_size_table *table = NULL;
    exit_code code = check_flags(asked);
    if (!code)
        code = session_load(work, asked->second ? TO_EVALUATE : TO_LEARN);
    if (!code)
        code = report_check(work, out);
    if (!code)
        code = shrink_and_save(work, &table);
    if (!code)
        code = write_report(work, table);
    if (!code && asked->given[OPTION_JSON])
        sizes_write_json(table, out);
    else if (!code)
        sizes_write_text(table, !names_one_size(asked), out);
    kith_result_free(table);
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
