/* The limits of Linux's control groups. Each is SIZE_MAX if there is none, as on other systems. */
#ifndef KITH_BASE_SYSTEM_POSIX_CGROUPS_H
#define KITH_BASE_SYSTEM_POSIX_CGROUPS_H

#include <stddef.h>

/* The cores' worth of time, rounded up. `root` goes before the system's paths. */
size_t kith_cgroup_cores(const char *root);

size_t kith_cgroup_memory(void);

#endif
