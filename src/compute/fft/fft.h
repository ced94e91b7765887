/* The FFT and its planning, as gb_fftn() and gb_fftn_plan() describe them. */
#ifndef GB_FFT_H
#define GB_FFT_H

#include "gpubench_algebra.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef gb_status gb_fft_plan_function(void *context, const gb_fftn_shape *shape, double seconds);
gb_fft_plan_function gb_cpu_fft_plan;
GB_API gb_fft_plan_function gb_cuda_fft_plan;

typedef gb_status gb_fft_function(void *context, gb_location where, const gb_fftn_shape *shape,
                                  const void *in, void *out);
gb_fft_function gb_cpu_fft;
GB_API gb_fft_function gb_cuda_fft;

#ifdef __cplusplus
}
#endif

#endif
