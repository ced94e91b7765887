#include "machine/load.h"

#include "base/clock.h"
#include "base/host.h"

#include <dirent.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_running(const char *thread) {
    char path[sizeof "/proc/self/task//stat" + NAME_MAX], line[512];
    snprintf(path, sizeof path, "/proc/self/task/%s/stat", thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

static bool others_are_running(void) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return false;
    int running = 0;
    for (const struct dirent *entry; running < 2 && (entry = readdir(threads));)
        running += entry->d_name[0] != '.' && is_running(entry->d_name);
    closedir(threads);
    return running > 1;
}

void wait_for_idle_threads(void) {
    double deadline = clock_seconds() + 0.5;
    while (others_are_running() && clock_seconds() < deadline)
        (void)usleep(1000);
}

static double own_seconds(int whose) {
    struct rusage used;
    if (getrusage(whose, &used) != 0)
        return NAN;
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

/* From "user nice system idle iowait irq softirq steal", all but idle and iowait. */
static double busy_ticks(char *counters) {
    double ticks = 0;
    for (int column = 0; column < 8; column++) {
        double value = (double)strtoull(counters, &counters, 10);
        ticks += column == 3 || column == 4 ? 0 : value;
    }
    return ticks;
}

load_reading read_load(void) {
    load_reading reading = {clock_seconds(), NAN,
                            own_seconds(RUSAGE_SELF) + own_seconds(RUSAGE_CHILDREN), 0};
    cpu_set_t ours;
    FILE *file = sched_getaffinity(0, sizeof ours, &ours) == 0 ? fopen("/proc/stat", "re") : NULL;
    if (!file)
        return reading;
    double ticks = 0;
    for (char line[512]; fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0;) {
        char *counters = NULL;
        if (line[3] != ' ' && CPU_ISSET(strtoul(line + 3, &counters, 10), &ours)) {
            ticks += busy_ticks(counters);
            reading.cores++;
        }
    }
    fclose(file);
    reading.busy_seconds = reading.cores ? ticks / (double)sysconf(_SC_CLK_TCK) : NAN;
    return reading;
}

double cores_taken(load_reading before, load_reading after, int usable) {
    double others =
        (after.busy_seconds - before.busy_seconds) - (after.own_seconds - before.own_seconds);
    /* Under a quota, cores beyond it absorb other programs' load first. */
    return others / (after.at - before.at) - fmax(0, after.cores - usable);
}

enum { CHAINS = 96, STEPS = 100000 };

/* CHAINS fills the multiply-add units of any width without spilling from the registers. */
#if defined(__x86_64__)
__attribute__((target_clones("avx512f", "fma", "default")))
#endif
static float
multiply_add(float factor) {
    float chains[CHAINS], total = 0;
    for (int i = 0; i < CHAINS; i++)
        chains[i] = (float)i;
    for (int step = 0; step < STEPS; step++)
#pragma GCC unroll 96
        for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * factor + 1;
    for (int i = 0; i < CHAINS; i++)
        total += chains[i];
    return total;
}

double measure_core_rate(void) {
    volatile float opaque = 0.5F;
    double fastest = INFINITY;
    for (int attempt = 0; attempt < 10; attempt++) {
        double start = clock_seconds();
        opaque = 1 / (2 + multiply_add(opaque));
        fastest = fmin(fastest, clock_seconds() - start);
    }
    return 2e-9 * CHAINS * STEPS / fastest;
}
