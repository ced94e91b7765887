/* The SVM on the CPU. docs/svm-cpu.md explains the method. */
#ifndef GB_SVM_CPU_H
#define GB_SVM_CPU_H

#include "base/host.h"
#include "compute/svm/solver.h"

typedef struct {
    gb_vector_level level; /* at most gb_host_vector_level() */
    int threads;
} gb_svm_machine;

/* The same two at a chosen vector level. */
gb_status gb_cpu_svm_solve_on(gb_svm_machine machine, const gb_svm_problem *problem,
                              double *coefficients, gb_svm_solution *solution);
gb_status gb_cpu_svm_decide_on(gb_svm_machine machine, const gb_svm_model *model,
                               const gb_samples *rows, double *values);

#endif
