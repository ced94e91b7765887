// One step of the heat equation on an n x n grid whose edge is held fixed.
#include <gpubench_workload.h>

#include <string.h>

enum { IN, OUT };

static gb_status declare(gb_case *problem) {
    size_t n = problem->size[0];
    gb_add_array(problem, "in", GB_INPUT, GB_FLOAT, n, n);
    gb_add_array(problem, "out", GB_OUTPUT, GB_FLOAT, n, n);
    problem->operations = 5.0 * (double)n * (double)n;
    return GB_OK;
}

static gb_status plain(const gb_call *call) {
    size_t n = call->size[0];
    const float *in = call->arrays[IN];
    float *out = call->arrays[OUT];
    for (size_t y = 0; y < n; y++)
        for (size_t x = 0, i = y * n; x < n; x++, i++)
            out[i] = x == 0 || y == 0 || x == n - 1 || y == n - 1
                         ? in[i]
                         : 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    return GB_OK;
}

// With the edge apart, the inner loop has no branch and is vectorised.
static gb_status threaded(const gb_call *call) {
    size_t n = call->size[0];
    const float *in = call->arrays[IN];
    float *out = call->arrays[OUT];
    memcpy(out, in, n * sizeof *out);
    memcpy(out + (n - 1) * n, in + (n - 1) * n, n * sizeof *out);
#pragma omp parallel for
    for (size_t y = 1; y < n - 1; y++) {
        size_t first = y * n, last = first + n - 1;
        out[first] = in[first], out[last] = in[last];
        for (size_t i = first + 1; i < last; i++)
            out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->title = "Five-point stencil";
    workload->default_sizes = "256,1024,4096";
    workload->declare = declare;
    gb_add_implementation(workload, "plain", GB_ON_CPU, plain);
    gb_add_implementation(workload, "threaded", GB_ON_CPU, threaded);
    workload->reference = "plain"; // the others' outputs must match its own
    workload->tolerance = 1e-5;
}
