#include "commands/command.h"

enum { DEFAULT_LISTED = 10 };

/* Outliers and duplicates need no label, so failing to find one unasked is only a warning. */
static void create_model(session *work)
{
    const kith_schema_options *roles = &work->asked->roles;
    kith_status status = session_create_model(work, is_none(roles->label));
    kith_error error = work->error;
    if (status == KITH_ERR_DATA && !roles->label && !work->source.labels && !roles->task &&
        session_create_model(work, true) == KITH_OK) {
        check(work, KITH_OK);
        log_warning("labels are not checked: %s%s", error.message, remedy_for(&error.cause).text);
        return;
    }
    work->error = error;
    check(work, status);
}

static void run_audit(session *work)
{
    const settings *asked = work->asked;
    session_read_files(work, TO_LEARN);
    if (!work->is_loaded)
        create_model(work);
    report_open(work);

    /* The model never votes. Its k only keeps it from being tuned, and calibrates a recall. */
    kith_fit_options fitting = fit_options_of(work, true);
    size_t k = asked->parameters.k;
    fitting.parameters.k = limit_k(work, k ? k : KITH_AUDIT_NEIGHBOURS);
    fitting.scales_as_labelled = !work->is_loaded;
    fit_model(work, fitting);

    kith_audit_options auditing = {.n_neighbours = k,
                                   .max_listed = asked->n_listed ? asked->n_listed : DEFAULT_LISTED,
                                   .with_values = asked->report && report_images(work).width > 0,
                                   .run = with_progress};
    progress_begin("auditing");
    KITH_SCOPED_RESULT kith_audit *audit = NULL;
    check(work, kith_model_audit(work->model, &auditing, &audit, &work->error));
    report_write(work, (kith_report_options){.audit = audit, .words.command = "kith audit"});
    kith_model_info model = kith_model_describe(work->model);
    if (work->as_json)
        audit_write_json(audit, &model, work->is_loaded, work->out);
    else
        audit_write_text(audit, &model, work->out);
}

const command_spec audit_command = {
    .name = "audit",
    .bit = FOR_AUDIT,
    .operands = "SOURCE",
    .summary = "list doubtful labels, outliers and duplicates",
    .description = "Compares each row of SOURCE with its 15 nearest, or as many as -k says, and "
                   "lists the rows whose labels those contradict, the rows that lie apart from "
                   "them, and the rows that are repeated. The last two need no label. Each list "
                   "shows the worst 10, or as many as --top says.",
    .examples = "  kith audit passengers.csv --label Survived\n"
                "  kith audit train-images-idx3-ubyte.gz --top 40 --report audit.html\n"
                "  kith audit readings.csv --label none --json\n",
    .run = run_audit,
};
