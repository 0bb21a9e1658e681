#include "commands/command.h"
#include "commands/steps/fitting.h"
#include "commands/steps/report.h"
#include "output/results/results.h"

/* Without --top: few enough that the prediction stays within a screen or two. */
enum { DEFAULT_LISTED = 20 };

static exit_code check_row(const session *work)
{
    const kith_table_info *queries = kith_table_describe(work->second.table);
    kith_numeral n_rows = kith_with_commas(queries->n_rows);
    if (!work->asked->row && queries->n_rows > 1)
        return usage_error("%s has %s rows: say which to explain, as in --row 1", queries->source,
                           n_rows.text);
    if (work->asked->row > queries->n_rows)
        return usage_error("--row %zu is past the end of %s, which has %s row%s", work->asked->row,
                           queries->source, n_rows.text, kith_plural(queries->n_rows));
    return SUCCESS;
}

static void write_explanation(const session *work, const kith_explanation *why, output *out)
{
    explained_query result = {.why = why,
                              .model = kith_model_describe(work->model),
                              .is_of_model_file = work->is_loaded,
                              .queries = work->second.table,
                              .id_column = work->id_column,
                              .compares_all = work->asked->n_listed > 0,
                              .images = report_images(work)};
    if (work->asked->given[OPTION_JSON]) {
        explanation_write_json(&result, out);
        return;
    }
    kith_arena memory = {0};
    kith_images_find_range(&result.images, work->model, &memory);
    or_exit(memory.failed ? NULL : &memory);
    kith_arena_release(&memory);
    explanation_write_text(&result, out);
}

static exit_code run_explain(session *work, output *out)
{
    const settings *asked = work->asked;
    exit_code code = session_load(work, TO_PREDICT);
    if (!code)
        code = check_row(work);
    if (!code)
        code = asked->report ? report_check(work, out) : report_check_images(work);
    if (!code)
        code = fit_to_answer(work);
    if (code)
        return code;

    kith_explain_options explaining = {.max_neighbours = asked->n_listed,
                                       .with_values = report_images(work).width > 0,
                                       .diagnostics = &work->diagnostics};
    if (!asked->n_listed && !asked->given[OPTION_JSON])
        explaining.max_neighbours = DEFAULT_LISTED;
    kith_explanation *why = NULL;
    kith_error error;
    kith_status status =
        kith_model_explain(work->model, work->second.table, asked->row ? asked->row - 1 : 0,
                           &explaining, &why, &error);
    code = log_outcome(status, &work->diagnostics, &error);
    if (!code)
        code = report_write(
            work, (kith_report_options){.explanation = why, .words.command = "kith explain"});
    if (!code)
        write_explanation(work, why, out);
    kith_result_free(why);
    return code;
}

const command_spec explain_command = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .operands = "SOURCE QUERIES",
    .min_files = 2,
    .max_files = 2,
    .summary = "show the rows behind one prediction",
    .description = "Predicts the row of QUERIES that --row names, as kith predict would, and shows "
                   "why: the vote, the neighbours with their values beside the query's, and the "
                   "columns that account for most of the distance between them.",
    .examples = "  kith explain passengers.csv new.csv --row 3\n"
                "  kith explain survival.kith new.csv --row 3 --report why.html\n",
    .run = run_explain,
};
