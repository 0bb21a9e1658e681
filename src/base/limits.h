/* What the system lets this process use. */
#ifndef KITH_BASE_LIMITS_H
#define KITH_BASE_LIMITS_H

#include <stddef.h>

/* Half of the bytes that are left under the process's limits, its control group's and the RAM
 * available; at least 1. The other half is for queries, results and the pages of mapped files. */
size_t kith_memory_budget(void);

/* The most threads whose stacks fit a quarter of what RLIMIT_DATA and RLIMIT_AS leave. */
size_t kith_threads_within_limits(void);

/* The cores' worth of time that the control groups allow, rounded up; SIZE_MAX for no limit. `root`
 * goes before the system's paths. */
size_t kith_cpu_quota(const char *root);

#endif
