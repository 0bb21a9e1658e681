#include "base/limits.h"

#include "base/memory.h"

#include <kith/core.h>

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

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

/* The least limit of the control group and of those above it. This uses `group` up. */
static size_t read_group_limit(const char *root, char *group, const char *name)
{
    size_t limit = SIZE_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        (void)snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        limit = kith_min(limit, read_size(path, "", 1, SIZE_MAX));
    }
    return limit;
}

/* In /proc/self/cgroup, a group of version 2 names no controller. */
static size_t find_group_limit(void)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    size_t limit = SIZE_MAX;
    for (char line[PATH_MAX], *at; file && fgets(line, sizeof line, file);)
        if ((at = strstr(line, "::/")))
            limit = kith_min(limit, read_group_limit("/sys/fs/cgroup", at + 2, "memory.max"));
        else if ((at = strstr(line, ":memory:/")))
            limit = kith_min(limit, read_group_limit("/sys/fs/cgroup/memory", strchr(at, '/'),
                                                     "memory.limit_in_bytes"));
    if (file)
        (void)fclose(file);
    return limit;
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

static size_t stack_bytes(void)
{
    pthread_attr_t usual;
    size_t n_bytes = 1;
    if (pthread_attr_init(&usual) == 0) {
        pthread_attr_getstacksize(&usual, &n_bytes);
        pthread_attr_destroy(&usual);
    }
    return n_bytes;
}

size_t kith_memory_budget(void)
{
    size_t room = minus(room_under_limits(), (kith_threads_get() - 1) * stack_bytes());
    room = kith_min(room, read_size("/proc/meminfo", "MemAvailable:", 1024, SIZE_MAX));
    return kith_min(room, minus(find_group_limit(), read_used("RssAnon:"))) / 2 + 1;
}

size_t kith_threads_within_limits(void)
{
    return room_under_limits() / 4 / stack_bytes() + 1;
}
