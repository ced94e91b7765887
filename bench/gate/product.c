/* A one-thread matrix product that, built with -DEXTRA_PERCENT=N, really is that much slower: it
 * works out that share of its rows twice. */
#include <gpubench_workload.h>

#include <string.h>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif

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
    const float *a = call->arrays[A], *b = call->arrays[B];
    for (size_t turn = 0; turn < n + n * EXTRA_PERCENT / 100; turn++) {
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
