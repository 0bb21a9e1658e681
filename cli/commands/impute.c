#include "commands/command.h"

#include "output/records.h"
#include "report/glyph.h"
#include "table/place.h"

/* A model would put the mean in each gap, and says so. Here that is not what happens. */
static void create_model(session *work)
{
    kith_status status = session_create_model(work, true);
    for (size_t i = 0; i < work->diagnostics.n_items; i++) {
        const kith_diagnostic *item = &work->diagnostics.items[i];
        if (item->cause.code != KITH_CODE_IMPUTED)
            log_diagnostic(item);
    }
    kith_diagnostics_free(&work->diagnostics);
    check(work, status);
    const kith_model_info model = kith_model_describe(work->model);
    if (!work->asked->roles.label &&
        kith_column_of_role(model.like, model.roles, KITH_ROLE_LABEL) == KITH_NO_COLUMN)
        log_choice("no column is set aside as the label: name any that will be predicted, so that "
                   "it does not leak into the others (--label COL)");
}

static void log_filled(const kith_table *table, const kith_imputation *filled)
{
    kith_list columns = {0};
    for (size_t i = 0; i < filled->n_columns; i++) {
        const kith_filled_column *each = &filled->columns[i];
        const kith_phrase name = kith_column_phrase(table, each->column);
        kith_list_add(&columns, name);
        log_line(LOG_DETAIL, "column %s: %s gap%s, each from %zu neighbour%s", name.text,
                 kith_with_commas(each->n_cells).text, kith_plural(each->n_cells), each->k,
                 kith_plural(each->k));
    }
    if (filled->n_cells == 0)
        log_choice("there is no gap to fill");
    else
        log_choice("filled %s gap%s, in column%s %s", kith_with_commas(filled->n_cells).text,
                   kith_plural(filled->n_cells), kith_plural(columns.n_items), columns.phrase.text);
}

/* A terminal gets its control characters escaped, and a file gets them as they are. */
static bool show(void *context, const void *bytes, size_t n_bytes)
{
    char *text = allocate(n_bytes + 1, 1);
    memcpy(text, bytes, n_bytes);
    for (const char *at = text; *at;)
        if (is_tab_or_line_end(at)) {
            output_bytes(context, at++, 1);
        } else {
            kith_glyph shown = kith_glyph_next(&at);
            output_bytes(context, shown.bytes, shown.n_bytes);
        }
    return true;
}

static void run_impute(session *work)
{
    const settings *asked = work->asked;
    work->keeps_text = true;
    session_read_files(work, TO_SEARCH);
    if (work->is_loaded)
        usage_error("%s is a model file: give the table itself", asked->source);
    const kith_table *table = work->source.table;
    if (target_check_table(asked, kith_table_describe(table)))
        work->text.text.n_bytes = 0;
    create_model(work);

    kith_impute_options imputing = {.k = asked->parameters.k,
                                    .seed = asked->parameters.seed,
                                    .diagnostics = &work->diagnostics,
                                    .run = with_progress};
    progress_begin("imputing");
    KITH_SCOPED_RESULT kith_imputation *filled = NULL;
    check(work, kith_model_impute(work->model, &imputing, &filled, &work->error));
    if (work->out->is_terminal)
        work->text.encoding = NULL;
    check(work, kith_table_write_filled(table, &work->text, filled,
                                        work->out->is_terminal ? show : output_take, work->out,
                                        &work->error));
    log_filled(table, filled);
    if (work->text.text.n_bytes == 0 || input_has_workbook(&work->source))
        log_choice("the table is written as CSV");
}

const command_spec impute_command = {
    .name = "impute",
    .bit = FOR_IMPUTE,
    .operands = "TABLE",
    .writes_table = true,
    .summary = "fill the gaps in a table",
    .description = "Writes TABLE again, with each missing number, date and category filled from "
                   "the rows most like its own, and every other cell as it was typed. A filled "
                   "value is one that its column already has. The label, ids and free text are "
                   "not filled, and play no part in filling.",
    .examples = "  kith impute survey.csv -o filled.csv\n"
                "  kith impute passengers.csv --label Survived -o filled.csv\n",
    .run = run_impute,
};
