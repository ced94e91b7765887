/* OpenBLAS in a bare loop. Usage: bare_cpu SIZE THREADS */
#include "bench/peers/bare.h"

#include <cblas.h>

static int n;
static float *a, *b, *c;

static void multiply(void) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

int main(int argc, char **argv) {
    must(argc != 3, "reading SIZE THREADS");
    n = parse_size(argv[1]);
    openblas_set_num_threads(parse_size(argv[2]));
    a = random_floats((size_t)n * n);
    b = random_floats((size_t)n * n);
    c = random_floats((size_t)n * n);
    report_median("cpu", multiply);
    return 0;
}
