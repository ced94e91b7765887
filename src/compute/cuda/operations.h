/* The CUDA back end's operations, as backend.h describes them. */
#ifndef GB_CUDA_OPERATIONS_H
#define GB_CUDA_OPERATIONS_H

#include "compute/cuda/context.h"

#ifdef __cplusplus
extern "C" {
#endif

gb_status gb_cuda_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                         const void *a, const void *b, void *c);
void gb_cuda_close_blas(gb_cuda *cuda);

gb_status gb_cuda_add(void *context, gb_location where, gb_precision precision, size_t count,
                      double factor, const void *a, const void *b, void *c);
/* Queues the kernel for arrays on the card. */
gb_status gb_cuda_launch_add(gb_cuda *cuda, gb_precision precision, size_t count, double factor,
                             const void *a, const void *b, void *c);

gb_status gb_cuda_reorder(void *context, gb_location where, const gb_reordering *job);

gb_status gb_cuda_fft_plan(void *context, const gb_fft_shape *shape, double seconds);
gb_status gb_cuda_fft(void *context, gb_location where, const gb_fft_shape *shape, const void *in,
                      void *out);
gb_status gb_cuda_forget_fft_plans(gb_cuda *cuda);

gb_svm_solve_function gb_cuda_svm_solve;
gb_svm_decide_function gb_cuda_svm_decide;

#ifdef __cplusplus
}
#endif

#endif
