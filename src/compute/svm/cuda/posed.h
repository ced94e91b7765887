/* One problem with its samples, and the decision values of one model. */
#ifndef GB_SVM_CUDA_POSED_H
#define GB_SVM_CUDA_POSED_H

#include "compute/svm/solver.h"

typedef struct {
    gb_samples samples;
    gb_location where;
    const uint32_t *subset;
    size_t count;
    const double *targets;
    gb_svm_task task;
    double c_positive, c_negative;
    double gamma, epsilon, tolerance;
    size_t memory_budget;
} gb_svm_posed;

gb_status gb_svm_solve_posed(void *context, const gb_svm_posed *problem, double *coefficients,
                             gb_svm_solution *solution);
gb_status gb_svm_decide_posed(void *context, gb_location where, const gb_svm_model *model,
                              const gb_samples *rows, bool in_double, double *values);

#endif
