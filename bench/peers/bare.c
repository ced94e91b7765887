#include "bench/peers/bare.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { HUGE_PAGE = 2 << 20, FEWEST_CALLS = 5, MOST_CALLS = 10000 };

void must(int error, const char *call) {
    if (error) {
        fprintf(stderr, "%s failed with %d\n", call, error);
        exit(EXIT_FAILURE);
    }
}

void *allocate(size_t bytes) {
    void *memory = NULL;
    MUST(posix_memalign(&memory, HUGE_PAGE, bytes));
    (void)madvise(memory, bytes, MADV_HUGEPAGE); /* only a hint */
    return memory;
}

float *random_floats(size_t count) {
    float *values = allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(2 * drand48() - 1);
    return values;
}

int parse_size(const char *text) {
    char *end = NULL;
    long size = strtol(text, &end, 10);
    must(*end || size < 1 || size > INT_MAX, "reading a size");
    return (int)size;
}

static double now(void) {
    struct timespec time;
    MUST(clock_gettime(CLOCK_MONOTONIC, &time));
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void report_median(const char *name, void (*call)(void)) {
    static double seconds[MOST_CALLS];
    call();
    for (double end = now() + 0.1; now() < end;)
        call();
    size_t count = 0;
    for (double end = now() + 0.5; count < FEWEST_CALLS || (count < MOST_CALLS && now() < end);) {
        double start = now();
        call();
        seconds[count++] = now() - start;
    }
    qsort(seconds, count, sizeof *seconds, ascending);
    must(printf("%s %.9g\n", name, seconds[count / 2]) < 0, "printf");
}
