/* The SVM on the CPU, and what it runs on. docs/svm-cpu.md explains the method. */
#ifndef GB_SVM_CPU_MACHINE_H
#define GB_SVM_CPU_MACHINE_H

#include "base/crew.h"
#include "base/host.h"
#include "compute/svm/solver.h"

typedef struct {
    gb_vector_level level; /* at most gb_host_vector_level() */
    gb_worker *worker;
    size_t cache_bytes; /* of a core's second level, or 0 if unknown */
} svm_machine;

/* The one that the CPU's context keeps, with a crew of its thread count. */
gb_status gb_svm_machine_of(void *context, svm_machine **machine);

#endif
