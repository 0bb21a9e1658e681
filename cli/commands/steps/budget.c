#include "budget.h"

#include "../tell.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    PLENTY_BYTES = 256 << 20, /* for all but the index */
    USUAL_PART_BYTES = 8 << 20,
    MIN_PART_BYTES = 1 << 10,
    PARTS_IN_BUDGET = 16, /* a part is held as text, as cells and as a matrix */
    /* In blocks, each part costs an indexing of all rows, so a pipe is given longer to fill it. */
    BLOCKS_PATIENCE_MS = 2000,
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t minus(size_t a, size_t b)
{
    return a - smaller(a, b);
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
        limit = smaller(limit, read_size(path, "", 1, SIZE_MAX));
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
            limit = smaller(limit, read_group_limit("/sys/fs/cgroup", at + 2, "memory.max"));
        else if ((at = strstr(line, ":memory:/")))
            limit = smaller(limit, read_group_limit("/sys/fs/cgroup/memory", strchr(at, '/'),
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
        room = smaller(room, minus(space.rlim_cur, read_used("VmSize:")));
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

void budget_limit_threads(const settings *asked)
{
    size_t n_threads = room_under_limits() / 4 / stack_bytes() + 1;
    if (asked->n_threads || n_threads >= kith_threads_get())
        return;
    kith_threads_set(n_threads);
    tell_choice("using %zu thread%s, as the stacks of more would not fit the limit on memory "
                "(--threads)",
                n_threads, plural(n_threads));
}

/* The other half is for the queries, the results and the pages of mapped files. */
static size_t find_budget(const settings *asked)
{
    if (asked->model.memory_bytes)
        return asked->model.memory_bytes;
    size_t room = minus(room_under_limits(), (kith_threads_get() - 1) * stack_bytes());
    room = smaller(room, read_size("/proc/meminfo", "MemAvailable:", 1024, SIZE_MAX));
    return smaller(room, minus(find_group_limit(), read_used("RssAnon:"))) / 2 + 1;
}

/* Errs high: only the index knows. The width of sparse rows says little of their size. */
static bool may_need_blocks(const kith_table *training, size_t budget)
{
    const kith_table_info *info = kith_table_describe(training);
    size_t row_bytes = 128 + (info->is_sparse ? 0 : 10 * info->n_columns);
    return info->n_rows > budget / row_bytes;
}

size_t budget_for_model(const settings *asked, const kith_table *training)
{
    size_t budget = find_budget(asked);
    bool is_plenty = budget >= PLENTY_BYTES && !may_need_blocks(training, budget);
    return is_plenty ? asked->model.memory_bytes : budget;
}

kith_stream_options budget_pace(const settings *asked, const kith_table *training)
{
    size_t budget = find_budget(asked), part_bytes = budget / PARTS_IN_BUDGET;
    part_bytes = part_bytes > MIN_PART_BYTES ? part_bytes : MIN_PART_BYTES;
    if (may_need_blocks(training, budget))
        return (kith_stream_options){part_bytes, BLOCKS_PATIENCE_MS};
    return (kith_stream_options){.part_bytes = smaller(part_bytes, USUAL_PART_BYTES)};
}
