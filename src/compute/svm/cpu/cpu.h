/* The SVM on the CPU. docs/svm-cpu.md explains the method. */
#ifndef GB_SVM_CPU_H
#define GB_SVM_CPU_H

#include "base/host.h"
#include "compute/svm/solver.h"

/* One problem with its samples. */
typedef struct {
    gb_samples samples;
    const uint32_t *subset;
    size_t count;
    const double *targets;
    gb_svm_task task;
    gb_svm_solver solver;
    double c_positive, c_negative;
    double gamma, epsilon, tolerance;
    size_t memory_budget;
} svm_job;

typedef struct {
    gb_vector_level level; /* at most gb_host_vector_level() */
    int threads;
} gb_svm_machine;

/* The same two at a chosen vector level. */
gb_status gb_cpu_svm_solve_on(gb_svm_machine machine, const svm_job *problem, double *coefficients,
                              gb_svm_solution *solution);
gb_status gb_cpu_svm_decide_on(gb_svm_machine machine, const gb_svm_model *model,
                               const gb_samples *rows, bool in_double, double *values);

#endif
