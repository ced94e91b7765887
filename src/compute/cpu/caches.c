#include "compute/cpu/caches.h"

#include "base/cgroup.h"
#include "base/host.h"
#include "base/threads.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Where the kernel lists no caches, these are assumed: as much as large servers have. */
enum { ASSUMED_OWN = 4 << 20, ASSUMED_SHARED = 256 << 20 };

static double read_fact(const char *root, int core, int cache, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/sys/devices/system/cpu/cpu%d/cache/index%d/%s", root, core,
             cache, name);
    return gb_read_number(path, "", 0);
}

/* Shares out each core's cache of this index. False if no core has one. */
static bool add_cache(const char *root, int cache, gb_cached_core *cores, int count,
                      double *first_sharers) {
    bool found = false;
    for (int i = 0; i < count; i++)
        first_sharers[i] = read_fact(root, cores[i].number, cache, "shared_cpu_list");
    for (int i = 0; i < count; i++) {
        double kibibytes = read_fact(root, cores[i].number, cache, "size");
        int sharers = 1;
        for (int other = 0; other < count; other++)
            sharers += other != i && first_sharers[other] == first_sharers[i];
        if (kibibytes > 0) {
            cores[i].bytes += (size_t)(1024 * kibibytes / sharers);
            found = true;
        }
    }
    return found;
}

gb_cached_core *gb_list_caches(const char *root, int *count) {
    gb_cores usable;
    if (!gb_process_cores(&usable))
        usable = (gb_cores){0}, CPU_SET_S(0, sizeof usable.sets, usable.sets);
    *count = CPU_COUNT_S(sizeof usable.sets, usable.sets);
    gb_cached_core *cores = gb_host_allocate((size_t)*count, sizeof *cores);
    double *first_sharers = gb_host_allocate((size_t)*count, sizeof *first_sharers);
    if (!cores || !first_sharers) {
        free(cores);
        free(first_sharers);
        return NULL;
    }
    for (int i = 0, number = 0; i < *count; i++, number++) {
        while (!CPU_ISSET_S(number, sizeof usable.sets, usable.sets))
            number++;
        cores[i] = (gb_cached_core){number, 0};
    }
    for (int cache = 0; add_cache(root, cache, cores, *count, first_sharers);)
        cache++;
    for (int i = 0; i < *count; i++)
        if (cores[i].bytes == 0)
            cores[i].bytes = ASSUMED_OWN + ASSUMED_SHARED / (size_t)*count;
    free(first_sharers);
    return cores;
}
