/* The CPU back end's state. */
#ifndef GB_CPU_CONTEXT_H
#define GB_CPU_CONTEXT_H

#include "compute/device/kept.h"

typedef struct {
    int threads; /* name it in every OpenMP region: the process's default belongs to the caller */
    gb_kept *kept;
} gb_cpu;

#endif
