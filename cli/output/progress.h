/* The progress bar. It shows on a terminal, unless the log is quiet, once the work proves long. */
#ifndef KITH_CLI_OUTPUT_PROGRESS_H
#define KITH_CLI_OUTPUT_PROGRESS_H

#include <kith/kith.h>

/* Starts a new bar, named by a static word such as "searching". */
void progress_begin(const char *activity);

/* Until the next bar, each call that reports is this stretch of the whole, from 0 to 1. */
void progress_narrow(double from, double to);

/* For the calls that draw the bar. It never cancels one. */
extern const kith_run with_progress;

/* Clears the line for other text. The next report draws the bar again. */
void progress_erase(void);

/* The width of the terminal behind a descriptor, or `otherwise` if there is none. */
int terminal_columns(int descriptor, int otherwise);

#endif
