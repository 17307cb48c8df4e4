#include "base/machine.h"

#include "base/numbers.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNLIMITED INT64_MAX

/* What one cgroup folder allows. */
typedef int64_t limit_reader(const char *folder);

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* Number `column` after `key` on the first line that starts with it; -1 when there is none, as for "max". */
static int64_t read_number(const char *folder, const char *name, const char *key, int column) {
    FILE *file = open_in(folder, name);
    if (!file)
        return -1;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    int64_t number = -1;
    for (char *at = line + strlen(key), *end; found && column >= 0; column--, at = end) {
        number = strtoll(at, &end, 10);
        if (end == at)
            return -1;
    }
    return number;
}

static int64_t cores_of(int64_t quota, int64_t period) {
    return quota > 0 && period > 0 ? quota / period + (quota % period != 0) : UNLIMITED;
}

static int64_t cores_v1(const char *folder) {
    return cores_of(read_number(folder, "cpu.cfs_quota_us", "", 0),
                    read_number(folder, "cpu.cfs_period_us", "", 0));
}

static int64_t cores_v2(const char *folder) {
    return cores_of(read_number(folder, "cpu.max", "", 0), read_number(folder, "cpu.max", "", 1));
}

/* Cached files count as used, but the kernel drops them before it kills anything. */
static int64_t memory_of(const char *folder, const char *limit_file, const char *usage_file,
                         const char *inactive_key, const char *active_key) {
    int64_t limit = read_number(folder, limit_file, "", 0), used = read_number(folder, usage_file, "", 0);
    int64_t inactive = read_number(folder, "memory.stat", inactive_key, 0);
    int64_t active = read_number(folder, "memory.stat", active_key, 0);
    int64_t held = used - SL_MAX(inactive, 0) - SL_MAX(active, 0);
    return limit < 0 ? UNLIMITED : SL_MAX(limit - SL_MAX(held, 0), 1);
}

static int64_t memory_v1(const char *folder) {
    return memory_of(folder, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ",
                     "total_active_file ");
}

static int64_t memory_v2(const char *folder) {
    return memory_of(folder, "memory.max", "memory.current", "inactive_file ", "active_file ");
}

/* A group is bound by all those above it. In a container only the top of the mount may exist. */
static int64_t least_above(const char *root, const char *mount, const char *group, limit_reader *read) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, mount);
    size_t top = strlen(folder);
    snprintf(folder + top, sizeof folder - top, "%s", group);
    int64_t least = read(folder);
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = '\0';
        int64_t limit = read(folder);
        least = SL_MIN(least, limit);
    }
    return least;
}

static bool lists(char *names, const char *wanted) {
    for (char *name; (name = strsep(&names, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

/* Each line of /proc/self/cgroup is ID:CONTROLLERS:GROUP, and version 2 names no controller. */
static int64_t cgroup_limit(const char *root, const char *controller, limit_reader *v1, limit_reader *v2) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return UNLIMITED;
    int64_t least = UNLIMITED;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        int64_t limit = !group                           ? UNLIMITED
                        : !*controllers                  ? least_above(root, "", group, v2)
                        : lists(controllers, controller) ? least_above(root, controller, group, v1)
                                                         : UNLIMITED;
        least = SL_MIN(least, limit);
    }
    fclose(file);
    return least;
}

int sl_machine_cores_under(const char *root, int processors) {
    int64_t quota = cgroup_limit(root, "cpu", cores_v1, cores_v2);
    return (int)SL_MAX(SL_MIN(quota, processors), 1);
}

int64_t sl_machine_memory_left_under(const char *root) {
    int64_t kibibytes = read_number(root, "proc/meminfo", "MemAvailable:", 0);
    int64_t left = cgroup_limit(root, "memory", memory_v1, memory_v2);
    if (kibibytes >= 0)
        return SL_MIN(left, kibibytes * 1024);
    return left == UNLIMITED ? 0 : left;
}

int sl_machine_cores(void) {
    cpu_set_t mask;
    bool fits = sched_getaffinity(0, sizeof mask, &mask) == 0;
    return sl_machine_cores_under("", fits ? CPU_COUNT(&mask) : (int)sysconf(_SC_NPROCESSORS_ONLN));
}

int64_t sl_machine_memory_left(void) {
    return sl_machine_memory_left_under("");
}
