/* The CPU back end's state. */
#ifndef GB_CPU_CONTEXT_H
#define GB_CPU_CONTEXT_H

#include "compute/device/kept.h"
#include "compute/providers/routines.h"

typedef struct {
    int threads; /* name it in every OpenMP region: the process's default belongs to the caller */
    gb_kept *kept;
    struct gb_library *libraries[GB_ROUTINE_KINDS]; /* NULL until one is bound or needed */
    int library_threads;                            /* in the last call of one, or 0 */
    bool keeps_plans;
} gb_cpu;

#endif
