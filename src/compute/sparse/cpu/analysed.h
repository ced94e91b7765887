/* A matrix as the device's sparse library holds it, after analysing it. The interface is MKL's. */
#ifndef GB_SPARSE_ANALYSED_H
#define GB_SPARSE_ANALYSED_H

#include "compute/cpu/context.h"
#include "gpubench_algebra.h"

typedef struct {
    void *handle; /* NULL where the device has no such library */
    void *multiply;
    int (*destroy)(void *handle);
    bool is_double;
} gb_analysed;

/* The library goes on reading the arrays of `csr`. Forget `matrix` also after a failure. */
gb_status gb_analyse(gb_cpu *cpu, const gb_csr *csr, gb_analysed *matrix);
void gb_forget_analysed(gb_analysed *matrix);

gb_status gb_multiply_analysed(gb_cpu *cpu, const gb_analysed *a, const void *x, void *y);

#endif
