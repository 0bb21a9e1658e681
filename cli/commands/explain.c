#include "explain.h"

#include "command.h"
#include "names.h"
#include "report/pictures.h"
#include "report/report.h"

#include <math.h>
#include <stdlib.h>

/* Without --top: few enough that the prediction stays within a screen or two. */
enum { DEFAULT_LISTED = 20 };
enum { MAX_GAPS_NAMED = 12 };

static exit_code check_row(const session *work)
{
    const kith_table_info *queries =
        kith_table_describe(kith_dataset_describe(work->queries).table);
    numeral n_rows = numeral_with_commas(queries->n_rows);
    if (!work->asked->row && queries->n_rows > 1)
        return refuse("%s has %s rows: say which to explain, as in --row 1", queries->source,
                      n_rows.text);
    if (work->asked->row > queries->n_rows)
        return refuse("--row %zu is past the end of %s, which has %s row%s", work->asked->row,
                      queries->source, n_rows.text, plural(queries->n_rows));
    return SUCCESS;
}

/* A query's gaps are filled before it becomes a point, so they show only in the original columns.
 */
static exit_code find_original_gaps(explained *self)
{
    const kith_dataset *original = kith_dataset_original(self->work->training);
    if (original == self->work->training)
        return SUCCESS;
    kith_dataset_info stored = kith_dataset_describe(original);
    if (kith_table_describe(self->queries.table)->is_sparse)
        return SUCCESS;
    double *values = or_exit(calloc(stored.n_features, sizeof *values));
    size_t *columns = feature_columns_of(original), n_gaps = 0;
    kith_dataset *queries;
    kith_error error;
    kith_status status =
        kith_dataset_match_queries(original, self->queries.table, &queries, &error);
    if (status == KITH_OK)
        status = kith_dataset_row_values(queries, self->about.query.row, values, &error);
    for (size_t i = 0; status == KITH_OK && i < stored.n_features; i++)
        if (isnan(values[i]) && n_gaps++ < MAX_GAPS_NAMED)
            phrase_add_item(
                &self->original_gaps, "%s",
                column_heading(&stored, columns[i], phrase_of("column %zu", columns[i] + 1).text));
    if (n_gaps > MAX_GAPS_NAMED)
        phrase_add_item(&self->original_gaps, "and %s more",
                        numeral_with_commas(n_gaps - MAX_GAPS_NAMED).text);
    self->about.n_filled = n_gaps;
    kith_dataset_free(queries);
    free(columns);
    free(values);
    return tell_status(status, &error);
}

static exit_code run_explain(session *work, output *out)
{
    const settings *asked = work->asked;
    exit_code code = session_load(work, TO_PREDICT);
    if (!code)
        code = check_row(work);
    if (!code)
        code = asked->report ? report_check(work, out) : pictures_check(work);
    if (!code)
        code = session_fit(work);
    if (code)
        return code;

    explained result = {.work = work,
                        .model = kith_model_describe(work->model).options,
                        .training = kith_dataset_describe(work->training),
                        .queries = kith_dataset_describe(work->queries)};
    kith_explain_options limits = {.max_neighbours = asked->n_listed};
    if (!asked->n_listed && !asked->given[OPTION_JSON])
        limits.max_neighbours = DEFAULT_LISTED;
    kith_error error;
    kith_status status =
        kith_model_explain(work->model, work->queries, asked->row ? asked->row - 1 : 0, &limits,
                           &result.about, &error);
    if (status != KITH_OK)
        return tell_status(status, &error);
    code = find_original_gaps(&result);
    if (!code)
        code = report_explain(work, &result.about);
    if (!code && asked->given[OPTION_JSON])
        explain_write_json(&result, out);
    else if (!code)
        explain_write_text(&result, out);
    kith_explanation_free(&result.about);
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
