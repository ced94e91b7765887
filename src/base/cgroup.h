/* Limits that control groups, version 1 or 2, put on this process. */
#ifndef GB_CGROUP_H
#define GB_CGROUP_H

/* The tightest limit of the process's group and its ancestors, or infinity. `root` is put before
 * /proc and /sys: "" except in tests. */
double gb_cgroup_cpu_quota(const char *root);
double gb_cgroup_available_memory(const char *root);

/* Number `index` after `prefix` on the first line of a kernel file that starts with it, or NaN. */
double gb_read_number(const char *path, const char *prefix, int index);

#endif
