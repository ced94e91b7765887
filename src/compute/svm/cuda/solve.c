/* Training on the card: look the rows over, descend where that suits them, and let SMO in double
 * do whatever is left. */
#include "compute/svm/cuda/training.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Beyond this reach, rounding to half displaces a row by a fair part of the kernel's width. */
static const double FARTHEST_REACH = 2048;

static void start_at_zero(gb_svm_training *t) {
    const gb_svm_posed *problem = t->problem;
    bool regress = problem->task == GB_SVM_REGRESS;
    double largest = 0;
    for (size_t i = 0; i < t->count; i++) {
        double target = problem->targets[i];
        t->all.beta[i] = t->anchor.beta[i] = 0;
        t->all.slope[i] = t->anchor.slope[i] = target;
        t->all.lower[i] = 0 - problem->c_negative * (regress | (target < 0));
        t->all.upper[i] = problem->c_positive * (regress | (target > 0));
        largest = fabs(target) > largest ? fabs(target) : largest;
    }
    t->arithmetic = GB_SVM_DOUBLE;
    t->error = t->anchor.error = 2 * DBL_EPSILON * largest;
}

static gb_status start(gb_svm_training *t) {
    const gb_svm_posed *problem = t->problem;
    GB_TRY(gb_svm_find_centre(t->cuda, &t->rows, t->card.centre));
    gb_svm_packing packing = {t->card.centre, problem->gamma, GB_SVM_AS_ROWS, t->findings,
                              t->hashes};
    GB_TRY(gb_svm_pack(t->cuda, &t->rows, packing));
    start_at_zero(t);
    GB_CUDA_TRY(cudaStreamSynchronize(t->cuda->stream));
    gb_svm_finding found = gb_svm_join_findings(t->findings, t->count);
    if (found.bad_row)
        return gb_fail(GB_INVALID, "row %zu of the samples holds NaN or infinity",
                       problem->subset ? (size_t)problem->subset[found.bad_row - 1] + 1
                                       : found.bad_row);
    t->reach = found.reach;
    return GB_OK;
}

/* The descent's moves are floats. */
static bool can_descend(const gb_svm_training *t) {
    double least = fmin(t->problem->c_positive, t->problem->c_negative);
    double most = fmax(t->problem->c_positive, t->problem->c_negative);
    return t->rows.packed && t->reach <= FARTHEST_REACH && least > 1e-20 && most < 1e20;
}

static gb_status report(const gb_svm_training *t, double *coefficients, gb_svm_solution *solution) {
    double objective = 0, gap = fmax(gb_svm_gap(t), 0);
    for (size_t i = 0; i < t->count; i++) {
        double beta = t->all.beta[i];
        objective += t->problem->epsilon * fabs(beta) -
                     beta * (t->problem->targets[i] + t->all.slope[i]) / 2;
    }
    memcpy(coefficients, t->all.beta, t->count * sizeof *coefficients);
    bool solved = gb_svm_is_solved(t) && isfinite(objective);
    *solution = (gb_svm_solution){.rho = -t->standing.level,
                                  .objective = objective,
                                  .kkt_gap = solved ? gap : gap + 2 * t->error,
                                  .iterations = t->descent_steps + t->smo_steps};
    snprintf(solution->solver, sizeof solution->solver, "%s",
             t->descent_steps == 0 ? "block-smo-f64"
             : t->smo_steps == 0   ? "projected-gradient"
                                   : "projected-gradient+block-smo-f64");
    if (solved)
        return GB_OK;
    return gb_fail(GB_NOT_CONVERGED,
                   "the solver stopped after %llu steps at a KKT gap of %.3g, above the tolerance "
                   "of %g",
                   (unsigned long long)solution->iterations, solution->kkt_gap,
                   t->problem->tolerance);
}

static gb_status solve(gb_svm_training *t, double *coefficients, gb_svm_solution *solution) {
    GB_TRY(gb_svm_set_up(t));
    GB_TRY(start(t));
    gb_svm_assess(t);
    if (can_descend(t))
        GB_TRY(gb_svm_descend(t));
    GB_TRY(gb_svm_finish_by_smo(t));
    return report(t, coefficients, solution);
}

gb_status gb_svm_solve_posed(void *context, const gb_svm_posed *problem, double *coefficients,
                             gb_svm_solution *solution) {
    gb_svm_training training = {.cuda = context, .problem = problem};
    GB_TRY(gb_cuda_begin(context));
    return gb_cuda_finish(context, solve(&training, coefficients, solution));
}
