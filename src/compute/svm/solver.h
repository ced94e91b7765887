/* What each back end implements for the SVM: one two-class or regression problem, and decision
 * values. Checking arguments and splitting many classes into pairs happen above the back ends. */
#ifndef GB_SVM_SOLVER_H
#define GB_SVM_SOLVER_H

#include "gpubench.h"

#include <stdint.h>

typedef struct {
    gb_samples samples;     /* not yet known to be finite: the solver refuses NaN and infinity */
    gb_location where;      /* of samples.values; every other array is on the host */
    const uint32_t *subset; /* the rows that take part, or NULL for all */
    size_t count;           /* how many take part */
    const double *targets;  /* count values: +1 or -1 (both occur), or what to regress on */
    gb_svm_task task;
    gb_svm_solver solver;
    double c_positive, c_negative; /* equal in regression */
    double gamma, epsilon;
    double tolerance;     /* bounds the KKT gap of the exact kernel, rounding included */
    size_t memory_budget; /* bytes of working memory; 0 for the side's default */
} gb_svm_problem;

/* Writes `count` coefficients (y * alpha, or alpha - alpha*): exactly 0 or +-C at the bounds. */
typedef gb_status gb_svm_solve_function(void *context, const gb_svm_problem *problem,
                                        double *coefficients, gb_svm_solution *solution);

/* Writes, for each row, one decision value for each pair of classes, in LIBSVM's order. `where`
 * covers the rows, the values, and the model's vectors and coefficients. Rows and vectors have the
 * same precision and feature count. */
typedef gb_status gb_svm_decide_function(void *context, gb_location where,
                                         const gb_svm_model *model, const gb_samples *rows,
                                         double *values);

gb_svm_solve_function gb_cpu_svm_solve;
GB_API gb_svm_solve_function gb_cuda_svm_solve;
gb_svm_decide_function gb_cpu_svm_decide;
GB_API gb_svm_decide_function gb_cuda_svm_decide;

#endif
