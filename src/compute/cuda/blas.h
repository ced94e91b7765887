/* The card's one cuBLAS handle. */
#ifndef GB_CUDA_BLAS_H
#define GB_CUDA_BLAS_H

#include "compute/cuda/context.h"

#include <cublas_v2.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Made on first use, and bound to cuda->stream. Users share it, so each sets its own math mode. */
gb_status gb_cuda_blas(gb_cuda *cuda, cublasHandle_t *handle);

gb_status gb_check_blas(cublasStatus_t status, const char *call);

#ifdef __cplusplus
}
#endif

#endif
