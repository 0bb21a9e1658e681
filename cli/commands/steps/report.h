/* --report FILE, and the pictures of --image. */
#ifndef KITH_CLI_COMMANDS_STEPS_REPORT_H
#define KITH_CLI_COMMANDS_STEPS_REPORT_H

#include "commands/steps/session.h"
#include "output/output.h"
#include "report/images.h"

/* The shape of the rows, by --image or by their file. */
kith_images report_images(const session *work);

/* A usage error if --image does not fit the features. */
exit_code report_check_images(const session *work);

/* These two do nothing without --report. */

/* Also rejects a path that cannot be written or would destroy a file. `results` is the command's
 * output. Call it after the files are loaded, before the long work. */
exit_code report_check(const session *work, const output *results);

/* `page` needs only its result and its words. */
exit_code report_write(const session *work, kith_report_options page);

#endif
