/* --report FILE: one web page that needs no script and no network.
 *
 * Each function does nothing without that flag, and tells its own errors. */
#ifndef KITH_CLI_REPORT_H
#define KITH_CLI_REPORT_H

#include "scores.h"
#include "scores_grid.h"
#include "session.h"

#include <kith/model_insight.h>
#include <kith/model_shrink.h>

/* Refuses a path that cannot be written or would destroy a file, and an --image that does not fit.
 * `results` is the command's output. Call it after the files are loaded, before the long work. */
exit_code report_check(const session *work, const output *results);

/* What an evaluation must keep for its page. */
kith_review_options report_review_options(void);

exit_code report_eval(const session *work, const scores *result);
exit_code report_tune(const session *work, const grid_scores *result);

/* These two describe work->model. Long lists are cut on the page. */
exit_code report_explain(const session *work, const kith_explanation *explanation);
exit_code report_audit(const session *work, const kith_audit *audit);

/* `saved` is the trial in `table` that was written to a model file, or NULL. */
exit_code report_shrink(const session *work, const kith_size_table *table,
                        const kith_size_trial *saved);

#endif
