/* The dual problem, in one form for classification and regression:
 *
 *     maximise  targets'c - c'Kc / 2 - epsilon |c|_1   with  sum(c) = 0  and each c in its box.
 *
 * With gradient = targets - Kc, raising a coefficient gains gradient + rise for each unit, and
 * lowering it loses gradient + fall, where rise and fall are +-epsilon, or infinite at a bound.
 * The best gain less the least loss is LIBSVM's KKT gap, and its objective is the negative of this.
 */
#ifndef GB_SVM_CPU_DUAL_H
#define GB_SVM_CPU_DUAL_H

#include "compute/svm/cpu/kernel.h"

#include <float.h>
#include <math.h>

typedef struct {
    const gb_svm_problem *problem;
    svm_points points;
    double epsilon;
    double *coefficients, *gradients;
    double *error_bounds; /* how far each gradient may be from the exact kernel's */
    double *diagonal;     /* of K, whose values are within [-1, 1] */
    uint64_t iterations;
} svm_dual;

typedef struct {
    double least, most;
} svm_box;

/* The best gain from raising a coefficient, and the least loss from lowering one. */
typedef struct {
    double up, low;
} svm_extremes;

/* Without its other arrays. */
static inline svm_dual svm_dual_of(const gb_rows *rows, const gb_svm_problem *problem) {
    return (svm_dual){.problem = problem,
                      .points = {*rows, problem->subset, problem->count},
                      .epsilon = problem->epsilon,
                      .coefficients = problem->coefficients};
}

/* K(x, x), before any scaling. */
static inline double svm_diagonal_of(const svm_dual *dual, size_t sample) {
    gb_svm_kernel kernel = dual->problem->kernel;
    size_t row = svm_row_of(&dual->points, sample);
    return gb_svm_kernel_is_radial(kernel)
               ? 1
               : gb_svm_kernel_diagonal(kernel, gb_svm_squared_length(&dual->points.rows, row));
}

static inline svm_box svm_box_of(const svm_dual *dual, size_t sample) {
    const gb_svm_problem *problem = dual->problem;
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

/* Lands exactly on `stop` if the step reaches it, or misses it by no more than rounding. */
static inline double svm_advance(double from, double step, double stop) {
    return fabs(step) >= fabs(stop - from) * (1 - 4 * DBL_EPSILON) ? stop : from + step;
}

/* Moves a pair by `step_length`, or to the first bound or zero on the way, where a slope jumps.
 * Gives the length that it took. */
static inline double svm_move_pair(double *raised, svm_box raised_box, double *lowered,
                                   svm_box lowered_box, double step_length) {
    double ceiling = *raised < 0 ? 0 : raised_box.most;
    double bottom = *lowered > 0 ? 0 : lowered_box.least;
    step_length = step_length < ceiling - *raised ? step_length : ceiling - *raised;
    step_length = step_length < *lowered - bottom ? step_length : *lowered - bottom;
    *raised = svm_advance(*raised, step_length, ceiling);
    *lowered = svm_advance(*lowered, -step_length, bottom);
    return step_length;
}

static inline double svm_gap(svm_extremes extremes) {
    return extremes.up - extremes.low;
}

static inline double svm_middle(svm_extremes extremes) {
    return extremes.up / 2 + extremes.low / 2;
}

/* How far a sample's gradient may move before the sample joins a violating pair or sets one of the
 * extremes. It is positive only at a bound. */
double gb_svm_slack(const svm_dual *dual, size_t sample, svm_extremes extremes);

/* Over all samples. `at_worst` moves each gradient by its error bound, towards a wider gap. */
svm_extremes gb_svm_dual_extremes(const svm_dual *dual, bool at_worst);

/* The error bound of a gradient that `kernel` has just computed. */
double gb_svm_fresh_error_bound(const svm_dual *dual, const svm_kernel *kernel);

/* The error in support vectors' gradients from `kernel` that would not show in the objective. */
double gb_svm_objective_allowance(const svm_dual *dual, const svm_kernel *kernel);

/* Computes the chosen samples' gradients anew, and gives the largest correction. */
gb_status gb_svm_dual_refresh(svm_dual *dual, const svm_kernel *kernel, const uint32_t *chosen,
                              size_t count, double *correction);

/* The most memory that a refresh takes, besides a few numbers for each sample. */
size_t gb_svm_refresh_bytes(const svm_dual *dual, const svm_kernel *kernel);

/* Fills in everything but the solver's name. */
void gb_svm_dual_summarise(const svm_dual *dual, gb_svm_solution *solution);

#endif
