/* A float has 24 bits and a half 11, so x = high + low to within 2^-22, where high is x rounded to
 * half and low is the rest, rounded again. Half's range is narrow, so each row of A and each column
 * of B is first scaled by the power of two that brings its largest value just under 2^15. That is
 * exact, and is undone in C.
 *
 * A value more than 2^29 below its line's largest underflows even so. That matters only to elements
 * of C that are tiny themselves; those are recognised afterwards, and computed from the floats. */
#include "base/host.h"
#include "compute/matmul/split_kernels.h"

#include <cuda_fp16.h>

namespace {

constexpr unsigned BLOCK = 256, WARP = 32, WHOLE_WARP = ~0U;
constexpr unsigned STRIP = 16; /* rows that a thread takes in its columns */
constexpr int TOP_EXPONENT = 15;
constexpr float SMALLEST_NORMAL_HALF = 0x1p-14F;
/* An underflow displaces a value by 2^-36 at most, and its partner is below 2^15. */
constexpr float UNDERFLOW_ERROR = 0x1p-21F, FLOAT_ROUNDOFF = 0x1p-24F;

/* Magnitudes are ordered as their bits are, with NaN above all. */
__device__ unsigned magnitude_bits(float value) {
    return __float_as_uint(fabsf(value));
}

__device__ int shift_for(float largest) {
    int exponent = 0;
    frexpf(isfinite(largest) ? largest : 0, &exponent);
    return TOP_EXPONENT - exponent;
}

struct Halves {
    __half high, low;
    bool underflows;
};

__device__ Halves split(float value, int shift) {
    float scaled = ldexpf(value, shift);
    __half high = __float2half_rn(scaled);
    return {high, __float2half_rn((scaled - __half2float(high)) * int{GB_LOW_HALF_FACTOR}),
            value != 0 && fabsf(scaled) < SMALLEST_NORMAL_HALF};
}

__device__ void store_pair(uint16_t *place, __half first, __half second) {
    *reinterpret_cast<__half2 *>(place) = __halves2half2(first, second);
}

/* A block a row, whose second reading comes from the cache. */
__global__ void split_rows(gb_split_product product) {
    __shared__ unsigned largest, underflows;
    const float *__restrict__ row = product.a + blockIdx.x * product.k;
    if (threadIdx.x == 0)
        largest = underflows = 0;
    __syncthreads();
    unsigned bits = 0;
#pragma unroll 8
    for (size_t at = threadIdx.x; at < product.k; at += BLOCK)
        bits = max(bits, magnitude_bits(row[at]));
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        bits = max(bits, __shfl_xor_sync(WHOLE_WARP, bits, distance));
    if (threadIdx.x % WARP == 0)
        atomicMax(&largest, bits);
    __syncthreads();
    int shift = shift_for(__uint_as_float(largest));
    uint16_t *halves = product.a_halves + blockIdx.x * 2 * product.depth;
    unsigned count = 0;
#pragma unroll 4
    for (size_t at = 2 * threadIdx.x; at < product.depth; at += 2 * BLOCK) {
        Halves first = split(at < product.k ? __ldg(row + at) : 0, shift);
        Halves second = split(at + 1 < product.k ? __ldg(row + at + 1) : 0, shift);
        store_pair(halves + at, first.high, second.high);
        store_pair(halves + product.depth + at, first.low, second.low);
        count += first.underflows + second.underflows;
    }
    if (count)
        atomicAdd(&underflows, count);
    __syncthreads();
    if (threadIdx.x == 0)
        product.rows[blockIdx.x] = {__uint_as_float(largest), underflows};
}

/* Blocks lie along a strip of rows, and then strip after strip. */
struct Place {
    size_t row, column;
};

__device__ Place place_in_strips(size_t columns) {
    unsigned across = unsigned((columns + BLOCK - 1) / BLOCK);
    return {size_t{blockIdx.x / across} * STRIP, size_t{blockIdx.x % across} * BLOCK + threadIdx.x};
}

unsigned blocks_for_strips(size_t rows, size_t columns) {
    return unsigned(gb_divide_up(rows, STRIP) * gb_divide_up(columns, BLOCK));
}

__device__ float b_or_zero(const gb_split_product &product, size_t row, size_t column) {
    return row < product.k && column < product.n ? __ldg(product.b + row * product.n + column) : 0;
}

__global__ void measure_columns(gb_split_product product) {
    auto [first, column] = place_in_strips(product.n);
    unsigned bits = 0;
#pragma unroll
    for (unsigned i = 0; i < STRIP; i++)
        bits = max(bits, magnitude_bits(b_or_zero(product, first + i, column)));
    if (bits)
        atomicMax(reinterpret_cast<unsigned *>(&product.columns[column].largest), bits);
}

/* Two columns a thread. */
__global__ void split_columns(gb_split_product product) {
    auto [first, pair] = place_in_strips(product.width / 2);
    size_t column = 2 * pair;
    if (column >= product.width)
        return;
    gb_line_range *ranges = product.columns + column;
    int shifts[] = {shift_for(ranges[0].largest), shift_for(ranges[1].largest)};
    float values[STRIP][2];
#pragma unroll
    for (unsigned i = 0; i < 2 * STRIP; i++)
        values[i / 2][i % 2] = b_or_zero(product, first + i / 2, column + i % 2);
    unsigned counts[2] = {};
#pragma unroll
    for (unsigned i = 0; i < STRIP; i++) {
        Halves left = split(values[i][0], shifts[0]), right = split(values[i][1], shifts[1]);
        uint16_t *low = product.b_halves + (first + i) * product.width + column;
        store_pair(low, left.low, right.low);
        store_pair(low + product.depth * product.width, left.high, right.high);
        counts[0] += left.underflows;
        counts[1] += right.underflows;
    }
    for (int side = 0; side < 2; side++)
        if (counts[side])
            atomicAdd(&ranges[side].underflows, counts[side]);
}

__device__ __noinline__ float dot(const float *row, const float *column, size_t count,
                                  size_t stride) {
    float sum = 0;
#pragma unroll 8
    for (size_t i = 0; i < count; i++)
        sum = fmaf(row[i], column[i * stride], sum);
    return sum;
}

/* A sum stands if the most that underflows can have done to it is within float's own summing error.
 * Infinity or NaN in a line makes all its sums NaN, which never stand. */
__global__ void unscale(gb_split_product product, float least_for_each_underflow) {
    auto [first, column] = place_in_strips(product.n);
    if (column >= product.n)
        return;
    gb_line_range of_column = product.columns[column];
    int column_shift = shift_for(of_column.largest);
    float sums[STRIP];
#pragma unroll
    for (unsigned i = 0; i < STRIP; i++)
        sums[i] = first + i < product.m ? product.sums[(first + i) * product.width + column] : 0;
#pragma unroll
    for (unsigned i = 0; i < STRIP; i++) {
        size_t row = first + i;
        if (row >= product.m)
            return;
        gb_line_range of_row = product.rows[row];
        float value = ldexpf(sums[i], -shift_for(of_row.largest) - column_shift);
        bool exact = of_row.largest == 0 || of_column.largest == 0;
        unsigned underflows = exact ? 0 : of_row.underflows + of_column.underflows;
        bool stands = fabsf(sums[i]) >= least_for_each_underflow * float(underflows);
        if (!stands && *product.repairs <= product.most_repairs &&
            atomicAdd(product.repairs, 1) < product.most_repairs)
            value = dot(product.a + row * product.k, product.b + column, product.k, product.n);
        product.c[row * product.n + column] = value;
    }
}

} // namespace

gb_status gb_cuda_split_a(cudaStream_t stream, const gb_split_product *product) {
    split_rows<<<unsigned(product->m), BLOCK, 0, stream>>>(*product);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

gb_status gb_cuda_split_b(cudaStream_t stream, const gb_split_product *product) {
    measure_columns<<<blocks_for_strips(product->k, product->n), BLOCK, 0, stream>>>(*product);
    split_columns<<<blocks_for_strips(product->depth, product->width / 2), BLOCK, 0, stream>>>(
        *product);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

gb_status gb_cuda_unscale(cudaStream_t stream, const gb_split_product *product) {
    float least = UNDERFLOW_ERROR / (FLOAT_ROUNDOFF * sqrtf(float(product->k)));
    unscale<<<blocks_for_strips(product->m, product->n), BLOCK, 0, stream>>>(*product, least);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}
