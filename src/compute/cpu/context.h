/* The CPU back end's state. */
#ifndef GB_CPU_CONTEXT_H
#define GB_CPU_CONTEXT_H

typedef struct {
    int threads; /* name it in every OpenMP region: the process's default belongs to the caller */
    struct gb_fftw_plan *fft_plans;
} gb_cpu;

#endif
