/* A sparse matrix that one side keeps, its product with a vector, and conjugate gradients. */
#ifndef GB_SPARSE_H
#define GB_SPARSE_H

#include "gpubench_algebra.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Checks `csr` with gb_check_csr(), and copies it into `*stored`. That is allocated if NULL, and
 * must be freed also after a failure. */
typedef gb_status gb_sparse_store_function(void *context, const gb_csr *csr, void **stored);
gb_sparse_store_function gb_cpu_sparse_store;
GB_API gb_sparse_store_function gb_cuda_sparse_store;

typedef gb_status gb_sparse_free_function(void *context, void *stored);
gb_sparse_free_function gb_cpu_sparse_free;
GB_API gb_sparse_free_function gb_cuda_sparse_free;

typedef gb_status gb_spmv_function(void *context, void *stored, gb_location where, const void *x,
                                   void *y);
gb_spmv_function gb_cpu_spmv;
GB_API gb_spmv_function gb_cuda_spmv;

typedef struct {
    double tolerance;
    size_t max_steps;
    size_t steps;    /* these two are results */
    double residual; /* relative to b */
} gb_cg_run;

typedef gb_status gb_cg_function(void *context, void *stored, gb_location where, const void *b,
                                 void *x, gb_cg_run *run);
gb_cg_function gb_cpu_cg;
GB_API gb_cg_function gb_cuda_cg;

/* Refuses rows that leave the arrays, and columns that are out of range or out of order. */
gb_status gb_check_csr(const gb_csr *csr, int threads);

#ifdef __cplusplus
}
#endif

#endif
