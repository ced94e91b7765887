// One step of the heat equation on an n x n grid whose edge is held fixed.
#include <gpubench_workload.h>

enum { IN, OUT, TILE_X = 64, TILE_Y = 4, ROWS = 8 };

static gb_status declare(gb_case *problem) {
    size_t n = problem->size[0];
    gb_add_array(problem, "in", GB_INPUT, GB_FLOAT, n, n);
    gb_add_array(problem, "out", GB_OUTPUT, GB_FLOAT, n, n);
    problem->operations = 5.0 * n * n;
    return GB_OK;
}

static gb_status on_cpu(const gb_call *call) {
    size_t n = call->size[0];
#pragma omp parallel for
    for (size_t y = 0; y < n; y++) {
        const float *in = (const float *)call->arrays[IN] + y * n;
        float *out = (float *)call->arrays[OUT] + y * n;
        out[0] = in[0], out[n - 1] = in[n - 1];
        for (size_t x = 1; x < n - 1; x++)
            out[x] = y == 0 || y == n - 1
                         ? in[x]
                         : 0.2f * (in[x] + in[x - 1] + in[x + 1] + (in - n)[x] + (in + n)[x]);
    }
    return GB_OK;
}

__global__ void naive(const float *in, float *out, size_t n) {
    size_t x = blockIdx.x * TILE_X + threadIdx.x, y = blockIdx.y * TILE_Y + threadIdx.y;
    size_t i = y * n + x;
    if (x < n && y < n)
        out[i] = x == 0 || y == 0 || x == n - 1 || y == n - 1
                     ? in[i]
                     : 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

// A block covers a taller tile, and each thread keeps its strip of a column in registers.
__global__ void tiled(const float *__restrict__ in, float *__restrict__ out, size_t n) {
    size_t x = blockIdx.x * TILE_X + threadIdx.x, top = (blockIdx.y * TILE_Y + threadIdx.y) * ROWS;
    float strip[ROWS + 2];
    for (size_t k = 0; k < ROWS + 2; k++)
        strip[k] = x < n && top + k - 1 < n ? in[(top + k - 1) * n + x] : 0;
    for (size_t k = 0, y = top, i = y * n + x; k < ROWS; k++, y++, i += n)
        if (x < n && y < n)
            out[i] = x == 0 || y == 0 || x == n - 1 || y == n - 1
                         ? strip[k + 1]
                         : 0.2f * (strip[k + 1] + in[i - 1] + in[i + 1] + strip[k] + strip[k + 2]);
}

template <void kernel(const float *, float *, size_t), int rows>
static gb_status launch(const gb_call *call) {
    size_t n = call->size[0];
    dim3 grid(gb_divide_up(n, TILE_X), gb_divide_up(n, TILE_Y * rows)), block(TILE_X, TILE_Y);
    kernel<<<grid, block, 0, call->stream>>>((float *)call->arrays[IN], (float *)call->arrays[OUT],
                                             n);
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->title = "Five-point stencil";
    workload->default_sizes = "256,1024,4096";
    workload->declare = declare;
    gb_add_implementation(workload, "loop", GB_ON_CPU, on_cpu);
    gb_add_implementation(workload, "naive", GB_ON_GPU, launch<naive, 1>);
    gb_add_implementation(workload, "tiled", GB_ON_GPU, launch<tiled, ROWS>);
    workload->reference = "loop"; // the others' outputs must match its own
    workload->tolerance = 1e-5;
}
