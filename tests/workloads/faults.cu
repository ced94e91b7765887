// What can go wrong on a real card, with a right implementation before and after.
#include <gpubench_workload.h>

enum { X, Y, BLOCK = 256, SLOW_NANOSECONDS = 2000000 };

static gb_status declare(gb_case *problem) {
    gb_add_array(problem, "x", GB_INPUT, GB_FLOAT, problem->size[0], 1);
    gb_add_array(problem, "y", GB_OUTPUT, GB_FLOAT, problem->size[0], 1);
    return GB_OK;
}

static gb_status on_cpu(const gb_call *call) {
    for (size_t i = 0; i < call->size[0]; i++)
        ((float *)call->arrays[Y])[i] = 2 * ((const float *)call->arrays[X])[i];
    return GB_OK;
}

enum fault { NONE, WRONG, OVERRUN, WILD, UNLAUNCHED, ENDLESS, ELSEWHERE };

__device__ static unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void twice(const float *x, float *y, size_t n, fault planted) {
    size_t i = blockIdx.x * BLOCK + threadIdx.x;
    for (unsigned long long start = nanoseconds();
         nanoseconds() - start < (planted == ENDLESS     ? ~0ULL
                                  : planted == ELSEWHERE ? SLOW_NANOSECONDS
                                                         : 0);)
        continue;
    if (i < n + (planted == OVERRUN))
        y[i] = planted == WRONG && i == 7 ? 42 : 2 * x[i % n];
    if (planted == WILD)
        y[i + ((size_t)1 << 40)] = 0;
}

template <fault planted> static gb_status launch(const gb_call *call) {
    static cudaStream_t own;
    if (planted == ELSEWHERE && !own && cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking))
        return gb_fail(GB_FAILED, "no stream");
    twice<<<call->size[0] / BLOCK + 1, planted == UNLAUNCHED ? 4096 : BLOCK, 0,
            own ? own : call->stream>>>((const float *)call->arrays[X], (float *)call->arrays[Y],
                                        call->size[0], planted);
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->default_sizes = "1000";
    workload->declare = declare;
    workload->reference = "loop";
    gb_add_implementation(workload, "loop", GB_ON_CPU, on_cpu);
    gb_add_implementation(workload, "before", GB_ON_GPU, launch<NONE>);
    gb_add_implementation(workload, "wrong", GB_ON_GPU, launch<WRONG>);
    gb_add_implementation(workload, "overrun", GB_ON_GPU, launch<OVERRUN>);
    gb_add_implementation(workload, "wild", GB_ON_GPU, launch<WILD>);
    gb_add_implementation(workload, "unlaunched", GB_ON_GPU, launch<UNLAUNCHED>);
    gb_add_implementation(workload, "endless", GB_ON_GPU, launch<ENDLESS>);
    gb_add_implementation(workload, "elsewhere", GB_ON_GPU, launch<ELSEWHERE>);
    gb_add_implementation(workload, "after", GB_ON_GPU, launch<NONE>);
}
