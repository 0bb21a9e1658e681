/* How much memory the command plans with: --memory, or else half of what it may still allocate. */
#ifndef KITH_CLI_STREAM_BUDGET_H
#define KITH_CLI_STREAM_BUDGET_H

#include "../options.h"

/* Stacks count against RLIMIT_DATA and RLIMIT_AS. Unless --threads is given, uses no more threads
 * than fit a quarter of those. */
void budget_limit_threads(const settings *asked);

/* For kith_model_options.memory_bytes; 0 if there is plenty for these rows. */
size_t budget_for_model(const settings *asked, const kith_table *training);

kith_stream_options budget_pace(const settings *asked, const kith_table *training);

#endif
