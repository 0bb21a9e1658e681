/* What the system lets this process use. */
#ifndef KITH_BASE_SYSTEM_LIMITS_H
#define KITH_BASE_SYSTEM_LIMITS_H

#include <stddef.h>

/* Half of the bytes that are left under the process's limits, its control group's and the RAM
 * available; at least 1. The other half is for queries, results and the pages of mapped files. */
size_t kith_memory_budget(void);

/* The most threads whose stacks fit a quarter of what RLIMIT_DATA and RLIMIT_AS leave. */
size_t kith_threads_within_limits(void);

/* The cores that the process may keep busy; at least 1. */
size_t kith_count_cores(void);

#endif
