/* The one look at every value of some rows: whether they are finite, how far they lie from their
 * centre, which tells the host how accurate dot products will be, and which of them are equal. */
#include "compute/svm/cuda/device.cuh"

namespace {

constexpr int CENTRE_WARPS = 32, CENTRE_ROWS = 256;
constexpr int ROW_LANES = 8, BLOCK = GB_SVM_FINDING_ROWS * ROW_LANES;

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

/* A row's stored values. */
struct Span {
    size_t first, length;

    __device__ Span(const gb_svm_rows &rows, size_t row)
        : first(rows.starts ? rows.starts[row] : row * rows.features),
          length(rows.starts ? rows.starts[row + 1] - first : rows.features) {
    }
};

__device__ uint64_t stir(uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15u;
    return bits ^ bits >> 29;
}

__device__ bool are_equal(const gb_svm_rows &rows, Span a, Span b) {
    bool equal = a.length == b.length;
    size_t length = equal ? a.length : 0;
#pragma unroll 8
    for (size_t i = 0; i < length; i++) {
        equal &= stored_value(rows, a.first + i) == stored_value(rows, b.first + i);
        equal &= !rows.columns || rows.columns[a.first + i] == rows.columns[b.first + i];
    }
    return equal;
}

/* The first to arrive of the rows that equal this one. An entry of the table is 0, or half of a
 * hash and a row counted from 1. */
__device__ uint32_t find_leader(const gb_svm_rows &rows, size_t row, uint64_t hash,
                                uint64_t *table) {
    size_t size = 2 * rows.count;
    unsigned long long own = hash << 32 | (row + 1);
    for (size_t at = __umul64hi(hash, size);; at = at + 1 < size ? at + 1 : 0) {
        unsigned long long found =
            atomicCAS(reinterpret_cast<unsigned long long *>(table + at), 0, own);
        uint32_t other = uint32_t(found) - 1;
        if (found == 0)
            return uint32_t(row);
        if (found >> 32 == own >> 32 && are_equal(rows, Span(rows, row), Span(rows, other)))
            return other;
    }
}

template <typename Sample>
__global__ void survey_kernel(gb_svm_rows rows, gb_svm_survey_room room) {
    enum { RADIUS, LENGTH, NOT_FINITE, DUPLICATES };
    double found[] = {0, 0, 0, 0};
    size_t place = size_t{blockIdx.x} * GB_SVM_FINDING_ROWS + threadIdx.x / ROW_LANES;
    size_t row = min(place, rows.count - 1);
    Span span(rows, row);
    double norm = 0, length = 0;
    uint64_t hash = 0;
#pragma unroll 4
    for (size_t i = threadIdx.x % ROW_LANES; i < span.length; i += ROW_LANES) {
        double value = __ldg(static_cast<const Sample *>(rows.values) + span.first + i);
        double centred = rows.centre ? value - __ldg(rows.centre + i) : value;
        uint64_t feature = rows.columns ? __ldg(rows.columns + span.first + i) : i;
        norm += centred * centred;
        length += value * value;
        found[NOT_FINITE] = isfinite(value) ? found[NOT_FINITE] : 1;
        if (room.leaders)
            hash += stir(stir(__double_as_longlong(value)) + feature);
    }
    norm = sum_lanes<ROW_LANES>(norm);
    found[RADIUS] = isnan(norm) ? INFINITY : norm;
    found[LENGTH] = sum_lanes<ROW_LANES>(length);
    hash = stir(sum_lanes<ROW_LANES>(hash));
    if (threadIdx.x % ROW_LANES == 0 && place == row) {
        rows.norms[row] = norm;
        if (room.lengths)
            room.lengths[row] = sqrt(found[LENGTH]);
        if (room.leaders) {
            uint32_t leader = room.leaders[row] = find_leader(rows, row, hash, room.table);
            found[DUPLICATES] = leader != row;
        }
    }
    reduce_block<0>(found);
    if (threadIdx.x == 0)
        room.findings[blockIdx.x] = {found[RADIUS], found[LENGTH], found[NOT_FINITE] > 0,
                                     found[DUPLICATES] > 0};
}

} // namespace

gb_status gb_svm_find_centre(gb_cuda *cuda, const gb_svm_rows *rows, double *centre) {
    return launch(cuda, rows->precision == GB_F64 ? centre_kernel<double> : centre_kernel<float>,
                  unsigned(gb_divide_up(rows->features, WARP)), CENTRE_WARPS * WARP, *rows, centre);
}

gb_status gb_svm_survey(gb_cuda *cuda, const gb_svm_rows *rows, gb_svm_survey_room room) {
    if (room.leaders)
        GB_CUDA_TRY(
            cudaMemsetAsync(room.table, 0, 2 * rows->count * sizeof *room.table, cuda->stream));
    return launch(cuda, rows->precision == GB_F64 ? survey_kernel<double> : survey_kernel<float>,
                  unsigned(gb_svm_finding_count(rows->count)), BLOCK, *rows, room);
}
