/* The sum of arrays that are on the card. */
#ifndef GB_ADD_KERNEL_H
#define GB_ADD_KERNEL_H

#include "compute/cuda/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Queues the kernel on cuda->stream. */
gb_status gb_cuda_launch_add(gb_cuda *cuda, gb_precision precision, size_t count, double factor,
                             const void *a, const void *b, void *c);

#ifdef __cplusplus
}
#endif

#endif
