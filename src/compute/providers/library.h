/* The CPU's libraries of BLAS, LAPACK, FFT and sparse routines, as the operations use them.
 *
 * They all export the same names, so none is linked. Each is opened when first needed, with its
 * symbols kept to itself, and stays open: its idle threads run its code. */
#ifndef GB_LIBRARY_H
#define GB_LIBRARY_H

#include "base/threads.h"
#include "compute/cpu/context.h"

typedef struct gb_library gb_library;

/* One stretch of calls into a library. */
typedef struct {
    gb_library *library;
    int threads; /* that it will use, which can be fewer than the device's */
    /* The caller's settings, to put back. */
    int team, own_threads;
    bool moved;
    gb_cores cores;
} gb_library_call;

/* The library that serves those routines on this device: the one bound to it, or else the default.
 * Sparse routines have no default, so they can give NULL with GB_OK. */
gb_status gb_cpu_library(gb_cpu *cpu, gb_routines routines, gb_library **library);

/* Sets the library to the device's threads, until gb_library_leave() puts back what the process
 * had. Leave only after GB_OK, and do not enter twice. */
gb_status gb_library_enter(gb_cpu *cpu, gb_routines routines, gb_library_call *call);
void gb_library_leave(gb_library_call *call);

/* NULL if the library has no such symbol. Integers are 32 bits wide in every one. */
void *gb_library_symbol(const gb_library *library, const char *name);

/* GB_UNSUPPORTED, with a message that names the library and what it lacks. */
gb_status gb_library_lacks(const gb_library *library, const char *what);

/* CBLAS, looked up once since small products are quick. A library may lack any of them. */
enum { GB_CBLAS_ROW_MAJOR = 101, GB_CBLAS_AS_IS = 111, GB_CBLAS_TRANSPOSED = 112 };
typedef struct {
    void (*sgemm)(int order, int a_form, int b_form, int m, int n, int k, float alpha,
                  const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);
    void (*dgemm)(int order, int a_form, int b_form, int m, int n, int k, double alpha,
                  const double *a, int lda, const double *b, int ldb, double beta, double *c,
                  int ldc);
    void (*sgemv)(int order, int form, int m, int n, float alpha, const float *a, int lda,
                  const float *x, int x_step, float beta, float *y, int y_step);
    void (*dgemv)(int order, int form, int m, int n, double alpha, const double *a, int lda,
                  const double *x, int x_step, double beta, double *y, int y_step);
} gb_cblas;

const gb_cblas *gb_library_cblas(const gb_library *library);

#endif
