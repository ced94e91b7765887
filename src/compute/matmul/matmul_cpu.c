/* The matrix product through OpenBLAS. */
#include "base/host.h"
#include "compute/cpu/context.h"
#include "compute/matmul/matmul.h"

#include <cblas.h>
#include <string.h>

/* Older OpenBLAS releases pack the whole matrix even for one vector, which GEMV avoids. */
static void multiply_vector(gb_precision precision, enum CBLAS_TRANSPOSE transpose, int rows,
                            int columns, const void *matrix, const void *vector, void *result) {
    if (precision == GB_F64)
        cblas_dgemv(CblasRowMajor, transpose, rows, columns, 1, matrix, columns, vector, 1, 0,
                    result, 1);
    else
        cblas_sgemv(CblasRowMajor, transpose, rows, columns, 1, matrix, columns, vector, 1, 0,
                    result, 1);
}

gb_status gb_cpu_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                        const void *a, const void *b, void *c) {
    (void)where;
    int m = (int)shape->m, k = (int)shape->k, n = (int)shape->n;
    int callers_threads = openblas_get_num_threads();
    openblas_set_num_threads(((gb_cpu *)context)->threads);
    if (m == 1 || n == 1) /* some releases scale the old output by beta = 0, which keeps a NaN */
        memset(c, 0, shape->m * shape->n * gb_element_size(shape->precision));
    if (n == 1)
        multiply_vector(shape->precision, CblasNoTrans, m, k, a, b, c);
    else if (m == 1)
        multiply_vector(shape->precision, CblasTrans, k, n, b, a, c);
    else if (shape->precision == GB_F64)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
    else
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
    openblas_set_num_threads(callers_threads);
    return GB_OK;
}
