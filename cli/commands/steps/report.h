/* The file that a page goes to. */
#ifndef KITH_CLI_REPORT_FILE_H
#define KITH_CLI_REPORT_FILE_H

#include "page.h"
#include "report.h"

/* Writes what lies between page_begin and page_end. */
typedef void report_body_fn(output *out, const session *work, const void *subject);

typedef struct {
    const char *command, *title;
    report_body_fn *write_body;
} report_kind;

exit_code report_write(const report_kind *kind, const session *work, const void *subject);

#endif
