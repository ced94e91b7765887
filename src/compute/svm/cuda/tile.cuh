/* The seam for kernel functions: a block computes a 64 x 64 tile of the kernel matrix.
 *
 * A kind of tile (dense_tiles.cuh, sparse_tiles.cuh) finds dot products or squared distances, and
 * the two functions at the end of this file turn those into kernel values. Everything else, SMO's
 * diagonal included, reads tiles; svm/kernel.h says which short cuts a kernel allows. */
#ifndef GB_SVM_CUDA_TILE_CUH
#define GB_SVM_CUDA_TILE_CUH

#include "compute/svm/cuda/device.cuh"

constexpr int TILE_BLOCK = 4 * WARP;

/* A tile's rows, or its columns. Those past the end repeat the last. */
struct Group {
    const gb_svm_rows &rows;
    unsigned number;

    __device__ size_t row(int place) const {
        return min(size_t{number} * GB_SVM_GROUP + place, rows.count - 1);
    }
};

/* Each of four warps has a quarter of the tile. Of that, lane 4g + t holds rows 8r + g and columns
 * 8c + 2t and 8c + 2t + 1, as the double tensor cores do. */
template <typename Real> struct Quarter {
    static constexpr int SIDE = GB_SVM_GROUP / 2, ROWS = 4, COLUMNS = 8;

    Real at[ROWS][COLUMNS] = {};

    static __device__ int top() {
        return threadIdx.x / WARP / 2 * SIDE;
    }
    static __device__ int left() {
        return threadIdx.x / WARP % 2 * SIDE;
    }
    static __device__ int row(int r) {
        return top() + 8 * r + lane_index() / 4;
    }
    static __device__ int column(int c) {
        return left() + c / 2 * 8 + lane_index() % 4 * 2 + c % 2;
    }

    /* Gives each entry with its row and column in the tile. */
    template <typename Visit> __device__ void for_each(Visit visit) {
#pragma unroll
        for (int i = 0; i < ROWS * COLUMNS; i++)
            visit(at[i / COLUMNS][i % COLUMNS], row(i / COLUMNS), column(i % COLUMNS));
    }

    static __device__ int summed_row() {
        return row(lane_index() % 4);
    }

    /* The weighted sum of summed_row() over the quarter. */
    __device__ Real sum_rows(const Real (&weights)[COLUMNS]) const {
        Real sums[ROWS] = {};
#pragma unroll
        for (int i = 0; i < ROWS * COLUMNS; i++)
            sums[i % ROWS] += at[i % ROWS][i / ROWS] * weights[i / ROWS];
        fold<4>(sums, 2);
        fold<2>(sums, 1);
        return sums[0];
    }
};

/* exp() has branches, which keep a lane's 32 calls from overlapping. This is a Taylor series on
 * the fraction, good to the last bit or two; nothing smaller than 2^-1000 matters. */
__device__ inline double decay(double amount) {
    constexpr double ROUNDER = 0x1.8p52, NEGLIGIBLE = -1000;
    constexpr int TERMS = 13;
    double exponent = -M_LOG2E * amount;
    double rounded = exponent + ROUNDER, fraction = exponent - (rounded - ROUNDER);
    double terms[TERMS] = {1};
#pragma unroll
    for (int i = 1; i < TERMS; i++)
        terms[i] = terms[i - 1] * M_LN2 / i;
    double power = terms[TERMS - 1];
#pragma unroll
    for (int i = TERMS - 2; i >= 0; i--)
        power = fma(power, fraction, terms[i]);
    unsigned high = unsigned(__double2hiint(power)) + (unsigned(__double2loint(rounded)) << 20);
    return exponent < NEGLIGIBLE ? 0 : __hiloint2double(int(high), __double2loint(power));
}

__device__ inline float decay(float amount) {
    return expf(-amount);
}

/* Only for radial kernels. A distance may be infinite. */
template <typename Real>
__device__ void kernel_from_distances(gb_svm_kernel kernel, Quarter<Real> &quarter) {
    Real gamma = Real(kernel.gamma);
    quarter.for_each(
        [&](Real &entry, int, int) { entry = decay(gamma == 0 ? Real(0) : gamma * entry); });
}

/* A call, since 32 copies in every kind of tile take long to compile. */
__device__ __noinline__ inline double power_or_tanh(bool is_power, double base, unsigned degree) {
    if (!is_power)
        return tanh(base);
    double power = 1;
    for (; degree > 0; degree /= 2, base *= base)
        power *= degree % 2 ? base : 1;
    return power;
}

/* The norms are those of the tile's rows, and then of its columns. Only for a radial kernel may
 * they and the dot products be those of centred rows. */
__device__ inline void kernel_from_dots(gb_svm_kernel kernel, const double *norms,
                                        Quarter<double> &quarter) {
    if (kernel.type == GB_SVM_RBF)
        quarter.for_each([&](double &entry, int row, int column) {
            entry = decay(kernel.gamma * (norms[row] + norms[GB_SVM_GROUP + column] - 2 * entry));
        });
    else if (kernel.type != GB_SVM_LINEAR)
        quarter.for_each([&](double &entry, int, int) {
            entry = power_or_tanh(kernel.type == GB_SVM_POLYNOMIAL,
                                  kernel.gamma * entry + kernel.coef0, kernel.degree);
        });
}

#endif
