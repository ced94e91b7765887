/* The dual problem, in one form for classification and regression:
 *
 *     minimise  c'Kc / 2 - targets'c + epsilon |c|_1   with  sum(c) = 0  and each c in its box.
 *
 * With residual = targets - Kc, raising a coefficient gains residual + rise for each unit, and
 * lowering it loses residual + fall, where rise and fall are +-epsilon, or infinite at a bound.
 * The best gain less the least loss is LIBSVM's KKT gap. */
#ifndef GB_SVM_CPU_DUAL_H
#define GB_SVM_CPU_DUAL_H

#include "compute/svm/cpu/kernel.h"

#include <math.h>

typedef struct {
    const svm_job *problem;
    svm_points points;
    double epsilon;
    double *coefficients, *residuals;
    double *doubts; /* how far each residual may be from the exact kernel's */
    uint64_t iterations;
} svm_dual;

typedef struct {
    double least, most;
} svm_box;

/* The best gain from raising a coefficient, and the least loss from lowering one. */
typedef struct {
    double up, low;
} svm_extremes;

static inline svm_box svm_box_of(const svm_dual *dual, size_t sample) {
    const svm_job *problem = dual->problem;
    if (problem->task == GB_SVM_REGRESS)
        return (svm_box){-problem->c_negative, problem->c_positive};
    return problem->targets[sample] > 0 ? (svm_box){0, problem->c_positive}
                                        : (svm_box){-problem->c_negative, 0};
}

static inline double svm_rise(double coefficient, svm_box box, double epsilon) {
    return coefficient >= box.most ? -INFINITY : coefficient < 0 ? epsilon : -epsilon;
}

static inline double svm_fall(double coefficient, svm_box box, double epsilon) {
    return coefficient <= box.least ? INFINITY : coefficient > 0 ? -epsilon : epsilon;
}

static inline double svm_gap(svm_extremes extremes) {
    return extremes.up - extremes.low;
}

static inline double svm_middle(svm_extremes extremes) {
    return extremes.up / 2 + extremes.low / 2;
}

/* How far a sample's residual may move before the sample joins a violating pair or sets one of the
 * extremes. It is positive only at a bound. */
double gb_svm_slack(const svm_dual *dual, size_t sample, svm_extremes extremes);

/* Over all samples, with each residual moved by `caution` times its doubt towards a wider gap. */
svm_extremes gb_svm_dual_extremes(const svm_dual *dual, double caution);

/* The doubt of a residual that `kernel` has just computed. */
double gb_svm_fresh_doubt(const svm_dual *dual, const svm_kernel *kernel);

/* The doubt in support vectors' residuals from `kernel` that would not show in the objective. */
double gb_svm_objective_allowance(const svm_dual *dual, const svm_kernel *kernel);

/* Computes the chosen samples' residuals anew, and gives the largest correction. */
gb_status gb_svm_dual_refresh(svm_dual *dual, const svm_kernel *kernel, const uint32_t *chosen,
                              size_t count, double *correction);

/* The most memory that a refresh takes, besides a few numbers for each sample. */
size_t gb_svm_refresh_bytes(const svm_dual *dual, const svm_kernel *kernel);

/* Fills in everything but the solver's name. */
void gb_svm_dual_summarise(const svm_dual *dual, gb_svm_solution *solution);

#endif
