/* A BLAS that has really got slower, for --library: before each single-precision product it works
 * out, and throws away, the share SLOW_BLAS_SHARE of it. */
#include <cblas.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

static __typeof__(cblas_sgemm) *real_sgemm;
static double share;

__attribute__((constructor)) static void start(void) {
    const char *text = getenv("SLOW_BLAS_SHARE");
    share = text ? fmin(strtod(text, NULL), 1) : 0;
    *(void **)&real_sgemm = dlsym(RTLD_NEXT, "cblas_sgemm");
}

void cblas_sgemm(CBLAS_ORDER Order, CBLAS_TRANSPOSE TransA, CBLAS_TRANSPOSE TransB, blasint M,
                 blasint N, blasint K, float alpha, const float *A, blasint lda, const float *B,
                 blasint ldb, float beta, float *C, blasint ldc) {
    blasint part = (blasint)lround(share * K);
    if (!real_sgemm)
        abort();
    if (beta == 0 && part > 0) /* the whole product then overwrites it */
        real_sgemm(Order, TransA, TransB, M, N, part, alpha, A, lda, B, ldb, 0, C, ldc);
    real_sgemm(Order, TransA, TransB, M, N, K, alpha, A, lda, B, ldb, beta, C, ldc);
}
