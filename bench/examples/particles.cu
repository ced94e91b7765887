// Moves particles round a ring, in place, and counts how many end in each cell. It shows in-place
// and integer arrays, an option, a generator, and a check with a metric.
#include <gpubench_workload.h>

enum { POSITIONS, SPEEDS, COUNTS, CELLS = 1024, BLOCK = 256, BLOCKS = 1024 };

// Positions and speeds are whole 256ths of a cell, so that both sides round alike.
static double draw_position(const gb_case *, uint64_t key, size_t row, size_t) {
    return (double)(gb_random_bits(key, row) % (CELLS * 256)) / 256;
}

static gb_status declare(gb_case *problem) {
    size_t n = problem->size[0];
    gb_add_array(problem, "positions", GB_IN_PLACE, GB_FLOAT, n, 1)->generate = draw_position;
    gb_array *speeds = gb_add_array(problem, "speeds", GB_INPUT, GB_INT32, n, 1);
    speeds->low = -1000, speeds->high = 1000;
    gb_add_array(problem, "counts", GB_OUTPUT, GB_UINT32, CELLS, 1);
    problem->bytes = 12.0 * n;
    return GB_OK;
}

__host__ __device__ static unsigned move(float *position, int speed, int steps) {
    float moved = *position + (float)(speed * steps) / 256;
    *position = moved - CELLS * floorf(moved / CELLS);
    return (unsigned)*position % CELLS;
}

static gb_status on_cpu(const gb_call *call) {
    float *positions = (float *)call->arrays[POSITIONS];
    const int *speeds = (const int *)call->arrays[SPEEDS];
    unsigned counts[CELLS] = {0};
    int steps = (int)gb_option_value(call->problem, "steps");
#pragma omp parallel for reduction(+ : counts)
    for (size_t i = 0; i < call->size[0]; i++)
        counts[move(&positions[i], speeds[i], steps)]++;
    memcpy(call->arrays[COUNTS], counts, sizeof counts);
    return GB_OK;
}

__global__ void move_all(float *positions, const int *speeds, unsigned *counts, size_t n,
                         int steps) {
    __shared__ unsigned own[CELLS];
    for (int cell = threadIdx.x; cell < CELLS; cell += BLOCK)
        own[cell] = 0;
    __syncthreads();
    for (size_t i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
        atomicAdd(&own[move(&positions[i], speeds[i], steps)], 1);
    __syncthreads();
    for (int cell = threadIdx.x; cell < CELLS; cell += BLOCK)
        atomicAdd(&counts[cell], own[cell]);
}

static gb_status on_gpu(const gb_call *call) {
    size_t n = call->size[0];
    unsigned *counts = (unsigned *)call->arrays[COUNTS];
    cudaError_t error = cudaMemsetAsync(counts, 0, CELLS * sizeof *counts, call->stream);
    if (error != cudaSuccess)
        return gb_fail(GB_FAILED, "cudaMemsetAsync: %s", cudaGetErrorString(error));
    move_all<<<gb_min(gb_divide_up(n, BLOCK), BLOCKS), BLOCK, 0, call->stream>>>(
        (float *)call->arrays[POSITIONS], (const int *)call->arrays[SPEEDS], counts, n,
        (int)gb_option_value(call->problem, "steps"));
    return GB_OK;
}

// This also judges the reference, which nothing else does.
static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const unsigned *counts = (const unsigned *)call->arrays[COUNTS];
    double total = 0, fullest = 0;
    for (int cell = 0; cell < CELLS; cell++)
        total += counts[cell], fullest = fmax(fullest, counts[cell]);
    gb_check_within(outcome, fabs(total - call->size[0]), 0, "the number of particles lost");
    gb_set_metric(outcome, "fullest", fullest);
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->title = "Particles on a ring";
    workload->size_label = "particles";
    workload->default_sizes = "100000,10000000";
    workload->doubling_cost = 2;
    workload->declare = declare;
    gb_add_option(workload, "steps", GB_OPTION_WHOLE, "1", "time steps in a call")->max = 1000;
    gb_add_metric(workload, "fullest", "Fullest cell", GB_AS_COUNT);
    gb_add_implementation(workload, "loop", GB_ON_CPU, on_cpu);
    gb_add_implementation(workload, "atomics", GB_ON_GPU, on_gpu);
    workload->reference = "loop";
    workload->check = check;
}
