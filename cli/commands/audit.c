#include "commands/command.h"
#include "commands/steps/fitting.h"
#include "commands/steps/report.h"
#include "output/progress.h"
#include "output/remedies.h"
#include "output/results/results.h"

enum { DEFAULT_LISTED = 10 };

/* Outliers and duplicates need no label, so failing to find one unasked is only a warning. */
static exit_code create_model(session *work)
{
    const kith_schema_options *roles = &work->asked->roles;
    kith_error error;
    kith_status status = session_create_model(work, is_none(roles->label), &error);
    bool may_do_without =
        status == KITH_ERR_DATA && !roles->label && !work->source.labels && !roles->task;
    if (!may_do_without || session_create_model(work, true, NULL) != KITH_OK)
        return log_outcome(status, &work->diagnostics, &error);
    log_outcome(KITH_OK, &work->diagnostics, NULL);
    log_warning("labels are not checked: %s%s", error.message, remedy_for(&error.cause).text);
    return SUCCESS;
}

/* The model never votes, so its k is given only to keep it from being tuned, and to calibrate LSH.
 */
static exit_code fit_for_audit(session *work)
{
    kith_fit_options fitting = fit_options_of(work, true);
    size_t k = fitting.parameters.k;
    fitting.parameters.k = limit_k(work, k ? k : KITH_AUDIT_NEIGHBOURS);
    fitting.scales_as_labelled = !work->is_loaded;
    return fit_model(work, &fitting);
}

static exit_code run_audit(session *work, output *out)
{
    const settings *asked = work->asked;
    exit_code code = session_read_files(work, TO_LEARN);
    if (!code && !work->is_loaded)
        code = create_model(work);
    if (!code)
        code = report_check(work, out);
    if (!code)
        code = fit_for_audit(work);
    if (code)
        return code;

    kith_audit_options auditing = {.n_neighbours = asked->parameters.k,
                                   .max_listed = asked->n_listed ? asked->n_listed : DEFAULT_LISTED,
                                   .with_values = asked->report && report_images(work).width > 0,
                                   .run = with_progress};
    progress_begin("auditing");
    kith_audit *audit = NULL;
    kith_error error;
    code = log_outcome(kith_model_audit(work->model, &auditing, &audit, &error), NULL, &error);
    if (!code)
        code = report_write(work,
                            (kith_report_options){.audit = audit, .words.command = "kith audit"});
    kith_model_info model = kith_model_describe(work->model);
    if (!code && asked->given[OPTION_JSON])
        audit_write_json(audit, &model, work->is_loaded, out);
    else if (!code)
        audit_write_text(audit, &model, out);
    kith_result_free(audit);
    return code;
}

const command_spec audit_command = {
    .name = "audit",
    .bit = FOR_AUDIT,
    .operands = "SOURCE",
    .min_files = 1,
    .max_files = 1,
    .summary = "list doubtful labels, outliers and duplicates",
    .description = "Compares each row of SOURCE with its 15 nearest, or as many as -k says, and "
                   "lists the rows whose labels those contradict, the rows that are far from all "
                   "others, and the rows that are repeated. The last two need no label. Each list "
                   "shows the worst 10, or as many as --top says.",
    .examples = "  kith audit passengers.csv --label Survived\n"
                "  kith audit train-images-idx3-ubyte.gz --top 40 --report audit.html\n"
                "  kith audit readings.csv --label none --json\n",
    .run = run_audit,
};
