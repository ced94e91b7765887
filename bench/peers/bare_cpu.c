/* One CPU library in a bare loop. Usage: bare_cpu matmul|fft SIZE THREADS LIBRARY
 * MKL transforms through its own interface here, and FFTW plans afresh, with no limit on the time.
 */
#include "bench/peers/bare.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_MAJOR = 101, AS_IS = 111 };
enum { FFTW_FORWARD = -1, FFTW_MEASURE = 0 };
enum { DFTI_PLACEMENT = 11, DFTI_COMPLEX = 32, DFTI_NOT_INPLACE = 44 };

static int n;
static float *a, *b, *c;
static void *library, *plan;

static void (*sgemm)(int, int, int, int, int, int, float, float *, int, float *, int, float,
                     float *, int);
static void (*fftw_execute)(void *);
static long (*mkl_forward)(void *, void *, ...);

static void *need(void *from, const char *name) {
    void *symbol = from ? dlsym(from, name) : NULL;
    must(!symbol, name);
    return symbol;
}

static void multiply(void) {
    sgemm(ROW_MAJOR, AS_IS, AS_IS, n, n, n, 1, a, n, b, n, 0, c, n);
}

static void transform(void) {
    if (mkl_forward)
        MUST(mkl_forward(plan, a, c));
    else
        fftw_execute(plan);
}

static void plan_with_mkl(void) {
    long (*create)(void **, int, long) = need(library, "DftiCreateDescriptor_s_1d");
    long (*set)(void *, int, ...) = need(library, "DftiSetValue");
    long (*commit)(void *) = need(library, "DftiCommitDescriptor");
    MUST(create(&plan, DFTI_COMPLEX, n));
    MUST(set(plan, DFTI_PLACEMENT, DFTI_NOT_INPLACE));
    MUST(commit(plan));
}

static void plan_with_fftw(const char *file, int threads) {
    const char *suffix = strstr(basename(file), ".so");
    char *threaded = NULL;
    MUST(!suffix || asprintf(&threaded, "%.*s_omp%s", (int)(suffix - file), file, suffix) < 0);
    void *with_threads = dlopen(threaded, RTLD_NOW);
    free(threaded);
    MUST(!((int (*)(void))need(with_threads, "fftwf_init_threads"))());
    ((void (*)(int))need(with_threads, "fftwf_plan_with_nthreads"))(threads);
    void *(*make)(int, void *, void *, int, unsigned) = need(library, "fftwf_plan_dft_1d");
    float *scratch = random_floats(2 * (size_t)n); /* measuring overwrites the input */
    plan = make(n, scratch, c, FFTW_FORWARD, FFTW_MEASURE);
    MUST(!plan);
    memcpy(scratch, a, 2 * (size_t)n * sizeof *a);
    fftw_execute = need(library, "fftwf_execute");
}

int main(int argc, char **argv) {
    must(argc != 5, "reading matmul|fft SIZE THREADS LIBRARY");
    n = parse_size(argv[2]);
    int threads = parse_size(argv[3]);
    static const char *const counts[] = {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
                                         "BLIS_NUM_THREADS"};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        MUST(setenv(counts[i], argv[3], 1));
    MUST(setenv("MKL_THREADING_LAYER", "GNU", 1) || setenv("MKL_DYNAMIC", "false", 1));
    omp_set_num_threads(threads);
    MUST(!dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL)); /* MKL expects it */
    library = dlopen(argv[4], RTLD_NOW);
    must(!library, argv[4]);

    int is_product = strcmp(argv[1], "matmul") == 0;
    size_t count = (size_t)n * (is_product ? n : 2);
    a = random_floats(count);
    b = random_floats(count);
    c = random_floats(count);
    if (is_product)
        sgemm = need(library, "cblas_sgemm");
    else if ((mkl_forward = dlsym(library, "DftiComputeForward")))
        plan_with_mkl();
    else
        plan_with_fftw(argv[4], threads);
    report_median("cpu", is_product ? multiply : transform);
    return 0;
}
