/* A working set in one block: what SMO's steps and its Newton steps share.
 *
 * Steps are serial, so latency is all that counts. The best row is found by a maximum over 32-bit
 * keys, a float whose last bits are the row's number: one instruction in a warp, and one barrier in
 * the block. */
#ifndef GB_SVM_CUDA_SMO_CUH
#define GB_SVM_CUDA_SMO_CUH

#include "compute/svm/cuda/tableau.cuh"

constexpr int SMO_BLOCK = Tableau::BLOCK, SMO_WARPS = SMO_BLOCK / WARP;
constexpr int SMO_SHARE = GB_SVM_SMO_ROWS / SMO_BLOCK;
constexpr unsigned ROW_BITS = GB_SVM_SMO_ROWS - 1;

/* Never 0, which stands for no row. */
__device__ inline unsigned key_of(float value, int row) {
    constexpr unsigned SIGN = 0x80000000u;
    unsigned bits = __float_as_uint(value);
    return ((bits & SIGN ? ~bits : bits | SIGN) & ~ROW_BITS) | row;
}

/* A barrier must come between post() and best(), and another before the next post(). */
struct Board {
    alignas(uint4) unsigned keys[SMO_WARPS];

    __device__ void post(unsigned key) {
        key = warp_max(key);
        if (lane_index() == 0)
            keys[threadIdx.x / WARP] = key;
    }

    __device__ unsigned best() const {
        unsigned best = 0;
#pragma unroll
        for (unsigned key : keys)
            best = max(best, key);
        return best;
    }
};

struct SharedRows {
    double coefficient[GB_SVM_SMO_ROWS], gradient[GB_SVM_SMO_ROWS];
    double lower[GB_SVM_SMO_ROWS], upper[GB_SVM_SMO_ROWS], diagonal[GB_SVM_SMO_ROWS];
};

struct Square {
    const double *entries;
    int pitch;

    __device__ double at(int row, int column) const {
        return __ldg(entries + row * pitch + column);
    }
};

/* One thread's rows. Those past the end can move neither way. */
struct OwnRows {
    SharedRows &all;
    double gradient[SMO_SHARE], diagonal[SMO_SHARE];
    bool can_rise[SMO_SHARE], can_fall[SMO_SHARE];
    unsigned last_moved[SMO_SHARE]; /* rises with time, and differs from row to row */

    static __device__ int row(int i) {
        return i * SMO_BLOCK + threadIdx.x;
    }

    __device__ OwnRows(SharedRows &shared, const gb_svm_variables &set, int count, Square square)
        : all(shared) {
#pragma unroll
        for (int i = 0; i < SMO_SHARE; i++) {
            bool present = row(i) < count;
            all.gradient[row(i)] = gradient[i] = present ? set.gradient[row(i)] : 0;
            all.diagonal[row(i)] = diagonal[i] = present ? square.at(row(i), row(i)) : 0;
            all.lower[row(i)] = present ? set.lower[row(i)] : 0;
            all.upper[row(i)] = present ? set.upper[row(i)] : 0;
            set_coefficient(i, present ? set.coefficient[row(i)] : 0);
            last_moved[i] = row(i);
        }
    }

    __device__ void set_coefficient(int i, double coefficient) {
        all.coefficient[row(i)] = coefficient;
        can_rise[i] = coefficient < all.upper[row(i)];
        can_fall[i] = coefficient > all.lower[row(i)];
    }

    __device__ void lower_gradient(int i, double amount) {
        all.gradient[row(i)] = gradient[i] -= amount;
    }

    static __device__ void load(Square square, int other, double (&kernel)[SMO_SHARE]) {
#pragma unroll
        for (int i = 0; i < SMO_SHARE; i++)
            kernel[i] = row(i) < square.pitch ? square.at(other, row(i)) : 0;
    }
};

#endif
