/* Sums of kernel values in double, from dot products of centred rows. That is half the arithmetic
 * of differences, and cards with double tensor cores do it twice as fast again. The cancellation
 * in |a|^2 + |b|^2 - 2 a.b costs about as many digits as the rows' reach has, which double can
 * usually spare; the host checks that.
 *
 * Four warps compute a 64 x 64 tile, a quarter each, from features staged in shared memory. Of its
 * quarter, lane 4g + t holds rows 8r + g and columns 8c + 2t and 8c + 2t + 1. */
#include "compute/svm/cuda/device.cuh"

namespace {

constexpr int BLOCK = 4 * WARP, QUARTER = GB_SVM_GROUP / 2, EIGHTS = QUARTER / 8;
constexpr int WIDTH = 16;        /* features staged at a time */
constexpr int PITCH = WIDTH + 4; /* spreads an operand's rows over the banks */
constexpr int STAGED_ROWS = 2 * GB_SVM_GROUP, PASS_ROWS = BLOCK / WIDTH;
constexpr int PASSES = STAGED_ROWS / PASS_ROWS;

/* The tile's rows, and then its columns. */
template <typename Sample> struct Stage {
    double values[STAGED_ROWS][PITCH];
    const Sample *starts[STAGED_ROWS];

    /* Rows past the end repeat the last. */
    __device__ void point(const gb_svm_rows &rows, unsigned group) {
        size_t row = min(size_t{group} * GB_SVM_GROUP + threadIdx.x % GB_SVM_GROUP, rows.count - 1);
        starts[threadIdx.x] = row_start<Sample>(rows, row);
    }
};

/* A thread's part of the next stage, on its way from memory. */
template <typename Sample> struct Fetch {
    Sample raw[PASSES];
    double centre;
    bool present;

    __device__ void start(const Stage<Sample> &stage, const gb_svm_sums &sums, size_t first) {
        size_t feature = first + threadIdx.x % WIDTH;
        present = feature < sums.rows.features;
        if (!present)
            return;
        centre = __ldg(sums.centre + feature);
#pragma unroll
        for (int i = 0; i < PASSES; i++)
            raw[i] = __ldg(stage.starts[i * PASS_ROWS + threadIdx.x / WIDTH] + feature);
    }

    __device__ void store(Stage<Sample> &stage) const {
#pragma unroll
        for (int i = 0; i < PASSES; i++)
            stage.values[i * PASS_ROWS + threadIdx.x / WIDTH][threadIdx.x % WIDTH] =
                present ? raw[i] - centre : 0;
    }
};

/* exp() has branches, which keep a lane's 32 calls from overlapping. This is a Taylor series on
 * the fraction, good to the last bit or two; nothing smaller than 2^-1000 matters. */
__device__ double power_of_two(double exponent) {
    constexpr double ROUNDER = 0x1.8p52;
    exponent = exponent < -1000 ? -1000 : exponent;
    double rounded = exponent + ROUNDER, fraction = exponent - (rounded - ROUNDER);
    double terms[13] = {1};
#pragma unroll
    for (int i = 1; i < 13; i++)
        terms[i] = terms[i - 1] * M_LN2 / i;
    double power = terms[12];
#pragma unroll
    for (int i = 11; i >= 0; i--)
        power = fma(power, fraction, terms[i]);
    return __hiloint2double(__double2hiint(power) + __double2loint(rounded) * (1 << 20),
                            __double2loint(power));
}

struct Quarter {
    double dots[EIGHTS][2 * EIGHTS] = {};
    double row_norms[EIGHTS] = {}, column_norms[EIGHTS] = {}; /* this lane's features of row g */

    /* Four features. Lane 4g + t supplies feature t of rows 8r + g and of columns 8c + g. */
    __device__ void add(const double (*rows)[PITCH], const double (*columns)[PITCH], int first) {
        int g = lane_index() / 4, t = lane_index() % 4;
        double a[EIGHTS], b[EIGHTS];
#pragma unroll
        for (int i = 0; i < EIGHTS; i++) {
            a[i] = rows[8 * i + g][first + t], b[i] = columns[8 * i + g][first + t];
            row_norms[i] += a[i] * a[i], column_norms[i] += b[i] * b[i];
        }
#pragma unroll
        for (int at = 0; at < EIGHTS * EIGHTS / 2; at++) {
            int r = at / EIGHTS * 2, c = at % EIGHTS;
            double *upper = &dots[r][2 * c], *lower = &dots[r + 1][2 * c];
#if __CUDA_ARCH__ >= 800
#if __CUDA_ARCH__ >= 900
            asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
#else
            asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};\n"
                "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
#endif
                : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                : "d"(a[r]), "d"(a[r + 1]), "d"(b[c]));
#else
#pragma unroll
            for (int i = 0; i < 8; i++) {
                int k = first + i / 2;
                upper[i % 2] += rows[8 * r + g][k] * columns[8 * c + 2 * t + i % 2][k];
                lower[i % 2] += rows[8 * r + 8 + g][k] * columns[8 * c + 2 * t + i % 2][k];
            }
#endif
        }
    }

    __device__ void exponentiate(double gamma) {
        double rate = gamma * M_LOG2E;
#pragma unroll
        for (int i = 0; i < EIGHTS; i++) {
            row_norms[i] = -rate * sum_lanes<4>(row_norms[i]);
            column_norms[i] = -rate * sum_lanes<4>(column_norms[i]);
        }
#pragma unroll
        for (int c = 0; c < 2 * EIGHTS; c++) {
            int holder = 4 * (2 * (lane_index() % 4) + c % 2);
            double column_norm = __shfl_sync(ALL_LANES, column_norms[c / 2], holder);
#pragma unroll
            for (int r = 0; r < EIGHTS; r++)
                dots[r][c] = power_of_two(2 * rate * dots[r][c] + (row_norms[r] + column_norm));
        }
    }

    /* The weighted sum of row 8t + g. */
    __device__ double sum_rows(const double *weights, size_t first, size_t count) const {
        double sums[EIGHTS] = {};
#pragma unroll
        for (int c = 0; c < 2 * EIGHTS; c++) {
            size_t column = first + c / 2 * 8 + lane_index() % 4 * 2 + c % 2;
            double weight = column < count ? __ldg(weights + column) : 0;
#pragma unroll
            for (int r = 0; r < EIGHTS; r++)
                sums[r] += dots[r][c] * weight;
        }
        fold<4>(sums, 2);
        fold<2>(sums, 1);
        return sums[0];
    }
};

template <typename Sample>
__global__ void __launch_bounds__(BLOCK, 3) sums_kernel(gb_svm_sums sums, gb_svm_cut cut) {
    __shared__ Stage<Sample> stage;
    __shared__ double right_sums[GB_SVM_GROUP];
    int warp = warp_index(), top = warp / 2 * QUARTER, left = warp % 2 * QUARTER;
    int row = top + lane_index() % 4 * 8 + lane_index() / 4;
    size_t lists = sums.classes - 1, pitch = size_t{gridDim.x} * GB_SVM_GROUP;
    double *partials = sums.partials + blockIdx.y * lists * pitch + blockIdx.x * GB_SVM_GROUP + row;
    unsigned first = blockIdx.y * cut.groups_per_segment, end = first + cut.groups_per_segment;
    if (threadIdx.x < GB_SVM_GROUP)
        stage.point(sums.rows, blockIdx.x);
    for (unsigned group = first; group < end && size_t{group} * GB_SVM_GROUP < sums.columns.count;
         group++) {
        if (threadIdx.x >= GB_SVM_GROUP)
            stage.point(sums.columns, group);
        __syncthreads();
        Quarter quarter;
        Fetch<Sample> fetch;
        fetch.start(stage, sums, 0);
        for (size_t done = 0; done < sums.rows.features; done += WIDTH) {
            fetch.store(stage);
            __syncthreads();
            fetch.start(stage, sums, done + WIDTH);
#pragma unroll
            for (int k = 0; k < WIDTH; k += 4)
                if (done + k < sums.rows.features)
                    quarter.add(stage.values + top, stage.values + GB_SVM_GROUP + left, k);
            __syncthreads();
        }
        quarter.exponentiate(sums.gamma);
        for (size_t list = 0; list < lists; list++) {
            double sum = quarter.sum_rows(sums.weights + list * sums.weight_stride,
                                          size_t{group} * GB_SVM_GROUP + left, sums.columns.count);
            if (list > 0)
                __syncthreads();
            if (left > 0)
                right_sums[row] = sum;
            __syncthreads();
            if (left == 0)
                accumulate(partials + list * pitch, sum + right_sums[row], group == first);
        }
    }
}

} // namespace

gb_status gb_svm_launch_dot_sums(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut) {
    auto kernel = sums->rows.precision == GB_F64 ? sums_kernel<double> : sums_kernel<float>;
    dim3 grid(unsigned(gb_divide_up(sums->rows.count, GB_SVM_GROUP)), cut.segments);
    kernel<<<grid, BLOCK, 0, cuda->stream>>>(*sums, cut);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}
