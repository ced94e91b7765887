#include "base/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double gb_read_number(const char *path, const char *prefix, int index) {
    FILE *file = fopen(path, "re");
    if (!file)
        return NAN;
    double number = NAN;
    char line[512];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, prefix, strlen(prefix)) != 0)
            continue;
        char *next = line + strlen(prefix);
        for (int i = 0; i <= index; i++) {
            char *start = next;
            number = (double)strtoll(start, &next, 10);
            if (next == start)
                number = NAN;
        }
        break;
    }
    fclose(file);
    return number;
}

static double read_setting(const char *folder, const char *name, const char *prefix, int index) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return gb_read_number(path, prefix, index);
}

/* These give one group's limit, or NaN where it has none, which fmin() passes over. */
typedef double limit_reader(const char *folder, bool version2);

static double cpu_limit(const char *folder, bool version2) {
    double cores =
        version2 ? read_setting(folder, "cpu.max", "", 0) / read_setting(folder, "cpu.max", "", 1)
                 : read_setting(folder, "cpu.cfs_quota_us", "", 0) /
                       read_setting(folder, "cpu.cfs_period_us", "", 0);
    return cores > 0 ? cores : NAN;
}

static double memory_limit(const char *folder, bool version2) {
    double limit = read_setting(folder, version2 ? "memory.max" : "memory.limit_in_bytes", "", 0);
    if (isnan(limit))
        return NAN;
    double used =
        read_setting(folder, version2 ? "memory.current" : "memory.usage_in_bytes", "", 0);
    /* The usage counts cached files, which the kernel gives up when memory is asked for. */
    double cached =
        read_setting(folder, "memory.stat", version2 ? "active_file " : "total_active_file ", 0) +
        read_setting(folder, "memory.stat", version2 ? "inactive_file " : "total_inactive_file ",
                     0);
    return limit - fmax(used - fmax(cached, 0), 0);
}

static bool lists(char *controllers, const char *wanted) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

static double tightest_limit(const char *root, const char *controller, limit_reader *read_limit) {
    char folder[PATH_MAX], line[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(folder, "re");
    if (!groups)
        return INFINITY;

    double tightest = INFINITY;
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        bool version2 = group && *controllers == '\0';
        if (!group || !(version2 || lists(controllers, controller)))
            continue;
        for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
            *cut = '\0';
            if (snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root,
                         version2 ? "" : controller, group) < (int)sizeof folder)
                tightest = fmin(tightest, read_limit(folder, version2));
        }
    }
    fclose(groups);
    return tightest;
}

double gb_cgroup_cpu_quota(const char *root) {
    return tightest_limit(root, "cpu", cpu_limit);
}

double gb_cgroup_available_memory(const char *root) {
    return tightest_limit(root, "memory", memory_limit);
}
