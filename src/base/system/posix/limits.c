#include "base/system/limits.h"

#include "base/memory.h"
#include "base/system/posix/cgroups.h"
#include "base/system/threads.h"

#include <kith/core.h>

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static size_t minus(size_t a, size_t b)
{
    return a - kith_min(a, b);
}

/* The number that follows `key` at the start of a line, times `unit`; or else `fallback`. */
static size_t read_size(const char *path, const char *key, size_t unit, size_t fallback)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fallback;
    char line[256], *end = NULL, *start = line + strlen(key);
    size_t size = 0;
    while (!end && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            size = strtoull(start, &end, 10);
    (void)fclose(file);
    return end && end > start ? size * unit : fallback;
}

static size_t read_used(const char *key)
{
    return read_size("/proc/self/status", key, 1024, 0);
}

size_t kith_count_cores(void)
{
    static atomic_size_t quota; /* read once, as that takes longer than a small search */
    if (quota == 0)
        quota = kith_cgroup_cores("");
#ifdef __linux__
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        return kith_min((size_t)CPU_COUNT(&mask), quota);
#endif
    const long n_online = sysconf(_SC_NPROCESSORS_ONLN);
    return n_online > 0 ? kith_min((size_t)n_online, quota) : 1;
}

static size_t room_under_limits(void)
{
    struct rlimit data, space;
    size_t room = SIZE_MAX;
    if (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur != RLIM_INFINITY)
        room = minus(data.rlim_cur, read_used("VmData:"));
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        room = kith_min(room, minus(space.rlim_cur, read_used("VmSize:")));
    return room;
}

/* Only Linux tells what is free. Elsewhere this takes half of all. */
static size_t available_ram(void)
{
    const size_t all = kith_product((size_t)sysconf(_SC_PHYS_PAGES), (size_t)sysconf(_SC_PAGESIZE));
    return read_size("/proc/meminfo", "MemAvailable:", 1024, all / 2);
}

size_t kith_memory_budget(void)
{
    size_t room = minus(room_under_limits(), (kith_threads_get() - 1) * KITH_STACK_BYTES);
    room = kith_min(room, available_ram());
    return kith_min(room, minus(kith_cgroup_memory(), read_used("RssAnon:"))) / 2 + 1;
}

size_t kith_threads_within_limits(void)
{
    return room_under_limits() / 4 / KITH_STACK_BYTES + 1;
}
