/* The card's evict_caches and exercise, as backend.h describes them. */
#ifndef GB_CUDA_PEAK_H
#define GB_CUDA_PEAK_H

#include "compute/cuda/context.h"

#ifdef __cplusplus
extern "C" {
#endif

gb_status gb_cuda_evict_caches(void *context);
gb_status gb_cuda_exercise(void *context, gb_resource resource, gb_precision precision,
                           double *amount);

#ifdef __cplusplus
}
#endif

#endif
