/* Turns rows into the tensor cores' operands (see half_tile.cuh).
 *
 * The RBF kernel does not change when all rows move together, so they are moved to the origin
 * first, in double. That removes large offsets before anything is rounded. */
#include "compute/svm/cuda/half_tile.cuh"

#include <cuda_fp16.h>

namespace {

constexpr int MOST_PARTS = 8; /* wide rows are shared among this many warps for each strip */
constexpr int PART_STRIPS = 2;

/* One lane's share of one row: four of every sixteen features. */
template <typename Sample> struct RowShare {
    const Sample *values; /* NULL for padding, which packs as zeros */
    double high_norm = 0, norm = 0;

    __device__ RowShare(const gb_svm_rows &rows, size_t row)
        : values(row < rows.count ? row_start<Sample>(rows, row) : nullptr) {
    }

    /* The halves of two neighbouring features. */
    __device__ void split_pair(const gb_svm_rows &rows, size_t first, double scale, unsigned &lows,
                               unsigned &highs) {
        lows = highs = 0;
#pragma unroll
        for (int i = 0; i < 2; i++) {
            bool present = values && first + i < rows.features;
            double exact =
                present ? (__ldg(values + first + i) - __ldg(rows.centre + first + i)) * scale : 0;
            __half high = __float2half_rn(float(exact));
            double rounded = __half2float(high);
            lows |= unsigned{__half_as_ushort(__float2half_rn(float(exact - rounded)))} << 16 * i;
            highs |= unsigned{__half_as_ushort(high)} << 16 * i;
            high_norm += rounded * rounded;
            norm += exact * exact;
        }
    }
};

/* The pairs belong to rows g, g + 8, g, g + 8. A column's two must be neighbours. */
__device__ uint4 arrange(const unsigned (&pairs)[4], bool as_columns) {
    return {pairs[0], as_columns ? pairs[2] : pairs[1], as_columns ? pairs[1] : pairs[2], pairs[3]};
}

/* For a warp with a row in each lane. The norms of finite floats cannot overflow. */
__device__ void report(const gb_svm_rows &rows, size_t row, double norm, gb_svm_finding *findings) {
    static_assert(GB_SVM_FINDING_ROWS == WARP);
    double radius = reduce_warp(false, isfinite(norm) ? norm : INFINITY);
    if (row < rows.count)
        rows.norms[row] = norm;
    if (row < rows.count && lane_index() == 0)
        findings[row / WARP] = {radius, 0, isinf(radius), false};
}

/* A block packs a group, and each of its warps a part of the features of a strip of rows. */
template <typename Sample>
__global__ void __launch_bounds__(MOST_PARTS *Packed::SLAB)
    pack_kernel(gb_svm_rows rows, Packed packed, gb_svm_role role, double scale,
                gb_svm_finding *findings) {
    __shared__ double norms[MOST_PARTS][2][GB_SVM_GROUP];
    int part = threadIdx.x / Packed::SLAB, parts = blockDim.x / Packed::SLAB;
    int place = warp_index() % ROW_STRIPS * GB_SVM_STRIP + lane_index() / 4;
    size_t row = size_t{blockIdx.x} * GB_SVM_GROUP + place;
    RowShare<Sample> shares[2] = {{rows, row}, {rows, row + 8}};
#pragma unroll PART_STRIPS
    for (int strip = part; strip < packed.strips; strip += parts) {
        size_t first = size_t(strip) * GB_SVM_STRIP + lane_index() % 4 * 4;
        unsigned low[4], high[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            shares[i % 2].split_pair(rows, first + i / 2 * 2, scale, low[i], high[i]);
        size_t at = size_t(strip) * Packed::SLAB + threadIdx.x % Packed::SLAB;
        packed.low(blockIdx.x)[at] =
            role == GB_SVM_AS_BOTH ? arrange(high, false) : arrange(low, role == GB_SVM_AS_COLUMNS);
        packed.high(blockIdx.x)[at] = arrange(high, role != GB_SVM_AS_ROWS);
    }
#pragma unroll
    for (int i = 0; i < 2; i++) {
        double high_norm = sum_lanes<4>(shares[i].high_norm), norm = sum_lanes<4>(shares[i].norm);
        if (lane_index() % 4 == 0)
            norms[part][0][place + 8 * i] = high_norm, norms[part][1][place + 8 * i] = norm;
    }
    __syncthreads();
    if (part > 0)
        return;
    int split = threadIdx.x / GB_SVM_GROUP, own = threadIdx.x % GB_SVM_GROUP;
    double norm = 0;
    for (int other = 0; other < parts; other++)
        norm += norms[other][split][own];
    packed.norms(blockIdx.x, split)[own] = float(-0.5 * norm);
    if (findings && split)
        report(rows, size_t{blockIdx.x} * GB_SVM_GROUP + own, norm / (scale * scale), findings);
}

} // namespace

gb_status gb_svm_pack_halves(gb_cuda *cuda, const gb_svm_rows *rows, gb_svm_kernel kernel,
                             gb_svm_role role, gb_svm_finding *findings) {
    Packed packed(*rows);
    size_t parts = gb_min(gb_divide_up(packed.strips, PART_STRIPS), MOST_PARTS);
    return launch(cuda, rows->precision == GB_F64 ? pack_kernel<double> : pack_kernel<float>,
                  unsigned(gb_svm_groups(rows->count)), unsigned(parts) * Packed::SLAB, *rows,
                  packed, role, sqrt(2 * M_LOG2E * kernel.gamma), findings);
}
