/* A CPU quota is read from made-up control groups in a temporary folder. */
#include "base/system/posix/cgroups.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static char root[] = "groups-XXXXXX";

static void put(const char *name, const char *text)
{
    char path[256];
    (void)snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_least_quota_above_a_group_counts(void **state)
{
    (void)state;
    assert_int_equal(kith_cgroup_cores(root), SIZE_MAX);
    put("proc/self/cgroup", "0::/pod/job\n");
    put("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    assert_int_equal(kith_cgroup_cores(root), SIZE_MAX);
    put("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    assert_int_equal(kith_cgroup_cores(root), 3);
    put("sys/fs/cgroup/cpu.max", "5000 100000\n");
    assert_int_equal(kith_cgroup_cores(root), 1);
}

static void version_1_has_a_folder_for_each_controller(void **state)
{
    (void)state;
    put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "1\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
    assert_int_equal(kith_cgroup_cores(root), SIZE_MAX);
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(kith_cgroup_cores(root), 4);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_quota_above_a_group_counts),
        cmocka_unit_test(version_1_has_a_folder_for_each_controller),
    };
    if (!mkdtemp(root))
        return 1;
    const int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) || n_failed;
}
