/* A plain FFT in extended precision that shares no code with FFTW or cuFFT, to judge them by. */
#ifndef BENCH_EXACT_FFT_H
#define BENCH_EXACT_FFT_H

#include "gpubench_workload.h"

/* The forward transform of `in`, rounded to interleaved doubles. */
gb_status exact_fft(const gb_fft_shape *shape, const void *in, double *out);

/* The working memory of that call, in bytes. */
double exact_fft_memory(size_t points);

#endif
