/* The stand-in's solves and sparse operations. */
#include "compute/solve/solve.h"
#include "compute/sparse/sparse.h"
#include "tests/standin/faults.h"

#include <stdlib.h>

typedef struct {
    void *stored;
    size_t rows;
    gb_precision precision;
} standin_matrix;

gb_status gb_cuda_solve(void *context, gb_location where, const gb_solve_shape *shape,
                        const void *a, const void *b, void *x) {
    return WITH_FAULTS(gb_cpu_solve(context, where, shape, a, b, x), x, shape->precision,
                       shape->n * shape->right_sides);
}

gb_status gb_cuda_sparse_store(void *context, const gb_csr *csr, void **stored) {
    if (!*stored && !(*stored = calloc(1, sizeof(standin_matrix))))
        return GB_NO_MEMORY;
    standin_matrix *matrix = *stored;
    *matrix = (standin_matrix){matrix->stored, csr->rows, csr->precision};
    return gb_cpu_sparse_store(context, csr, &matrix->stored);
}

gb_status gb_cuda_sparse_free(void *context, void *stored) {
    void *inner = ((standin_matrix *)stored)->stored;
    free(stored);
    return inner ? gb_cpu_sparse_free(context, inner) : GB_OK;
}

gb_status gb_cuda_spmv(void *context, void *stored, gb_location where, const void *x, void *y) {
    const standin_matrix *matrix = stored;
    return WITH_FAULTS(gb_cpu_spmv(context, matrix->stored, where, x, y), y, matrix->precision,
                       matrix->rows);
}

gb_status gb_cuda_cg(void *context, void *stored, gb_location where, const void *b, void *x,
                     gb_cg_run *run) {
    const standin_matrix *matrix = stored;
    return WITH_FAULTS(gb_cpu_cg(context, matrix->stored, where, b, x, run), x, matrix->precision,
                       matrix->rows);
}
