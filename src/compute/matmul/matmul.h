/* The matrix product. No side of it is 0 or above INT32_MAX. */
#ifndef GB_MATMUL_H
#define GB_MATMUL_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef gb_status gb_matmul_function(void *context, gb_location where, const gb_matmul_shape *shape,
                                     const void *a, const void *b, void *c);
gb_matmul_function gb_cpu_matmul;
GB_API gb_matmul_function gb_cuda_matmul;

/* The same in GB_SPLIT32, which the functions above never get. A side that declines says why, in a
 * constant text, and may leave anything in `c`. */
typedef gb_status gb_split_matmul_function(void *context, gb_location where,
                                           const gb_matmul_shape *shape, const void *a,
                                           const void *b, void *c, const char **declined);
gb_split_matmul_function gb_cpu_split_matmul;
GB_API gb_split_matmul_function gb_cuda_split_matmul;

#ifdef __cplusplus
}
#endif

#endif
