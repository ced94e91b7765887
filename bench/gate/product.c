/* A one-thread matrix product that really is $EXTRA_PERCENT slower: it works out that share of its
 * rows twice. A macro would not do, since two builds differ by several percent in themselves. */
#include <gpubench_workload.h>

#include <stdlib.h>
#include <string.h>

enum { A, B, C };

static gb_status declare(gb_case *problem) {
    size_t n = problem->size[0];
    gb_add_array(problem, "a", GB_INPUT, GB_FLOAT, n, n);
    gb_add_array(problem, "b", GB_INPUT, GB_FLOAT, n, n);
    gb_add_array(problem, "c", GB_OUTPUT, GB_FLOAT, n, n);
    return GB_OK;
}

static gb_status multiply(const gb_call *call) {
    size_t n = call->size[0];
    const char *extra = getenv("EXTRA_PERCENT");
    size_t turns = n + n * (extra ? strtoul(extra, NULL, 10) : 0) / 100;
    const float *a = call->arrays[A], *b = call->arrays[B];
    for (size_t turn = 0; turn < turns; turn++) {
        size_t row = turn % n;
        float *c = (float *)call->arrays[C] + row * n;
        memset(c, 0, n * sizeof *c);
        for (size_t k = 0; k < n; k++)
            for (size_t column = 0; column < n; column++)
                c[column] += a[row * n + k] * b[k * n + column];
    }
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->default_sizes = "100";
    workload->declare = declare;
    gb_add_implementation(workload, "rows", GB_ON_CPU, multiply);
    workload->reference = "rows";
    workload->tolerance = 1e-5;
}
