/* Turns rows into the tensor cores' operands (see tile.cuh), and looks them over on the way.
 *
 * The RBF kernel does not change when all rows move together, so they are moved to the origin
 * first, in double. That removes large offsets before anything is rounded. What is left, the
 * "reach" of the rows from their centre, tells the host how accurate the tiles will be. */
#include "compute/svm/cuda/tile.cuh"

#include <cuda_fp16.h>

namespace {

constexpr int CENTRE_WARPS = 32, CENTRE_ROWS = 256;

/* Any centre gives the same kernel, so the mean of a few evenly spread rows will do. */
template <typename Sample> __global__ void centre_kernel(gb_svm_rows rows, double *centre) {
    __shared__ double sums[CENTRE_WARPS][WARP];
    size_t feature = size_t{blockIdx.x} * WARP + lane_index();
    size_t present = min(feature, rows.features - 1);
    int warp = warp_index();
    double sum = 0;
#pragma unroll
    for (int i = 0; i < CENTRE_ROWS / CENTRE_WARPS; i++) {
        size_t row = (i * CENTRE_WARPS + warp) * rows.count / CENTRE_ROWS;
        sum += row_start<Sample>(rows, row)[present];
    }
    sums[warp][lane_index()] = sum;
    __syncthreads();
    if (warp > 0 || feature != present)
        return;
    for (int other = 1; other < CENTRE_WARPS; other++)
        sum += sums[other][lane_index()];
    centre[feature] = sum / CENTRE_ROWS;
}

__device__ uint64_t stir(uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15u;
    return bits ^ bits >> 29;
}

/* One lane's share of one row: four of every sixteen features. */
template <typename Sample> struct RowShare {
    const Sample *values; /* NULL for padding, which packs as zeros */
    double high_norm = 0, norm = 0;
    uint64_t hash = 0;
    unsigned faults = 0;

    __device__ RowShare(const gb_svm_rows &rows, size_t row)
        : values(row < rows.count ? row_start<Sample>(rows, row) : nullptr) {
    }

    /* The halves of two neighbouring features. */
    __device__ void split_pair(size_t first, size_t features, const double *centre, double scale,
                               unsigned &lows, unsigned &highs) {
        lows = highs = 0;
#pragma unroll
        for (int i = 0; i < 2; i++) {
            bool present = values && first + i < features;
            Sample raw = present ? __ldg(values + first + i) : 0;
            double exact = present ? (raw - __ldg(centre + first + i)) * scale : 0;
            __half high = __float2half_rn(float(exact));
            double rounded = __half2float(high);
            lows |= unsigned{__half_as_ushort(__float2half_rn(float(exact - rounded)))} << 16 * i;
            highs |= unsigned{__half_as_ushort(high)} << 16 * i;
            high_norm += rounded * rounded;
            norm += exact * exact;
            faults |= !isfinite(raw);
            hash = stir(hash) ^ __double_as_longlong(exact);
        }
    }

    __device__ void join_lanes() {
        high_norm = sum_lanes<4>(high_norm);
        norm = sum_lanes<4>(norm);
        faults = sum_lanes<4>(faults);
        hash = sum_lanes<4>(stir(stir(hash) + lane_index() % 4));
    }
};

/* The pairs belong to rows g, g + 8, g, g + 8. A column's two must be neighbours. */
__device__ uint4 arrange(const unsigned (&pairs)[4], bool as_columns) {
    return {pairs[0], as_columns ? pairs[2] : pairs[1], as_columns ? pairs[1] : pairs[2], pairs[3]};
}

/* A block packs a group, and each of its warps a strip of rows. */
template <typename Sample>
__global__ void pack_kernel(gb_svm_rows rows, Packed packed, gb_svm_packing job, double scale) {
    int place = warp_index() * GB_SVM_STRIP + lane_index() / 4;
    size_t row = size_t{blockIdx.x} * GB_SVM_GROUP + place;
    RowShare<Sample> shares[2] = {{rows, row}, {rows, row + 8}};
#pragma unroll 4
    for (int strip = 0; strip < packed.strips; strip++) {
        size_t first = size_t(strip) * GB_SVM_STRIP + lane_index() % 4 * 4;
        unsigned low[4], high[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            shares[i % 2].split_pair(first + i / 2 * 2, rows.features, job.centre, scale, low[i],
                                     high[i]);
        if (!packed.start)
            continue;
        size_t at = size_t(strip) * Packed::SLAB + threadIdx.x;
        packed.low(blockIdx.x)[at] = job.role == GB_SVM_AS_BOTH
                                         ? arrange(high, false)
                                         : arrange(low, job.role == GB_SVM_AS_COLUMNS);
        packed.high(blockIdx.x)[at] = arrange(high, job.role != GB_SVM_AS_ROWS);
    }

    /* Floats without a sign compare as their bits do, with NaN above infinity. */
    unsigned reach = 0, fault = 0;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        RowShare<Sample> &share = shares[i];
        share.join_lanes();
        reach = max(reach, __float_as_uint(float(share.norm)) & INT32_MAX);
        fault = max(fault, share.faults ? ~unsigned(row + 8 * i) : 0);
        if (packed.start && lane_index() % 4 == 0) {
            packed.norms(blockIdx.x, false)[place + 8 * i] = float(-0.5 * share.high_norm);
            packed.norms(blockIdx.x, true)[place + 8 * i] = float(-0.5 * share.norm);
        }
        if (job.hashes && share.values && lane_index() % 4 == 0)
            job.hashes[row + 8 * i] = share.hash;
    }
    reach = min(warp_max(reach), __float_as_uint(INFINITY));
    fault = warp_max(fault);
    if (job.findings && lane_index() == 0)
        job.findings[row / GB_SVM_STRIP] = {__uint_as_float(reach), fault ? ~fault + 1 : 0};
}

} // namespace

gb_status gb_svm_find_centre(gb_cuda *cuda, const gb_svm_rows *rows, double *centre) {
    auto kernel = rows->precision == GB_F64 ? centre_kernel<double> : centre_kernel<float>;
    unsigned blocks = unsigned(gb_divide_up(rows->features, WARP));
    kernel<<<blocks, CENTRE_WARPS * WARP, 0, cuda->stream>>>(*rows, centre);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

gb_status gb_svm_pack(gb_cuda *cuda, const gb_svm_rows *rows, gb_svm_packing packing) {
    auto kernel = rows->precision == GB_F64 ? pack_kernel<double> : pack_kernel<float>;
    unsigned blocks = unsigned(gb_divide_up(rows->count, GB_SVM_GROUP));
    kernel<<<blocks, ROW_STRIPS * WARP, 0, cuda->stream>>>(*rows, Packed(*rows), packing,
                                                           sqrt(2 * M_LOG2E * packing.gamma));
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}
