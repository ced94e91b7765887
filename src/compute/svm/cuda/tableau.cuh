/* A symmetric matrix of up to 128 rows in the registers of one block, and the sweep operator on it
 * (Gauss-Jordan elimination that keeps the symmetry).
 *
 * Sweeping every row turns the matrix into minus its inverse. Sweeping a row again takes that
 * variable out of the inverse. A sweep is one rank-one update and one barrier. */
#ifndef GB_SVM_CUDA_TABLEAU_CUH
#define GB_SVM_CUDA_TABLEAU_CUH

#include "compute/svm/cuda/device.cuh"

class Tableau {
  public:
    static constexpr int SIZE = 128, SIDE = 16, BLOCK = SIDE * SIDE;

    /* In thread i, element i of a right-hand side, which sweeping turns into the solution. */
    double side = 0;

    template <typename Entry> __device__ explicit Tableau(Entry entry) {
#pragma unroll
        for (int at = 0; at < SHARE * SHARE; at++)
            entries[at / SHARE][at % SHARE] = entry(row(at / SHARE), column(at % SHARE));
    }

    /* Gives all threads a row, which stays readable until the next but one is shown. */
    __device__ const double *show(int pivot) {
        __shared__ double rows[2][SIZE + 1];
        double *shown = rows[turn ^= 1];
        if (row(0) == pivot % SIDE)
            store_row<0, SHARE>(pivot / SIDE, shown);
        if (int(threadIdx.x) == pivot)
            shown[SIZE] = side;
        __syncthreads();
        return shown;
    }

    /* Registers cannot be indexed, so the pivot's row and column get no code of their own. With 1
     * less for the pivot in both factors, the update itself divides them by it. That is accurate
     * for pivots up to a million or so, and leaves the diagonal SWEPT_OFFSET too high. */
    __device__ void sweep(int pivot, const double *shown, double diagonal) {
        double reciprocal = 1 / diagonal, scaled[SHARE];
#pragma unroll
        for (int j = 0; j < SHARE; j++)
            scaled[j] = (column(j) == pivot ? diagonal - 1 : shown[column(j)]) * reciprocal;
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            double factor = row(i) == pivot ? diagonal - 1 : shown[row(i)];
#pragma unroll
            for (int j = 0; j < SHARE; j++)
                entries[i][j] -= factor * scaled[j];
        }
        double solved = shown[SIZE] * reciprocal;
        if (threadIdx.x < SIZE)
            side = int(threadIdx.x) == pivot ? solved : side - shown[threadIdx.x] * solved;
    }

    __device__ void sweep(int pivot) {
        const double *shown = show(pivot);
        sweep(pivot, shown, shown[pivot]);
    }

    /* For a row that has been swept; it is of no use afterwards. */
    __device__ void drop(int pivot) {
        const double *shown = show(pivot);
        sweep(pivot, shown, shown[pivot] - SWEPT_OFFSET);
    }

    /* After every row has been swept: visit(row, column, entry). */
    template <typename Visit> __device__ void for_inverse(Visit visit) const {
#pragma unroll
        for (int at = 0; at < SHARE * SHARE; at++) {
            int i = row(at / SHARE), j = column(at % SHARE);
            visit(i, j, (i == j ? SWEPT_OFFSET : 0) - entries[at / SHARE][at % SHARE]);
        }
    }

  private:
    static constexpr int SHARE = SIZE / SIDE;
    static constexpr double SWEPT_OFFSET = 2;

    double entries[SHARE][SHARE];
    int turn = 0;

    /* By bisection, since even a store that is switched off takes its turn. */
    template <int FIRST, int COUNT> __device__ void store_row(int i, double *to) const {
        if constexpr (COUNT == 1) {
#pragma unroll
            for (int j = 0; j < SHARE; j++)
                to[column(j)] = entries[FIRST][j];
        } else if (i < FIRST + COUNT / 2) {
            store_row<FIRST, COUNT / 2>(i, to);
        } else {
            store_row<FIRST + COUNT / 2, COUNT / 2>(i, to);
        }
    }

    static __device__ int row(int i) {
        return i * SIDE + threadIdx.x / SIDE;
    }
    static __device__ int column(int j) {
        return j * SIDE + threadIdx.x % SIDE;
    }
};

#endif
