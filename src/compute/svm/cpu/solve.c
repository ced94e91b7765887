/* Training: iterate on a shrinking active set, then check all samples, until the check passes.
 *
 * The iteration may use float and may neglect shrunk samples, because the check trusts neither:
 * every gradient carries a bound on its error, and those whose bound matters are computed again,
 * in double if need be. No decision here looks at the cache or the threads, so neither the free
 * memory nor the thread count changes the model. */
#include "compute/svm/cpu/solve.h"

#include "base/status.h"
#include "compute/svm/cpu/method.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    READ_COST = 8,             /* of a cached kernel value, in multiplications */
    LEAST_LIMIT_ROWS = 100000, /* smaller problems get as many iterations as one of this size */
    UNCOUNTED_SHARE = 32,      /* of the budget, for threads' scratch and rounding to huge pages */
    LEAST_SHRINKING = 6,       /* removes one variable in so many */
    COMPACTION_PASSES = 2,     /* over the cache, when the active set shrinks */
    MODEST_CACHE_BYTES = 192 << 20,
    COSTLY_VALUE = 400, /* multiplications */
    LEAST_WORK_BETWEEN_CHECKS = 10000000,
    ROUNDS_PER_ERROR_BOUND = 16, /* it changes slowly, and costs a pass over all samples */
    NOISY_GAP = 64,              /* a gap within so many error bounds of double may never close */
    NOISY_ROUNDS = 200,          /* with such a gap, before a check */
    EARLY_CHECKS = 2,            /* that leave a gap below float's error bound to float */
    FAILURES_IN_FLOAT = 4,       /* failed checks before the iteration turns to double */
    FAILURES_IN_DOUBLE = 8,      /* and before it gives up */
    /* The first check finds the errors of the long first steps. Float stays, unless they exceed so
     * many tolerances. */
    FIRST_FLOAT_ERROR = 30
};

/* Shares of the tolerance to iterate to, before and after a failed check. The rest is for the
 * errors that the check will find. */
static const double FIRST_INNER_TOLERANCE = 0.85, LATER_INNER_TOLERANCE = 0.7;
/* Of the tolerance: what the exact kernel's rounding should stay within. */
static const double ROUNDING_SHARE = 0.05;
/* A few outliers set the extremes, so shrinking is bolder than LIBSVM's by this share of the gap.
 */
static const double SHRINKING_TRIM = 0.1;
/* Above 1, since the waste includes kernel values that a refresh would compute all the same. */
static const double REFRESH_WEIGHT = 1.5;

typedef enum {
    RUNNING,
    PAUSED,  /* for a check, in case it is polishing the wrong active set */
    SETTLED, /* it has gone as far as it can */
} iteration_state;

typedef struct {
    gb_svm_problem problem; /* with its bounds multiplied by what the kernel is divided by */
    svm_dual dual;
    svm_kernels kernels;
    const svm_kernel *kernel; /* of the iteration */
    const svm_method *method;
    void *state;
    svm_active active;
    uint32_t *chosen;
    svm_setting *setting;
    uint64_t iteration_limit;
    size_t vectors; /* support vectors in the active set after the last round */
    double waste;   /* work on variables with slack since the last shrinking */
    int checks, failed_checks;
} solver;

static bool in_double(const solver *self) {
    return self->kernel->routines->precision == GB_F64;
}

static bool out_of_iterations(const solver *self) {
    return self->dual.iterations >= self->iteration_limit;
}

static void stop_method(solver *self) {
    self->method->close(self->state);
    self->state = NULL;
    gb_svm_active_close(&self->active);
}

static gb_status start_method(solver *self, const svm_kernel *kernel) {
    stop_method(self);
    self->kernel = kernel;
    self->failed_checks = 0;
    size_t budget = self->setting->memory_budget;
    size_t reserved =
        gb_svm_refresh_bytes(&self->dual, &self->kernels.exact) + budget / UNCOUNTED_SHARE;
    svm_allowance memory = {budget - gb_min(budget, reserved), &self->setting->cache_memory};
    return self->method->open(&self->state, &self->active, &self->dual, kernel, memory);
}

/* The real size follows the threads and the free memory, which must not change the model. Only
 * costly values make it worth heeding the stated budget, a quarter of which goes to other things.
 */
static size_t assumed_cache_bytes(const solver *self) {
    size_t stated = self->kernel->cost > COSTLY_VALUE ? self->setting->stated_budget / 4 * 3 : 0;
    return gb_max(stated, MODEST_CACHE_BYTES);
}

/* Shrinking costs a pass over the cache, and the check must compute the shrunk gradients anew. The
 * latter is worth it where the rows in use would otherwise outgrow the cache. */
static double cost_of_shrinking(const solver *self, size_t idle) {
    const svm_active *active = &self->active;
    size_t bytes_in_use =
        gb_product(active->free_count, active->count * svm_real_size(self->kernel));
    double refresh = bytes_in_use > assumed_cache_bytes(self)
                         ? 0
                         : REFRESH_WEIGHT * (double)(idle * self->kernel->cost) / READ_COST;
    return (double)active->vectors * (COMPACTION_PASSES * (double)(active->count - idle) + refresh);
}

/* Shrinking waits until the variables with slack have wasted as much as it costs. Work is counted
 * in kernel values read, as if the cache held the support vectors' rows. */
static void consider_shrinking(solver *self, svm_extremes extremes, size_t work) {
    svm_active *active = &self->active;
    double trim = SHRINKING_TRIM * svm_gap(extremes);
    extremes = (svm_extremes){extremes.up - trim, extremes.low + trim};
    size_t vectors = active->vectors, new_rows = vectors - gb_min(vectors, self->vectors);
    self->vectors = vectors;
    if ((active->count - active->free_count) * LEAST_SHRINKING < active->count)
        return;
    size_t idle = gb_svm_active_count_idle(active, extremes);
    self->waste += (double)idle * ((double)work / (double)active->count +
                                   (double)(new_rows * self->kernel->cost) / READ_COST);
    if (idle * LEAST_SHRINKING < active->count || self->waste < cost_of_shrinking(self, idle))
        return;
    gb_svm_active_shrink(active, extremes);
    self->waste = 0;
}

static double work_between_checks(const solver *self) {
    double count = (double)self->dual.points.count;
    return (LEAST_WORK_BETWEEN_CHECKS + count * count * (double)self->kernel->cost / READ_COST) *
           (self->checks + 1);
}

/* Since the last check. */
typedef struct {
    size_t rounds, noisy_rounds, last_work;
    double work, inner_tolerance;
} progress;

static iteration_state state_of(const solver *self, const progress *so_far, double gap) {
    bool reached = !(gap > so_far->inner_tolerance), overflowed = isinf(gap);
    bool stalled =
        (so_far->rounds > 0 && so_far->last_work == 0) || so_far->noisy_rounds > NOISY_ROUNDS;
    if (reached || overflowed)
        return SETTLED;
    if (stalled || out_of_iterations(self))
        return SETTLED;
    return so_far->work > work_between_checks(self) ? PAUSED : RUNNING;
}

static gb_status iterate(solver *self, svm_extremes *extremes, iteration_state *state) {
    double wanted = self->dual.problem->tolerance *
                    (self->failed_checks ? LATER_INNER_TOLERANCE : FIRST_INNER_TOLERANCE);
    double error_bound = 0;
    for (progress so_far = {0};; so_far.rounds++) {
        if (so_far.rounds % ROUNDS_PER_ERROR_BOUND == 0)
            error_bound = gb_svm_fresh_error_bound(&self->dual, &self->kernels.exact);
        so_far.inner_tolerance = fmax(wanted, error_bound);
        *extremes = gb_svm_active_extremes(&self->active);
        so_far.noisy_rounds += svm_gap(*extremes) < NOISY_GAP * error_bound;
        *state = state_of(self, &so_far, svm_gap(*extremes));
        if (*state != RUNNING)
            return GB_OK;
        if (so_far.rounds > 0)
            consider_shrinking(self, *extremes, so_far.last_work);
        GB_TRY(
            self->method->round(self->state, *extremes, so_far.inner_tolerance, &so_far.last_work));
        so_far.work += (double)so_far.last_work;
    }
}

/* Computes again the gradients whose error bound is above what `kernel` leaves, if they are near
 * enough to the extremes to matter. */
static gb_status refresh(solver *self, const svm_kernel *kernel, svm_extremes extremes,
                         bool shrunk_only, double *correction) {
    svm_dual *dual = &self->dual;
    double fresh = gb_svm_fresh_error_bound(dual, kernel);
    size_t count = 0;
    for (size_t i = 0; i < dual->points.count; i++) {
        if (dual->error_bounds[i] <= fresh ||
            (shrunk_only && self->active.positions[i] != SVM_NOWHERE))
            continue;
        if (gb_svm_slack(dual, i, extremes) <= dual->error_bounds[i])
            self->chosen[count++] = (uint32_t)i;
    }
    return gb_svm_dual_refresh(dual, kernel, self->chosen, count, correction);
}

static bool proven(const solver *self) {
    return svm_gap(gb_svm_dual_extremes(&self->dual, true)) <= self->dual.problem->tolerance;
}

/* Gives the largest error that double found in the iteration's gradients, or -1 if it was not used
 * because the iteration has plainly more to do. */
static gb_status check(solver *self, svm_extremes extremes, iteration_state state, double *error) {
    svm_dual *dual = &self->dual;
    double correction, reached = svm_gap(extremes);
    *error = -1;
    self->checks++;
    gb_svm_active_publish(&self->active);
    GB_TRY(refresh(self, self->kernel, extremes, true, &correction));
    if (proven(self))
        return GB_OK;
    extremes = gb_svm_dual_extremes(dual, false);
    double gap = svm_gap(extremes);
    bool finished = state == SETTLED && !(gap > fmax(reached, dual->problem->tolerance));
    bool blurred =
        self->checks > EARLY_CHECKS && gap < gb_svm_fresh_error_bound(dual, self->kernel);
    if (finished || blurred || out_of_iterations(self)) {
        GB_TRY(refresh(self, &self->kernels.exact, extremes, false, error));
        self->failed_checks += state == SETTLED;
    }
    return GB_OK;
}

static gb_status refresh_vectors(solver *self, const svm_kernel *kernel, double allowed,
                                 bool shrunk_only) {
    svm_dual *dual = &self->dual;
    size_t count = 0;
    for (size_t i = 0; i < dual->points.count; i++)
        if (dual->coefficients[i] != 0 && dual->error_bounds[i] > allowed &&
            !(shrunk_only && self->active.positions[i] != SVM_NOWHERE))
            self->chosen[count++] = (uint32_t)i;
    double correction;
    return gb_svm_dual_refresh(dual, kernel, self->chosen, count, &correction);
}

/* The check passes over support vectors far from the extremes, but they count in the objective.
 * There a large C magnifies float's errors. */
static gb_status sharpen_objective(solver *self) {
    const svm_dual *dual = &self->dual;
    const svm_kernel *exact = &self->kernels.exact;
    GB_TRY(refresh_vectors(self, exact, gb_svm_objective_allowance(dual, self->kernel), false));
    return refresh_vectors(self, self->kernel, gb_svm_fresh_error_bound(dual, self->kernel), true);
}

static bool needs_double(const solver *self, double error) {
    double allowed =
        self->dual.problem->tolerance * (self->failed_checks == 1 ? FIRST_FLOAT_ERROR : 1);
    return !in_double(self) && (self->failed_checks >= FAILURES_IN_FLOAT || error > allowed);
}

static gb_status optimise(solver *self, bool *converged) {
    GB_TRY(start_method(self, &self->kernels.fast));
    for (;;) {
        svm_extremes extremes;
        iteration_state state;
        double error;
        GB_TRY(iterate(self, &extremes, &state));
        GB_TRY(check(self, extremes, state, &error));
        *converged = proven(self);
        extremes = gb_svm_dual_extremes(&self->dual, false);
        if (*converged || out_of_iterations(self) || self->failed_checks >= FAILURES_IN_DOUBLE)
            return sharpen_objective(self);
        if (!isfinite(svm_gap(extremes)))
            return GB_OK;
        if (needs_double(self, error))
            GB_TRY(start_method(self, &self->kernels.exact));
        else
            gb_svm_active_unshrink(&self->active, extremes);
    }
}

static gb_status set_out(solver *self) {
    svm_dual *dual = &self->dual;
    gb_svm_problem *problem = &self->problem;
    double largest_norm =
        fmax(problem->c_positive, problem->c_negative) * sqrt((double)problem->count);
    GB_TRY(gb_svm_kernels_open(&self->kernels, self->setting->machine, &dual->points,
                               self->setting->dictionary, problem->kernel,
                               ROUNDING_SHARE * problem->tolerance / largest_norm));
    problem->c_positive *= self->kernels.scale;
    problem->c_negative *= self->kernels.scale;
    dual->diagonal = gb_host_allocate(problem->count, sizeof(double));
    dual->gradients = gb_host_allocate(problem->count, sizeof(double));
    dual->error_bounds = gb_host_allocate(problem->count, sizeof(double));
    self->chosen = gb_host_allocate(problem->count, sizeof(uint32_t));
    if (!dual->gradients || !dual->error_bounds || !dual->diagonal || !self->chosen)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < problem->count; i++) {
        dual->coefficients[i] = problem->start ? problem->start[i] * self->kernels.scale : 0;
        dual->diagonal[i] = svm_diagonal_of(dual, i) / self->kernels.scale;
        dual->gradients[i] = problem->targets[i];
        dual->error_bounds[i] = 0;
        self->chosen[i] = (uint32_t)i;
    }
    self->iteration_limit =
        self->method->iterations_per_sample * gb_max(problem->count, LEAST_LIMIT_ROWS);
    double correction;
    return gb_svm_dual_refresh(dual, &self->kernels.fast, self->chosen,
                               problem->start ? problem->count : 0, &correction);
}

gb_status gb_svm_solve_problem(svm_setting *setting, const gb_svm_problem *problem,
                               gb_svm_report *report) {
    /* An indefinite kernel has many local optima, and only LIBSVM's path leads to LIBSVM's. */
    bool by_pairs = setting->solver == GB_SVM_SMO || !gb_svm_kernel_is_definite(problem->kernel);
    solver self = {.problem = *problem,
                   .method = by_pairs ? &gb_svm_smo_method : &gb_svm_block_method,
                   .setting = setting};
    self.dual = svm_dual_of(&setting->rows, &self.problem);
    gb_status status = set_out(&self);
    if (status == GB_OK)
        status = optimise(&self, &report->converged);
    if (status == GB_OK) {
        gb_svm_dual_summarise(&self.dual, &report->solution);
        if (!report->converged) /* so the gap that it could not rule out is the one to report */
            report->solution.kkt_gap = svm_gap(gb_svm_dual_extremes(&self.dual, true));
        report->solution.objective /= self.kernels.scale;
        for (size_t i = 0; self.kernels.scale != 1 && i < problem->count; i++)
            problem->coefficients[i] /= self.kernels.scale;
        snprintf(report->solution.solver, sizeof report->solution.solver, "%s%s", self.method->name,
                 in_double(&self) ? " (double)" : "");
    }
    stop_method(&self);
    gb_svm_kernels_close(&self.kernels);
    free(self.dual.diagonal);
    free(self.dual.gradients);
    free(self.dual.error_bounds);
    free(self.chosen);
    return status;
}
