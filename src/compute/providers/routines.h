/* The kinds of routines that a CPU library can offer. */
#ifndef GB_ROUTINES_H
#define GB_ROUTINES_H

typedef enum {
    GB_BLAS_ROUTINES,   /* CBLAS */
    GB_LAPACK_ROUTINES, /* the Fortran entry points */
    GB_FFT_ROUTINES,    /* FFTW 3's guru interface */
    GB_SPARSE_ROUTINES, /* MKL's inspector-executor interface */
    GB_ROUTINE_KINDS
} gb_routines;

/* A set of kinds has this bit for each. */
#define GB_OFFERS(routines) (1U << (routines))

/* "blas", "lapack", "fft" and "sparse"; then NULL. */
extern const char *const gb_routine_names[];

#endif
