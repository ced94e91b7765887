#include "compute/sparse/sparse.h"

#include "base/host.h"
#include "compute/device/operation.h"

#include <stdlib.h>

struct gb_sparse {
    gb_device *device;
    size_t rows, columns, entries;
    gb_precision precision;
    void *stored; /* the side's own; NULL for a matrix without entries */
    bool valid;
};

static gb_status check_header(const gb_csr *csr) {
    GB_REQUIRE(csr && csr->row_starts);
    GB_TRY(gb_check_array(csr->precision, 1, 1));
    if (gb_max(csr->rows, csr->columns) > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "a sparse matrix has at most %d rows or columns", INT32_MAX);
    int32_t entries = csr->row_starts[csr->rows];
    if (csr->row_starts[0] != 0 || entries < 0)
        return gb_fail(GB_INVALID, "a sparse matrix's rows must start at 0, and not end before it");
    GB_REQUIRE(entries == 0 || (csr->column_indices && csr->values));
    return GB_OK;
}

gb_status gb_sparse_replace(gb_sparse *matrix, const gb_csr *csr) {
    GB_REQUIRE(matrix);
    matrix->valid = false;
    GB_TRY(check_header(csr));
    if (csr->rows != matrix->rows || csr->columns != matrix->columns ||
        (size_t)csr->row_starts[csr->rows] != matrix->entries ||
        csr->precision != matrix->precision)
        return gb_fail(GB_INVALID, "a sparse matrix's replacement must have the same size, "
                                   "precision and count of entries");
    GB_TRY(matrix->entries == 0 ? gb_check_csr(csr, 1)
                                : GB_RUN(matrix->device, gb_cpu_sparse_store, gb_cuda_sparse_store,
                                         csr, &matrix->stored));
    matrix->valid = true;
    return GB_OK;
}

gb_status gb_sparse_create(gb_device *device, const gb_csr *csr, gb_sparse **matrix) {
    GB_REQUIRE(device && matrix);
    *matrix = NULL;
    GB_TRY(check_header(csr));
    gb_sparse *made = gb_host_allocate(1, sizeof *made);
    if (!made)
        return GB_NO_MEMORY;
    *made = (gb_sparse){device, csr->rows, csr->columns, (size_t)csr->row_starts[csr->rows],
                        .precision = csr->precision};
    gb_status status = gb_sparse_replace(made, csr);
    if (status == GB_OK)
        *matrix = made;
    else
        gb_sparse_free(made);
    return status;
}

void gb_sparse_free(gb_sparse *matrix) {
    if (matrix && matrix->stored)
        (void)GB_RUN(matrix->device, gb_cpu_sparse_free, gb_cuda_sparse_free, matrix->stored);
    free(matrix);
}

static gb_status check_vectors(const gb_sparse *matrix, const void *in, const void *out) {
    if (!matrix->valid)
        return gb_fail(GB_INVALID, "the sparse matrix's last replacement failed");
    size_t element = gb_element_size(matrix->precision);
    if (gb_overlap(in, matrix->columns * element, out, matrix->rows * element))
        return gb_fail(GB_INVALID, "the two vectors must not overlap");
    return GB_OK;
}

gb_status gb_spmv(gb_sparse *matrix, gb_location where, const void *x, void *y) {
    GB_REQUIRE(matrix && (x || matrix->columns == 0) && (y || matrix->rows == 0));
    GB_TRY(check_vectors(matrix, x, y));
    if (matrix->rows == 0)
        return GB_OK;
    if (matrix->entries == 0)
        return gb_fill_with_zeros(matrix->device, where, y,
                                  matrix->rows * gb_element_size(matrix->precision));
    return GB_RUN(matrix->device, gb_cpu_spmv, gb_cuda_spmv, matrix->stored, where, x, y);
}

gb_status gb_cg(gb_sparse *matrix, gb_location where, double tolerance, size_t max_steps,
                const void *b, void *x, size_t *steps, double *residual) {
    GB_REQUIRE(matrix && (matrix->rows == 0 || (b && x)));
    if (matrix->rows != matrix->columns)
        return gb_fail(GB_INVALID, "conjugate gradients need a square matrix, and not %zu x %zu",
                       matrix->rows, matrix->columns);
    if (!(tolerance >= 0))
        return gb_fail(GB_INVALID, "the tolerance must not be negative");
    GB_TRY(check_vectors(matrix, b, x));
    gb_cg_run run = {.tolerance = tolerance, .max_steps = max_steps};
    gb_status status = GB_OK;
    if (matrix->entries > 0)
        status = GB_RUN(matrix->device, gb_cpu_cg, gb_cuda_cg, matrix->stored, where, b, x, &run);
    else if (matrix->rows > 0)
        status = gb_fail(GB_INVALID, "the matrix is not positive definite: it has no entries");
    if (steps)
        *steps = run.steps;
    if (residual)
        *residual = run.residual;
    return status;
}
