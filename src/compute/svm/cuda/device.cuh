/* What the kernels share: mostly sums within a warp or a block, each in a fixed order. */
#ifndef GB_SVM_CUDA_DEVICE_CUH
#define GB_SVM_CUDA_DEVICE_CUH

#include "compute/svm/cuda/kernels.h"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffu;

template <typename... Parameters, typename... Arguments>
gb_status launch(gb_cuda *cuda, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                 const Arguments &...arguments) {
    kernel<<<grid, block, 0, cuda->stream>>>(arguments...);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

__device__ inline size_t source_row(const gb_svm_rows &rows, size_t row) {
    return rows.index ? rows.index[row] : row;
}

template <typename Sample> __device__ const Sample *row_start(const gb_svm_rows &rows, size_t row) {
    return static_cast<const Sample *>(rows.values) + source_row(rows, row) * rows.features;
}

__device__ inline double stored_value(const gb_svm_rows &rows, size_t at) {
    return rows.precision == GB_F64 ? static_cast<const double *>(rows.values)[at]
                                    : static_cast<const float *>(rows.values)[at];
}

/* The block's own copy of its job, which may lie in pinned memory. Once for each kernel. */
template <typename Job> __device__ const Job &load_job(const Job *source) {
    __shared__ Job job;
    const unsigned *words = reinterpret_cast<const unsigned *>(source);
    for (unsigned i = threadIdx.x; i < sizeof(Job) / sizeof *words; i += blockDim.x)
        reinterpret_cast<unsigned *>(&job)[i] = words[i];
    __syncthreads();
    return job;
}

__device__ inline double clamp(double value, double least, double most) {
    return fmin(fmax(value, least), most);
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

/* How many lanes before this one are in the mask. */
__device__ inline unsigned lanes_before(unsigned mask) {
    return __popc(mask & ((1u << lane_index()) - 1));
}

__device__ inline double sum_or_max(bool sum, double a, double b) {
    return sum ? a + b : a > b ? a : b;
}

__device__ inline double reduce_warp(bool sum, double value) {
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value = sum_or_max(sum, value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

/* Replaces the first SUMS values by their sums over the block, and the rest by their maxima. */
template <int SUMS, int COUNT> __device__ void reduce_block(double (&values)[COUNT]) {
    __shared__ double of_warps[COUNT][WARP];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        double of_warp = reduce_warp(i < SUMS, values[i]);
        if (lane_index() == 0)
            of_warps[i][threadIdx.x / WARP] = of_warp;
    }
    __syncthreads();
    bool present = lane_index() < int(blockDim.x / WARP);
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        double neutral = i < SUMS ? 0 : -INFINITY;
        values[i] = reduce_warp(i < SUMS, present ? of_warps[i][lane_index()] : neutral);
    }
}

/* Replaces a count of each warp by the sum over the warps before it. Gives the sum over all. */
__device__ inline unsigned scan_warps(unsigned &count) {
    __shared__ unsigned counts[WARP];
    __syncthreads();
    if (lane_index() == 0)
        counts[threadIdx.x / WARP] = count;
    __syncthreads();
    unsigned own = lane_index() < int(blockDim.x / WARP) ? counts[lane_index()] : 0;
    count = sum_lanes<WARP>(lane_index() < int(threadIdx.x / WARP) ? own : 0);
    return sum_lanes<WARP>(own);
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

/* A row's place in one cut's partial sums. */
__device__ inline size_t partial_index(gb_svm_cut cut, size_t lists, size_t job, size_t slice,
                                       size_t list, size_t row) {
    return ((job * cut.slices + slice) * lists + list) * cut.groups * GB_SVM_GROUP + row;
}

/* The groups of columns in one segment, which may be none. */
struct Segment {
    unsigned first, end;

    __device__ Segment(size_t columns, unsigned segments, unsigned segment) {
        unsigned groups = unsigned((columns + GB_SVM_GROUP - 1) / GB_SVM_GROUP);
        unsigned length = (groups + segments - 1) / segments;
        first = segment * length;
        end = min(first + length, groups);
    }
};

/* Where a tile on or above the diagonal starts in a stored triangle. Lane 4g + t has its entries
 * in row 8r + g and columns 16q + 2t + {0, 1, 8, 9} in float4 number 32 (4r + q) + lane. */
__device__ inline size_t tile_in_triangle(unsigned row_group, unsigned column_group) {
    return (size_t{column_group} * (column_group + 1) / 2 + row_group) * GB_SVM_GROUP *
           GB_SVM_GROUP;
}

#endif
