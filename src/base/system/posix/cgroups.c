#include "base/system/posix/cgroups.h"

#include "base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* One kind of limit that control groups set. */
typedef struct {
    const char *controller; /* in version 1; a group of version 2 names none */
    size_t (*read)(const char *folder);
} group_limit;

/* The number at the start of a group's file, and the one after it. SIZE_MAX for none, or "max". */
static size_t read_setting(const char *folder, const char *name, size_t *second)
{
    char path[3 * PATH_MAX], line[64] = "", *end;
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return SIZE_MAX;
    const long long first = strtoll(fgets(line, sizeof line, file) ? line : "", &end, 10);
    (void)fclose(file);
    if (first <= 0)
        return SIZE_MAX;
    if (second)
        *second = strtoull(end, NULL, 10);
    return (size_t)first;
}

static size_t read_memory_limit(const char *folder)
{
    return kith_min(read_setting(folder, "memory.max", NULL),
                    read_setting(folder, "memory.limit_in_bytes", NULL));
}

static size_t read_cpu_limit(const char *folder)
{
    size_t period = 0, quota = read_setting(folder, "cpu.max", &period);
    if (quota == SIZE_MAX) {
        quota = read_setting(folder, "cpu.cfs_quota_us", NULL);
        period = read_setting(folder, "cpu.cfs_period_us", NULL);
    }
    return quota == SIZE_MAX || period == 0 || period == SIZE_MAX ? SIZE_MAX
                                                                  : kith_divide_up(quota, period);
}

static bool lists(const char *names, const char *name)
{
    const size_t n = strlen(name);
    for (const char *at = names; (at = strstr(at, name)); at += n)
        if ((at == names || at[-1] == ',') && (at[n] == ',' || at[n] == '\0'))
            return true;
    return false;
}

/* The least limit of a line's group and of those above it. This uses up the line, which is
 * "number:controllers:group". */
static size_t read_group_limit(const char *root, char *line, const group_limit *kind)
{
    char *controllers = strchr(line, ':');
    char *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group)
        return SIZE_MAX;
    *group++ = '\0';
    if (*controllers && !lists(controllers, kind->controller))
        return SIZE_MAX;
    size_t limit = SIZE_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[2 * PATH_MAX];
        (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root,
                       *controllers ? kind->controller : "", group);
        limit = kith_min(limit, kind->read(folder));
    }
    return limit;
}

static size_t find_group_limit(const char *root, const group_limit *kind)
{
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return SIZE_MAX;
    size_t limit = SIZE_MAX;
    while (fgets(line, sizeof line, file))
        limit = kith_min(limit, read_group_limit(root, line, kind));
    (void)fclose(file);
    return limit;
}

size_t kith_cgroup_cores(const char *root)
{
    return find_group_limit(root, &(group_limit){"cpu", read_cpu_limit});
}

size_t kith_cgroup_memory(void)
{
    return find_group_limit("", &(group_limit){"memory", read_memory_limit});
}
