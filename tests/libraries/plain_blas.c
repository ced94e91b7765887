/* The least that passes for a CBLAS. PLAIN_BLAS_FAULT gives it a fault: "crash-on-load",
 * "exit-on-load", "crash", "hang", "wrong" or "wide", which reads lengths as 64 bits. */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int plain_blas_calls;

static bool has_fault(const char *name) {
    const char *fault = getenv("PLAIN_BLAS_FAULT");
    return fault && strcmp(fault, name) == 0;
}

__attribute__((constructor)) static void load(void) {
    if (has_fault("crash-on-load"))
        (void)raise(SIGKILL);
    if (has_fault("exit-on-load"))
        exit(0);
}

int isamax_(const void *length, const float *values, const void *step) {
    (void)step;
    int64_t count = has_fault("wide") ? *(const int64_t *)length : *(const int32_t *)length;
    int largest = count > 0;
    for (int i = 2; i <= count; i++)
        if (values[i - 1] * values[i - 1] > values[largest - 1] * values[largest - 1])
            largest = i;
    return largest;
}

/* Row-major and untransposed, with alpha 1 and beta 0. */
void cblas_sgemm(int order, int a_form, int b_form, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc) {
    (void)order, (void)a_form, (void)b_form, (void)alpha, (void)beta;
    plain_blas_calls++;
    if (has_fault("crash"))
        (void)raise(SIGKILL);
    while (has_fault("hang"))
        pause();
    double offset = has_fault("wrong");
    for (int row = 0; row < m; row++)
        for (int column = 0; column < n; column++) {
            double sum = offset;
            for (int i = 0; i < k; i++)
                sum += (double)a[row * lda + i] * b[i * ldb + column];
            c[row * ldc + column] = (float)sum;
        }
}
