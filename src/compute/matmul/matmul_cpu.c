/* The matrix product through the device's BLAS. */
#include "base/host.h"
#include "base/status.h"
#include "compute/matmul/matmul.h"
#include "compute/providers/library.h"

#include <string.h>

/* Older OpenBLAS releases pack the whole matrix even for one vector, which GEMV avoids. */
static void multiply_vector(const gb_cblas *blas, gb_precision precision, int form, int rows,
                            int columns, const void *matrix, const void *vector, void *result) {
    if (precision == GB_F64)
        blas->dgemv(GB_CBLAS_ROW_MAJOR, form, rows, columns, 1, matrix, columns, vector, 1, 0,
                    result, 1);
    else
        blas->sgemv(GB_CBLAS_ROW_MAJOR, form, rows, columns, 1, matrix, columns, vector, 1, 0,
                    result, 1);
}

static gb_status multiply(const gb_library *library, const gb_matmul_shape *shape, const void *a,
                          const void *b, void *c) {
    const gb_cblas *blas = gb_library_cblas(library);
    int m = (int)shape->m, k = (int)shape->k, n = (int)shape->n;
    bool is_double = shape->precision == GB_F64;
    if (is_double ? !blas->dgemm : !blas->sgemm)
        return gb_library_lacks(library, "product in that precision");
    bool of_vector = (m == 1 || n == 1) && blas->sgemv && blas->dgemv;
    if (of_vector) /* some releases scale the old output by beta = 0, which keeps a NaN */
        memset(c, 0, shape->m * shape->n * gb_element_size(shape->precision));
    if (of_vector && n == 1)
        multiply_vector(blas, shape->precision, GB_CBLAS_AS_IS, m, k, a, b, c);
    else if (of_vector)
        multiply_vector(blas, shape->precision, GB_CBLAS_TRANSPOSED, k, n, b, a, c);
    else if (is_double)
        blas->dgemm(GB_CBLAS_ROW_MAJOR, GB_CBLAS_AS_IS, GB_CBLAS_AS_IS, m, n, k, 1, a, k, b, n, 0,
                    c, n);
    else
        blas->sgemm(GB_CBLAS_ROW_MAJOR, GB_CBLAS_AS_IS, GB_CBLAS_AS_IS, m, n, k, 1, a, k, b, n, 0,
                    c, n);
    return GB_OK;
}

gb_status gb_cpu_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                        const void *a, const void *b, void *c) {
    (void)where;
    gb_library_call call;
    GB_TRY(gb_library_enter(context, GB_BLAS_ROUTINES, &call));
    gb_status status = multiply(call.library, shape, a, b, c);
    gb_library_leave(&call);
    return status;
}
