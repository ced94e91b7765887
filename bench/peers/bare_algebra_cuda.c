/* cuSOLVER and cuSPARSE in bare loops. Usage: bare_algebra_cuda lu|cholesky|spmv SIZE
 *
 * resident: the calls, with a solve's copy of its matrix.  copy: that copy alone. */
#include "bench/peers/bare_algebra.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <string.h>

static int n, work_size;
static bool is_lu;
static double *a, *b, *factors, *x, *work;
static int *pivots, *info;
static cusolverDnHandle_t solver;
static cusparseHandle_t sparse;
static cusparseSpMatDescr_t matrix;
static cusparseDnVecDescr_t in, out;
static const double one = 1, zero = 0;

static void *on_card(const void *host, size_t bytes) {
    void *card = NULL;
    MUST(cudaMalloc(&card, bytes));
    if (host)
        MUST(cudaMemcpy(card, host, bytes, cudaMemcpyHostToDevice));
    return card;
}

static void start_copy(void) {
    MUST(cudaMemcpyAsync(factors, a, sizeof *a * n * n, cudaMemcpyDeviceToDevice, NULL));
    MUST(cudaMemcpyAsync(x, b, sizeof *b * n, cudaMemcpyDeviceToDevice, NULL));
}

static void copy(void) {
    start_copy();
    MUST(cudaDeviceSynchronize());
}

static void solve(void) {
    start_copy();
    if (is_lu) {
        MUST(cusolverDnDgetrf(solver, n, n, factors, n, work, pivots, info));
        MUST(cusolverDnDgetrs(solver, CUBLAS_OP_N, n, 1, factors, n, pivots, x, n, info + 1));
    } else {
        MUST(
            cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, n, factors, n, work, work_size, info));
        MUST(cusolverDnDpotrs(solver, CUBLAS_FILL_MODE_LOWER, n, 1, factors, n, x, n, info + 1));
    }
    int failed = 0;
    MUST(cudaMemcpy(&failed, info, sizeof failed, cudaMemcpyDeviceToHost));
    must(failed, "the factorization");
}

static void time_solve(void) {
    a = on_card(dense_matrix(n, !is_lu), sizeof *a * n * n);
    b = on_card(random_doubles(n), sizeof *b * n);
    factors = on_card(NULL, sizeof *a * n * n);
    x = on_card(NULL, sizeof *x * n);
    pivots = on_card(NULL, sizeof *pivots * n);
    info = on_card(NULL, 2 * sizeof *info);
    MUST(cusolverDnCreate(&solver));
    if (is_lu)
        MUST(cusolverDnDgetrf_bufferSize(solver, n, n, factors, n, &work_size));
    else
        MUST(
            cusolverDnDpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER, n, factors, n, &work_size));
    work = on_card(NULL, sizeof *work * work_size);
    report_median("resident", solve);
    report_median("copy", copy);
}

#define SPMV(function, last)                                                                       \
    MUST(function(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out,          \
                  CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last))

static void multiply(void) {
    SPMV(cusparseSpMV, work);
    MUST(cudaDeviceSynchronize());
}

static void time_product(void) {
    csr_matrix host = poisson_matrix(n);
    size_t rows = (size_t)host.rows, entries = (size_t)host.entries, bytes = 0;
    MUST(cusparseCreate(&sparse));
    MUST(cusparseCreateCsr(&matrix, host.rows, host.rows, host.entries,
                           on_card(host.starts, (rows + 1) * sizeof(int)),
                           on_card(host.columns, entries * sizeof(int)),
                           on_card(host.values, entries * sizeof(double)), CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    MUST(cusparseCreateDnVec(&in, host.rows, on_card(random_doubles(rows), rows * sizeof(double)),
                             CUDA_R_64F));
    MUST(cusparseCreateDnVec(&out, host.rows, on_card(NULL, rows * sizeof(double)), CUDA_R_64F));
    SPMV(cusparseSpMV_bufferSize, &bytes);
    work = on_card(NULL, bytes);
#if CUSPARSE_VERSION >= 12300
    SPMV(cusparseSpMV_preprocess, work);
#endif
    report_median("resident", multiply);
}

int main(int argc, char **argv) {
    must(argc != 3, "reading lu|cholesky|spmv SIZE");
    n = parse_size(argv[2]);
    is_lu = strcmp(argv[1], "lu") == 0;
    if (strcmp(argv[1], "spmv") == 0)
        time_product();
    else
        time_solve();
    return 0;
}
