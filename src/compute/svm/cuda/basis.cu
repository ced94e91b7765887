/* The small dense algebra behind deflation (deflation.cuh): its basis, and its Hessian's inverse.
 * Every array has GB_SVM_RANK numbers in a row. */
#include "compute/svm/cuda/tableau.cuh"

namespace {

constexpr int RANK = GB_SVM_RANK;
static_assert(RANK == Tableau::SIZE);

/* A column that adds less than this to those before it is rounding, and becomes zero. */
constexpr double LEAST_PIVOT = 1e-11;
/* The last columns belong to the smallest eigenvalues. Float resolves none below LEAST_REST. */
constexpr int LAST_COLUMNS = 16;
constexpr double LEAST_REST = 1e-5, REST_FACTOR = 0.5;

/* Column 0 stays empty, for the ones. */
__global__ void landmarks_kernel(gb_svm_rows rows, uint32_t *landmarks, double *weights) {
    size_t landmark = blockIdx.x, count = gridDim.x;
    if (threadIdx.x == 0)
        landmarks[landmark] = uint32_t(source_row(rows, landmark * rows.count / count));
    weights[landmark * RANK + threadIdx.x] =
        threadIdx.x > 0 && landmark == threadIdx.x * count / RANK;
}

constexpr int GRAM_TILE = 32, GRAM_STAGE = 64, GRAM_BLOCK = GRAM_TILE * GRAM_TILE / 4;

/* One tile of a'b over one part of the rows that count; 2 x 2 entries for each thread. */
template <typename Real>
__global__ void gram_kernel(const Real *a, const Real *b, const uint8_t *counts, size_t rows,
                            double *gram) {
    __shared__ double left[GRAM_STAGE][GRAM_TILE], right[GRAM_STAGE][GRAM_TILE];
    constexpr int HALF = GRAM_TILE / 2, PASS = GRAM_BLOCK / GRAM_TILE;
    int top = blockIdx.y * GRAM_TILE, side = blockIdx.x * GRAM_TILE;
    int y = threadIdx.x / HALF, x = threadIdx.x % HALF;
    double sums[2][2] = {};
    for (size_t first = blockIdx.z * GRAM_STAGE; first < rows; first += gridDim.z * GRAM_STAGE) {
        __syncthreads();
#pragma unroll
        for (int pass = 0; pass < GRAM_STAGE / PASS; pass++) {
            int i = pass * PASS + threadIdx.x / GRAM_TILE, j = threadIdx.x % GRAM_TILE;
            size_t row = min(first + i, rows - 1);
            Real entry = a[row * RANK + top + j];
            left[i][j] = first + i < rows && (!counts || counts[row]) ? entry : 0;
            right[i][j] = b[row * RANK + side + j];
        }
        __syncthreads();
#pragma unroll 8
        for (int i = 0; i < GRAM_STAGE; i++)
#pragma unroll
            for (int at = 0; at < 4; at++)
                sums[at / 2][at % 2] += left[i][y + at / 2 * HALF] * right[i][x + at % 2 * HALF];
    }
#pragma unroll
    for (int at = 0; at < 4; at++)
        gram[(blockIdx.z * RANK + top + y + at / 2 * HALF) * RANK + side + x + at % 2 * HALF] =
            sums[at / 2][at % 2];
}

/* Adds the other parts to the first. */
__global__ void join_kernel(double *gram) {
    int at = blockIdx.x * RANK + threadIdx.x;
    double sum = 0;
#pragma unroll
    for (int part = 0; part < GB_SVM_GRAM_PARTS; part++)
        sum += gram[part * RANK * RANK + at];
    gram[at] = sum;
}

template <typename Real>
gb_status queue_gram(gb_cuda *cuda, const Real *a, const Real *b, const uint8_t *counts,
                     size_t rows, double *gram) {
    dim3 grid(RANK / GRAM_TILE, RANK / GRAM_TILE, GB_SVM_GRAM_PARTS);
    GB_TRY(launch(cuda, gram_kernel<Real>, grid, GRAM_BLOCK, a, b, counts, rows, gram));
    return launch(cuda, join_kernel, RANK, RANK, gram);
}

/* The inverse of the Cholesky factor. Just before its sweep, a row holds its regression on the
 * rows before it, and the variance that is left. */
__global__ void __launch_bounds__(Tableau::BLOCK, 1) whitening_kernel(gb_svm_deflation deflation) {
    __shared__ double diagonal[RANK];
    int own = threadIdx.x;
    if (own < RANK)
        diagonal[own] = deflation.gram[own * (RANK + 1)];
    Tableau tableau([&](int i, int j) { return deflation.gram[i * RANK + j]; });
    bool swept = false;
    for (int pivot = 0; pivot < RANK; pivot++) {
        const double *row = tableau.show(pivot);
        bool usable = row[pivot] > fabs(LEAST_PIVOT * diagonal[pivot]);
        if (own < RANK) {
            double entry = own == pivot ? 1 : swept ? -row[own] : 0;
            deflation.whitening[own * RANK + pivot] = usable ? entry * rsqrt(row[pivot]) : 0;
        }
        if (usable)
            tableau.sweep(pivot, row, row[pivot]);
        swept |= usable && own == pivot;
    }
}

__global__ void transform_kernel(const double *source, const double *matrix, double *result) {
    source += size_t{blockIdx.x} * RANK;
    double sum = 0;
#pragma unroll 16
    for (int i = 0; i < RANK; i++)
        sum += source[i] * matrix[i * RANK + threadIdx.x];
    result[size_t{blockIdx.x} * RANK + threadIdx.x] = sum;
}

__global__ void rounding_kernel(const double *columns, float *basis) {
    size_t at = size_t{blockIdx.x} * RANK + threadIdx.x;
    basis[at] = threadIdx.x == 0 ? 1 : float(columns[at]);
}

/* The squared lengths of the columns over all rows are near their eigenvalues. */
__global__ void spectrum_kernel(gb_svm_deflation deflation) {
    double squares = threadIdx.x > 0 ? deflation.gram[threadIdx.x * (RANK + 1)] : 0;
    double found[] = {threadIdx.x >= RANK - LAST_COLUMNS ? squares / LAST_COLUMNS : 0, squares};
    reduce_block<1>(found);
    if (threadIdx.x == 0)
        *deflation.spectrum = {found[1], found[0],
                               REST_FACTOR * fmax(found[0], LEAST_REST * found[1])};
}

/* The level's diagonal gets one row's worth, in case none is inside its bounds. */
__global__ void __launch_bounds__(Tableau::BLOCK, 1) inverse_kernel(gb_svm_deflation deflation) {
    double rest = deflation.spectrum->rest, scale = 1 / (deflation.gram[0] + 1 + rest);
    Tableau tableau([&](int i, int j) {
        return scale * (deflation.gram[i * RANK + j] + (i != j ? 0 : i == 0 ? 1 : rest));
    });
    for (int pivot = 0; pivot < RANK; pivot++)
        tableau.sweep(pivot);
    tableau.for_inverse([&](int i, int j, double entry) {
        deflation.inverse[i * RANK + j] = float(scale * entry);
    });
}

} // namespace

gb_status gb_svm_launch_landmarks(gb_cuda *cuda, const gb_svm_rows *rows, size_t count,
                                  uint32_t *landmarks, double *weights) {
    return launch(cuda, landmarks_kernel, unsigned(count), RANK, *rows, landmarks, weights);
}

gb_status gb_svm_launch_whitening(gb_cuda *cuda, const gb_svm_deflation *deflation, size_t rows,
                                  const double *weights, const double *products,
                                  const double *source, double *result) {
    GB_TRY(queue_gram(cuda, weights, products, nullptr, rows, deflation->gram));
    GB_TRY(launch(cuda, whitening_kernel, 1, Tableau::BLOCK, *deflation));
    return launch(cuda, transform_kernel, unsigned(rows), RANK, source, deflation->whitening,
                  result);
}

gb_status gb_svm_launch_basis(gb_cuda *cuda, const gb_svm_deflation *deflation, size_t rows,
                              const double *columns) {
    GB_TRY(launch(cuda, rounding_kernel, unsigned(rows), RANK, columns, deflation->basis));
    GB_TRY(queue_gram(cuda, deflation->basis, deflation->basis, nullptr, rows, deflation->gram));
    GB_TRY(launch(cuda, spectrum_kernel, 1, RANK, *deflation));
    return launch(cuda, inverse_kernel, 1, Tableau::BLOCK, *deflation);
}

gb_status gb_svm_launch_hessian(gb_cuda *cuda, const gb_svm_deflation *deflation, size_t rows) {
    GB_TRY(queue_gram(cuda, deflation->basis, deflation->basis, deflation->inside, rows,
                      deflation->gram));
    return launch(cuda, inverse_kernel, 1, Tableau::BLOCK, *deflation);
}
