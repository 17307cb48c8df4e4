#include "base/machine.h"
#include "support/suite.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char root[] = "/tmp/searchlight-machine-XXXXXX";

static void make_root(void) {
    memset(root + strlen(root) - 6, 'X', 6);
    ck_assert_ptr_nonnull(mkdtemp(root));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_root(void) {
    ck_assert_int_eq(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

static void put(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    fclose(file);
}

START_TEST(without_a_cgroup_the_mask_and_the_system_decide) {
    ck_assert_int_eq(sl_machine_cores_under(root, 6), 6);
    ck_assert_int_eq(sl_machine_memory_left_under(root), 0);
    put("proc/meminfo", "MemTotal:  4000 kB\nMemAvailable:    3000 kB\n");
    ck_assert_int_eq(sl_machine_memory_left_under(root), 3000 * 1024);
}
END_TEST

START_TEST(version_2_takes_the_tightest_group_above) {
    put("proc/self/cgroup", "0::/pods/one\n");
    put("proc/meminfo", "MemAvailable: 3000 kB\n");
    put("sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/pods/one/memory.max", "max\n");
    ck_assert_int_eq(sl_machine_cores_under(root, 64), 64);
    ck_assert_int_eq(sl_machine_memory_left_under(root), 3000 * 1024);
    put("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/pods/memory.max", "1000000\n");
    put("sys/fs/cgroup/pods/memory.current", "700000\n");
    put("sys/fs/cgroup/pods/memory.stat", "anon 1\ninactive_file 100000\nactive_file 50000\n");
    ck_assert_int_eq(sl_machine_cores_under(root, 64), 3);
    ck_assert_int_eq(sl_machine_cores_under(root, 2), 2);
    ck_assert_int_eq(sl_machine_memory_left_under(root), 450000);
}
END_TEST

START_TEST(version_1_is_found_at_the_top_of_a_containers_mount) {
    put("proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    ck_assert_int_eq(sl_machine_cores_under(root, 8), 8);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "20000\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    put("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
    ck_assert_int_eq(sl_machine_cores_under(root, 8), 1);
    ck_assert_int_eq(sl_machine_memory_left_under(root), 2500);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, make_root, remove_root);
    tcase_add_test(tests, without_a_cgroup_the_mask_and_the_system_decide);
    tcase_add_test(tests, version_2_takes_the_tightest_group_above);
    tcase_add_test(tests, version_1_is_found_at_the_top_of_a_containers_mount);
}
