/* FFTW aborts when an allocation fails, so what it may take is bounded beforehand. */
#ifndef GB_FFT_MEMORY_H
#define GB_FFT_MEMORY_H

#include "gpubench_algebra.h"

typedef struct {
    double tables;  /* bytes that a plan keeps */
    double scratch; /* bytes that each run takes and gives back */
} gb_fft_memory;

gb_fft_memory gb_bound_fft_memory(const gb_fftn_shape *shape, int threads);

/* GB_NO_MEMORY unless so many bytes are there for a transform. */
gb_status gb_check_fft_memory(double bytes);

#endif
