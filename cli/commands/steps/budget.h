/* How much memory the command plans with: --memory, or else half of what it may still allocate. */
#ifndef KITH_CLI_COMMANDS_STEPS_BUDGET_H
#define KITH_CLI_COMMANDS_STEPS_BUDGET_H

#include "args/options.h"

/* Stacks count against the limits on memory. Unless --threads is given, uses no more than fit. */
void budget_limit_threads(const settings *asked);

/* For kith_fit_options.memory_bytes; 0 if there is plenty for these rows. Sparse rows have no
 * columns here, as their width says little of their size. */
size_t budget_for_index(const settings *asked, size_t n_rows, size_t n_columns);

/* How to read the queries for such rows. */
kith_stream_options budget_for_stream(const settings *asked, size_t n_rows, size_t n_columns);

#endif
