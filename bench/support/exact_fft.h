/* A plain FFT in extended precision that shares no code with FFTW or cuFFT, to judge them by. */
#ifndef BENCH_EXACT_FFT_H
#define BENCH_EXACT_FFT_H

#include "gpubench_workload.h"

/* The complex values that one transform gives. */
size_t spectrum_bins(const gb_fftn_shape *shape);

/* The forward transform of `in`, rounded to interleaved doubles after each dimension. The shape's
 * stride is 1. */
gb_status exact_fft(const gb_fftn_shape *shape, const void *in, double *out);

/* The working memory of that call, in bytes. */
double exact_fft_memory(const gb_fftn_shape *shape);

#endif
