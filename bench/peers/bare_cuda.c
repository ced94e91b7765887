/* cuBLAS and cuFFT in bare loops. Usage: bare_cuda matmul|fft SIZE
 *
 * resident: the call alone.  copies: copy, compute, copy.  plain: allocate and free as well. */
#include "bench/peers/bare.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <stdbool.h>
#include <string.h>

static bool is_fft;
static int n, arrays; /* the last array is the output */
static size_t bytes;
static float *host[3], *card[3];
static cublasHandle_t blas;
static cufftHandle plan;

static void acquire(void) {
    for (int i = 0; i < arrays; i++)
        MUST(cudaMalloc((void **)&card[i], bytes));
    if (is_fft)
        MUST(cufftPlan1d(&plan, n, CUFFT_C2C, 1));
}

static void release(void) {
    for (int i = 0; i < arrays; i++)
        MUST(cudaFree(card[i]));
    if (is_fft)
        MUST(cufftDestroy(plan));
}

static void compute(void) {
    const float one = 1, zero = 0;
    if (is_fft)
        MUST(cufftExecC2C(plan, (cufftComplex *)card[0], (cufftComplex *)card[1], CUFFT_FORWARD));
    else
        MUST(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, card[1], n, card[0], n,
                         &zero, card[2], n));
}

static void resident(void) {
    compute();
    MUST(cudaDeviceSynchronize());
}

static void copies(void) {
    for (int i = 0; i < arrays - 1; i++)
        MUST(cudaMemcpy(card[i], host[i], bytes, cudaMemcpyHostToDevice));
    compute();
    MUST(cudaMemcpy(host[arrays - 1], card[arrays - 1], bytes, cudaMemcpyDeviceToHost));
}

static void plain(void) {
    acquire();
    copies();
    release();
}

int main(int argc, char **argv) {
    must(argc != 3 || (strcmp(argv[1], "fft") != 0 && strcmp(argv[1], "matmul") != 0),
         "reading matmul|fft SIZE");
    is_fft = strcmp(argv[1], "fft") == 0;
    n = parse_size(argv[2]);
    arrays = is_fft ? 2 : 3;
    bytes = (size_t)n * (is_fft ? 2 : n) * sizeof(float);
    for (int i = 0; i < arrays; i++)
        host[i] = random_floats(bytes / sizeof(float));
    if (!is_fft)
        MUST(cublasCreate(&blas));
    acquire();
    report_median("copies", copies);
    report_median("resident", resident);
    release();
    report_median("plain", plain);
    return 0;
}
