/* What the sparse product and conjugate gradients share: a matrix, and a vector each way. */
#ifndef BENCH_SPARSE_CASE_H
#define BENCH_SPARSE_CASE_H

#include "gpubench_workload.h"

enum { ROW_STARTS, COLUMN_INDICES, VALUES, VECTOR_IN, VECTOR_OUT, SPARSE_ARRAYS };

typedef struct {
    gb_csr matrix;
    size_t entries;
    bool keeps_matrix;
} sparse_case;

/* Fills in all but the names, the ranges of sizes, `load` and `check`. `run` begins with
 * sparse_matrix_for(). */
void define_sparse_workload(gb_workload *workload, const char *gpu_name, gb_function *run);

/* Reads the files, adds the arrays, and makes the case's state a sparse_case. */
gb_status load_sparse_case(gb_case *problem);

/* What one product reads of the matrix. */
double sparse_matrix_bytes(const sparse_case *self);

/* The device's matrix. In a call from host to host, this is when it travels to the card. */
gb_status sparse_matrix_for(const gb_call *call, gb_sparse **matrix);

/* A row times x, and the same sum of magnitudes, in extended precision. */
typedef struct {
    long double value, magnitude;
} exact_row;
exact_row exact_row_product(const gb_csr *a, size_t row, const void *x);

#endif
