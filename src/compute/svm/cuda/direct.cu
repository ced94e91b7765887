/* Kernel values straight from the differences of the rows. |a|^2 + |b|^2 - 2 a.b cancels when rows
 * lie far from their centre; the sum of (a - b)^2 never does, at twice the arithmetic and without
 * the tensor cores. In double these are the values that the stopping rule is stated in.
 *
 * A block computes a 64 x 64 tile, 4 x 4 entries to a thread, from features staged in shared
 * memory sixteen at a time. */
#include "compute/svm/cuda/device.cuh"

namespace {

constexpr int SIDE = 16, BLOCK = SIDE * SIDE;
constexpr int SHARE = GB_SVM_GROUP / SIDE;

/* Thread (x, y) fetches feature x of rows y, y + 16, ...; rows past the end repeat the last. */
template <typename Sample> struct Source {
    const Sample *starts[SHARE];

    __device__ Source(const gb_svm_rows &rows, unsigned group) {
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            size_t row = min(size_t{group} * GB_SVM_GROUP + threadIdx.y + i * SIDE, rows.count - 1);
            starts[i] = row_start<Sample>(rows, row);
        }
    }

    template <typename Real>
    __device__ void stage(Real (*staged)[GB_SVM_GROUP + 1], size_t feature) const {
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            staged[threadIdx.x][threadIdx.y + i * SIDE] = __ldg(starts[i] + feature);
    }
};

/* Thread (x, y) gets rows y + 16 i and columns x + 16 j. */
template <typename Real, typename Sample>
__device__ void compute_tile(const Source<Sample> &rows, const Source<Sample> &columns,
                             size_t features, Real gamma, Real (&tile)[SHARE][SHARE]) {
    __shared__ Real row_values[SIDE][GB_SVM_GROUP + 1], column_values[SIDE][GB_SVM_GROUP + 1];
    /* Float adds each stage apart, so that thousands of features lose no accuracy. */
    constexpr bool BY_STAGES = sizeof(Real) == sizeof(float);
    Real distances[SHARE][SHARE] = {}, earlier[SHARE][SHARE] = {};
    for (size_t first = 0; first < features; first += SIDE) {
        int width = int(min(features - first, size_t{SIDE}));
        __syncthreads();
        if (int(threadIdx.x) < width) {
            rows.stage(row_values, first + threadIdx.x);
            columns.stage(column_values, first + threadIdx.x);
        }
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < width; k++)
#pragma unroll
            for (int at = 0; at < SHARE * SHARE; at++) {
                int i = at / SHARE, j = at % SHARE;
                Real difference = row_values[k][threadIdx.y + i * SIDE] -
                                  column_values[k][threadIdx.x + j * SIDE];
                distances[i][j] += difference * difference;
            }
#pragma unroll
        for (int at = 0; BY_STAGES && at < SHARE * SHARE; at++) {
            earlier[at / SHARE][at % SHARE] += distances[at / SHARE][at % SHARE];
            distances[at / SHARE][at % SHARE] = 0;
        }
    }
#pragma unroll
    for (int at = 0; at < SHARE * SHARE; at++) {
        int i = at / SHARE, j = at % SHARE;
        Real distance = BY_STAGES ? earlier[i][j] : distances[i][j];
        tile[i][j] = exp(gamma == 0 ? 0 : -gamma * distance); /* the distance may be infinite */
    }
}

template <typename Real, typename Sample>
__global__ void __launch_bounds__(BLOCK, 2) sums_kernel(gb_svm_sums sums, gb_svm_cut cut) {
    Source<Sample> rows(sums.rows, blockIdx.x);
    size_t lists = sums.classes - 1, pitch = size_t{gridDim.x} * GB_SVM_GROUP;
    double *partials =
        sums.partials + blockIdx.y * lists * pitch + blockIdx.x * GB_SVM_GROUP + threadIdx.y;
    unsigned first = blockIdx.y * cut.groups_per_segment, end = first + cut.groups_per_segment;
    for (unsigned group = first; group < end && size_t{group} * GB_SVM_GROUP < sums.columns.count;
         group++) {
        Real tile[SHARE][SHARE];
        compute_tile(rows, Source<Sample>(sums.columns, group), sums.rows.features,
                     Real(sums.gamma), tile);
        for (size_t list = 0; list < lists; list++) {
            Real weights[SHARE];
#pragma unroll
            for (int j = 0; j < SHARE; j++) {
                size_t column = size_t{group} * GB_SVM_GROUP + threadIdx.x + j * SIDE;
                weights[j] = column < sums.columns.count
                                 ? Real(sums.weights[list * sums.weight_stride + column])
                                 : 0;
            }
#pragma unroll
            for (int i = 0; i < SHARE; i++) {
                Real sum = 0;
#pragma unroll
                for (int j = 0; j < SHARE; j++)
                    sum += tile[i][j] * weights[j];
                sum = sum_lanes<SIDE>(sum);
                if (threadIdx.x == 0)
                    accumulate(partials + list * pitch + i * SIDE, sum, group == first);
            }
        }
    }
}

template <typename Sample>
__global__ void __launch_bounds__(BLOCK, 2)
    matrix_kernel(gb_svm_rows rows, double gamma, double *matrix) {
    double tile[SHARE][SHARE];
    compute_tile(Source<Sample>(rows, blockIdx.y), Source<Sample>(rows, blockIdx.x), rows.features,
                 gamma, tile);
    unsigned pitch = gridDim.x * GB_SVM_GROUP;
    matrix += (blockIdx.y * GB_SVM_GROUP + threadIdx.y) * pitch + blockIdx.x * GB_SVM_GROUP;
#pragma unroll
    for (int at = 0; at < SHARE * SHARE; at++) {
        int i = at / SHARE, j = at % SHARE;
        matrix[i * SIDE * pitch + j * SIDE + threadIdx.x] = tile[i][j];
    }
}

} // namespace

gb_status gb_svm_launch_direct_sums(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut) {
    auto kernel = sums->rows.precision == GB_F64      ? sums_kernel<double, double>
                  : sums->arithmetic == GB_SVM_DOUBLE ? sums_kernel<double, float>
                                                      : sums_kernel<float, float>;
    dim3 grid(unsigned(gb_divide_up(sums->rows.count, GB_SVM_GROUP)), cut.segments);
    kernel<<<grid, dim3(SIDE, SIDE), 0, cuda->stream>>>(*sums, cut);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

gb_status gb_svm_launch_matrix(gb_cuda *cuda, const gb_svm_rows *rows, double gamma,
                               double *matrix) {
    auto kernel = rows->precision == GB_F64 ? matrix_kernel<double> : matrix_kernel<float>;
    unsigned groups = unsigned(gb_divide_up(rows->count, GB_SVM_GROUP));
    kernel<<<dim3(groups, groups), dim3(SIDE, SIDE), 0, cuda->stream>>>(*rows, gamma, matrix);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}
