/* gpubench's side of text_io.py: one write or one read, timed in a process of its own. */
#include "base/cgroup.h"
#include "io/generate/generated.h"
#include "io/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int fail(void) {
    fprintf(stderr, "%s\n", gb_last_error());
    return 1;
}

static int generate(const char *folder, const char *rows, const char *columns) {
    gb_file file = io_uniform_matrix("a", strtoull(rows, NULL, 10), strtoull(columns, NULL, 10));
    char path[PATH_MAX];
    double start = now();
    if (io_ensure_generated(folder, &file, 1, path, NULL) != GB_OK)
        return fail();
    printf("%.6f\n%s\n", now() - start, path);
    return 0;
}

/* The sum of the values' bits shows whether NumPy read the very same numbers. */
static int read_back(const char *path) {
    io_matrix matrix;
    double start = now();
    if (io_read_matrix(path, NULL, GB_F32, &matrix) != GB_OK)
        return fail();
    double seconds = now() - start;
    unsigned long long sum = 0;
    for (size_t i = 0; i < matrix.rows * matrix.columns; i++) {
        uint32_t bits;
        memcpy(&bits, (float *)matrix.values + i, sizeof bits);
        sum += bits;
    }
    free(matrix.values);
    printf("%.6f\n%llu\n%.0f\n", seconds, sum, gb_read_number("/proc/self/status", "VmHWM:", 0));
    return 0;
}

int main(int argc, char **argv) {
    if (argc == 5 && strcmp(argv[1], "write") == 0)
        return generate(argv[2], argv[3], argv[4]);
    if (argc == 3 && strcmp(argv[1], "read") == 0)
        return read_back(argv[2]);
    fputs("usage: text_io write FOLDER ROWS COLUMNS | read FILE\n", stderr);
    return 2;
}
