#include "commands/command.h"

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

static void check_flags(const settings *asked, kith_size size, bool is_one_size)
{
    if (asked->given[OPTION_ROWS] && size.pruning != KITH_PRUNE_CENTRES)
        usage_error("--rows does not apply to --method %s, which finds its own number of rows",
                    kith_pruning_name(size.pruning));
    if (asked->output && strcmp(asked->output, "-") == 0)
        usage_error("the table of sizes and the model cannot both go to standard output");
    if (!is_one_size)
        return;
    if (size.pruning == KITH_PRUNE_CENTRES && !asked->given[OPTION_ROWS])
        usage_error("--method centres needs their number, such as --rows 10%%");
    if (asked->given[OPTION_PROJECTION] && !asked->given[OPTION_DIMS])
        usage_error("--projection needs the number of dimensions, such as --dims 50");
    if (size.variance > 0 && size.projection == KITH_PROJECT_RANDOM)
        usage_error(
            "--projection random needs a count of dimensions, such as --dims 50, not a share");
}

static void fail_max_loss(const settings *asked, const kith_size_table *table)
{
    const kith_size_cost *best = NULL;
    for (const kith_size_cost *cost = table->sizes; cost < table->sizes + table->n_sizes; cost++)
        if (cost->file_bytes < table->full.file_bytes && (!best || cost->loss < best->loss))
            best = cost;
    if (!best)
        fail("none of the sizes that were tried makes a smaller file than the full model");
    fail("no smaller model is within --max-loss %s: the nearest, %s, loses %.2f points",
         kith_numeral_of_double(asked->max_loss).text, size_as_flags(&best->size).text, best->loss);
}

static void write_report(session *work, const kith_size_table *table)
{
    const char **flags = allocate(table->n_sizes, sizeof *flags);
    for (size_t i = 0; i < table->n_sizes; i++)
        flags[i] = text_of("%s", size_as_flags(&table->sizes[i].size).text);
    kith_report_words words = {.command = "kith shrink", .settings = "flags", .sizes = flags};
    report_write(work, (kith_report_options){.sizes = table,
                                             .is_saved = work->asked->output != NULL,
                                             .words = words});
}

static void run_shrink(session *work)
{
    const settings *asked = work->asked;
    kith_shrink_options shrinking = {.size = size_asked_for(asked),
                                     .has_max_loss = asked->given[OPTION_MAX_LOSS],
                                     .max_loss = asked->max_loss,
                                     .parameters = asked->parameters,
                                     .holdout = asked->split.holdout,
                                     .diagnostics = &work->diagnostics,
                                     .run = with_progress};
    const bool is_one_size = kith_asks_for_one_size(&shrinking);
    const bool picks_size = is_one_size || shrinking.has_max_loss;
    const bool saves = picks_size && asked->output;
    check_flags(asked, shrinking.size, is_one_size);
    session_load(work, asked->second ? TO_EVALUATE : TO_LEARN);
    report_open(work);
    if (saves)
        model_file_open(work);

    shrinking.test = work->second.table;
    shrinking.test_labels = work->second.labels;
    progress_begin(is_one_size ? "shrinking" : "trying sizes");
    kith_model *shrunken = NULL;
    KITH_SCOPED_RESULT kith_size_table *table = NULL;
    check(work, kith_model_shrink(work->model, &shrinking, saves ? &shrunken : NULL, &table,
                                  &work->error));
    if (shrinking.has_max_loss && !table->picked)
        fail_max_loss(asked, table);

    if (saves)
        model_file_write(work, shrunken);
    else if (asked->output)
        log_warning("nothing was saved to %s: pick a size with --dims, --rows, --method or "
                    "--max-loss",
                    asked->output);
    else if (picks_size)
        log_warning("nothing was saved: give -o MODEL");
    kith_model_free(shrunken);

    write_report(work, table);
    if (work->as_json)
        sizes_write_json(table, work->out);
    else
        sizes_write_text(table, !is_one_size, work->out);
}

const command_spec shrink_command = {
    .name = "shrink",
    .bit = FOR_SHRINK,
    .operands = "SOURCE [TEST]",
    .second_file = IS_OPTIONAL,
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
