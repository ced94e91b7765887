/* A CPU library in a bare loop. Usage: bare_algebra_cpu lu|cholesky|spmv SIZE LIBRARY
 *
 * The environment sets its threads. A solve's copy of its matrix is timed too. spmv needs MKL. */
#include "bench/peers/bare_algebra.h"

#include <dlfcn.h>
#include <string.h>

enum { AS_IS = 10, EXPECTED_CALLS = 100000 };
typedef struct {
    int type, triangle, diagonal;
} description;
static const description general = {20, 40, 50};

typedef void getrf(int *, int *, double *, int *, int *, int *);
typedef void potrf(char *, int *, double *, int *, int *, size_t);
typedef void getrs(char *, int *, int *, double *, int *, int *, double *, int *, int *, size_t);
typedef void potrs(char *, int *, int *, double *, int *, double *, int *, int *, size_t);

static void *library, *matrix;
static int n, *pivots;
static bool is_lu;
static double *a, *b, *factors, *x;

static void *find(const char *name) {
    void *function = dlsym(library, name);
    must(!function, name);
    return function;
}

#define CALL(name, result, parameters) ((result(*) parameters)find(name)) /* NOLINT(bugprone-*) */

static void solve(void) {
#pragma omp parallel for
    for (size_t i = 0; i < (size_t)n; i++)
        memcpy(factors + i * n, a + i * n, n * sizeof *a);
    memcpy(x, b, n * sizeof *b);
    int one = 1, info = 0;
    if (is_lu)
        ((getrf *)find("dgetrf_"))(&n, &n, factors, &n, pivots, &info);
    else
        ((potrf *)find("dpotrf_"))("L", &n, factors, &n, &info, 1);
    must(info, "the factorization");
    if (is_lu)
        ((getrs *)find("dgetrs_"))("N", &n, &one, factors, &n, pivots, x, &n, &info, 1);
    else
        ((potrs *)find("dpotrs_"))("L", &n, &one, factors, &n, x, &n, &info, 1);
}

static void multiply(void) {
    MUST(CALL("mkl_sparse_d_mv", int,
              (int, double, void *, description, double *, double, double *))(AS_IS, 1, matrix,
                                                                              general, b, 0, x));
}

static void time_product(void) {
    csr_matrix csr = poisson_matrix(n);
    b = random_doubles(csr.rows);
    x = random_doubles(csr.rows);
    MUST(CALL("mkl_sparse_d_create_csr", int,
              (void **, int, int, int, int *, int *, int *, double *))(
        &matrix, 0, csr.rows, csr.rows, csr.starts, csr.starts + 1, csr.columns, csr.values));
    MUST(CALL("mkl_sparse_set_mv_hint", int,
              (void *, int, description, int))(matrix, AS_IS, general, EXPECTED_CALLS));
    MUST(CALL("mkl_sparse_optimize", int, (void *))(matrix));
    report_median("cpu", multiply);
}

int main(int argc, char **argv) {
    must(argc != 4, "reading lu|cholesky|spmv SIZE LIBRARY");
    n = parse_size(argv[2]);
    library = dlopen(argv[3], RTLD_NOW | RTLD_GLOBAL);
    must(!library, argv[3]);
    if (strcmp(argv[1], "spmv") == 0) {
        time_product();
        return 0;
    }
    is_lu = strcmp(argv[1], "lu") == 0;
    a = dense_matrix(n, !is_lu);
    factors = allocate(sizeof *factors * n * n);
    b = random_doubles(n);
    x = random_doubles(n);
    pivots = allocate(n * sizeof *pivots);
    report_median("cpu", solve);
    return 0;
}
