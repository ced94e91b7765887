/* What the kernels share: mostly sums within a warp, each in a fixed order. */
#ifndef GB_SVM_CUDA_DEVICE_CUH
#define GB_SVM_CUDA_DEVICE_CUH

#include "compute/svm/cuda/kernels.h"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffu;

template <typename Sample> __device__ const Sample *row_start(const gb_svm_rows &rows, size_t row) {
    size_t source = rows.index ? rows.index[row] : row;
    return static_cast<const Sample *>(rows.values) + source * rows.features;
}

__device__ inline int lane_index() {
    return threadIdx.x % WARP;
}

/* For whole warps. The shuffle tells the compiler that branches on the result do not diverge. */
__device__ inline int warp_index() {
    return __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
}

/* The sum over each run of LANES neighbours, in all of them. */
template <int LANES, typename Value> __device__ inline Value sum_lanes(Value value) {
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__device__ inline unsigned warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

/* Adds COUNT values of two lanes with COUNT / 2 shuffles: the lower lane is left with the sums of
 * the first half, the upper lane with those of the second, both at the front of `values`. */
template <int COUNT, typename Value> __device__ inline void fold(Value *values, int distance) {
    bool upper = lane_index() & distance;
#pragma unroll
    for (int i = 0; i < COUNT / 2; i++) {
        Value low = values[i], high = values[i + COUNT / 2];
        values[i] = (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, distance);
    }
}

/* For a total with one writer. The atomic is there only because it does not wait for a read. */
__device__ inline void accumulate(double *total, double value, bool first) {
    if (first)
        *total = value;
    else
        atomicAdd(total, value);
}

#endif
