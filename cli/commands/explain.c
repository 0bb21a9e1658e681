#include "commands/command.h"

/* Without --top: few enough that the prediction stays within a screen or two. */
enum { DEFAULT_LISTED = 20 };

static size_t find_row_by_id(const session *work, const char *id)
{
    const kith_table *table = work->second.table;
    const kith_table_info *queries = kith_table_describe(table);
    if (work->asked->row)
        usage_error("--row and --row-id both name a row: give one of them");
    if (work->id_column == KITH_NO_COLUMN)
        usage_error("--row-id needs a column of ids in both files (--id), but %s has none: count "
                    "its rows with --row",
                    queries->source);
    char buffer[KITH_CELL_BYTES];
    size_t found = SIZE_MAX;
    for (size_t row = 0; row < queries->n_rows; row++) {
        if (strcmp(kith_table_text(table, row, work->id_column, buffer), id) != 0)
            continue;
        if (found != SIZE_MAX)
            usage_error("rows %zu and %zu of %s both have the id %s: pick one with --row",
                        found + 1, row + 1, queries->source, kith_quote(id).text);
        found = row;
    }
    if (found == SIZE_MAX)
        usage_error("no row of %s has the id %s: its ids are like %s", queries->source,
                    kith_quote(id).text,
                    kith_quote(kith_table_text(table, 0, work->id_column, buffer)).text);
    return found;
}

/* Counted from 0. */
static size_t find_row(const session *work)
{
    if (work->asked->row_id)
        return find_row_by_id(work, work->asked->row_id);
    const kith_table_info *queries = kith_table_describe(work->second.table);
    kith_numeral n_rows = kith_with_commas(queries->n_rows);
    if (!work->asked->row && queries->n_rows > 1)
        usage_error("%s has %s rows: say which to explain, as in --row 1%s", queries->source,
                    n_rows.text, work->id_column == KITH_NO_COLUMN ? "" : ", or with --row-id");
    if (work->asked->row > queries->n_rows)
        usage_error("--row %zu is past the end of %s, which has %s row%s", work->asked->row,
                    queries->source, n_rows.text, kith_plural(queries->n_rows));
    return work->asked->row ? work->asked->row - 1 : 0;
}

static void run_explain(session *work)
{
    const settings *asked = work->asked;
    session_load(work, TO_PREDICT);
    const size_t row = find_row(work);
    if (asked->report)
        report_open(work);
    else
        report_check_images(work);
    fit_model(work, fit_options_of(work, true));

    kith_explain_options explaining = {.max_neighbours = asked->n_listed,
                                       .with_values = report_images(work).width > 0,
                                       .filter = asked->filter,
                                       .diagnostics = &work->diagnostics};
    if (!asked->n_listed && !work->as_json)
        explaining.max_neighbours = DEFAULT_LISTED;
    KITH_SCOPED_RESULT kith_explanation *why = NULL;
    check(work, kith_model_explain(work->model, work->second.table, row, &explaining, &why,
                                   &work->error));
    report_write(work, (kith_report_options){.explanation = why, .words.command = "kith explain"});

    explained_query result = {.why = why,
                              .model = kith_model_describe(work->model),
                              .is_of_model_file = work->is_loaded,
                              .queries = work->second.table,
                              .id_column = work->id_column,
                              .compares_all = asked->n_listed > 0,
                              .images = report_images(work)};
    kith_images_find_range(&result.images, work->model, &lasting_memory);
    if (lasting_memory.failed)
        fail("out of memory");
    (work->as_json ? explanation_write_json : explanation_write_text)(&result, work->out);
}

const command_spec explain_command = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .operands = "SOURCE QUERIES",
    .second_file = IS_REQUIRED,
    .summary = "show the rows behind one prediction",
    .description = "Predicts the row of QUERIES that --row or --row-id names, as kith predict "
                   "would, and shows why: the vote, what each of the query's values adds to the "
                   "prediction, and the neighbours with their values beside the query's.",
    .examples = "  kith explain passengers.csv new.csv --row 3\n"
                "  kith explain survival.kith new.csv --row-id 894 --report why.html\n",
    .run = run_explain,
};
