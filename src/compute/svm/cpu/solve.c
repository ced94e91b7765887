/* Training: descend on a shrinking active set, then check all samples, until the check passes.
 *
 * The descent may use float and may neglect resting samples, because the check trusts neither:
 * every residual carries a bound on its error, and those whose bound matters are computed again,
 * in double if need be. No decision here looks at the cache or the threads, so neither the memory
 * budget nor the thread count changes the model. */
#include "base/status.h"
#include "compute/cpu/context.h"
#include "compute/svm/cpu/method.h"

#include <stdio.h>
#include <stdlib.h>

static const size_t DEFAULT_BUDGET = (size_t)2 << 30;

enum {
    READ_COST = 8,                   /* of a cached kernel value, in multiplications */
    FEWEST_PATIENT_SAMPLES = 100000, /* smaller problems get as many iterations as this one */
    LEAST_SHRINKING = 6,             /* removes one variable in so many */
    NOISY_ROUNDS = 200, /* with a gap close to the rounding of double, before a check */
    FLOAT_SETBACKS = 4, /* failed checks before the descent turns to double */
    DOUBLE_SETBACKS = 8 /* and before it gives up */
};

typedef struct {
    svm_dual dual;
    svm_kernels kernels;
    const svm_kernel *kernel; /* of the descent */
    const svm_method *method;
    void *state;
    svm_active active;
    uint32_t *chosen;
    size_t budget;
    uint64_t iteration_limit;
    size_t vectors; /* support vectors in the active set after the last round */
    double waste;   /* work on variables with slack since the last shrinking */
    int checks, setbacks;
} training;

static bool in_double(const training *self) {
    return self->kernel->routines->precision == GB_F64;
}

static void stop_method(training *self) {
    self->method->close(self->state);
    self->state = NULL;
    gb_svm_active_close(&self->active);
}

static gb_status start_method(training *self, const svm_kernel *kernel) {
    stop_method(self);
    self->kernel = kernel;
    self->setbacks = 0;
    /* A small share is for what nothing counts: threads' scratch and the rounding to huge pages. */
    size_t reserved = gb_svm_refresh_bytes(&self->dual, &self->kernels.exact) + self->budget / 32;
    return self->method->open(&self->state, &self->active, &self->dual, kernel,
                              self->budget - gb_min(self->budget, reserved));
}

/* Shrinking costs a pass over the cache, so it waits until the variables with slack have wasted as
 * much. Work is counted in kernel values read, as if the cache held the support vectors' rows. */
static void consider_shrinking(training *self, svm_extremes extremes, size_t work) {
    svm_active *active = &self->active;
    /* A few outliers set the extremes, so the rule is a little bolder than LIBSVM's. */
    double trim = svm_gap(extremes) / 10;
    extremes = (svm_extremes){extremes.up - trim, extremes.low + trim};
    size_t vectors = active->vectors, new_rows = vectors - gb_min(vectors, self->vectors);
    self->vectors = vectors;
    if ((active->count - active->free_count) * LEAST_SHRINKING < active->count)
        return;
    size_t idle = gb_svm_active_count_idle(active, extremes);
    self->waste += (double)idle * ((double)work / (double)active->count +
                                   (double)(new_rows * self->kernel->cost) / READ_COST);
    if (idle * LEAST_SHRINKING < active->count ||
        self->waste < 2 * (double)vectors * (double)(active->count - idle))
        return;
    gb_svm_active_shrink(active, extremes);
    self->waste = 0;
}

/* A long descent is checked now and then, in case it is polishing the wrong active set. */
static double work_between_checks(const training *self) {
    double count = (double)self->dual.points.count;
    return (1e7 + count * count * (double)self->kernel->cost / READ_COST) * (self->checks + 1);
}

/* `settled` tells whether it went as far as it can, rather than pausing for a check. */
static gb_status descend(training *self, svm_extremes *extremes, bool *settled) {
    double tolerance = self->dual.problem->tolerance, work = 0;
    /* The margin is for the errors that the check will find. */
    double goal = tolerance * (self->setbacks ? 0.7 : 0.85);
    double noise = 0;
    size_t noisy_rounds = 0;
    for (size_t round = 0, done = 0;; round++) {
        if (round % 16 == 0)
            noise = gb_svm_fresh_doubt(&self->dual, &self->kernels.exact);
        *extremes = gb_svm_active_extremes(&self->active);
        noisy_rounds += svm_gap(*extremes) < 64 * noise;
        *settled = noisy_rounds > NOISY_ROUNDS || !(svm_gap(*extremes) > fmax(goal, noise)) ||
                   isinf(svm_gap(*extremes)) || self->dual.iterations >= self->iteration_limit ||
                   (round > 0 && done == 0);
        if (*settled || work > work_between_checks(self))
            return GB_OK;
        if (round > 0)
            consider_shrinking(self, *extremes, done);
        GB_TRY(self->method->round(self->state, *extremes, fmax(goal, noise), &done));
        work += (double)done;
    }
}

/* Computes again the residuals that are in more doubt than `kernel` leaves, if that matters: near
 * the extremes, or for a resting support vector, which counts in the objective. */
static gb_status refresh(training *self, const svm_kernel *kernel, svm_extremes extremes,
                         bool resting, double *correction) {
    svm_dual *dual = &self->dual;
    double fresh = gb_svm_fresh_doubt(dual, kernel);
    size_t count = 0;
    for (size_t i = 0; i < dual->points.count; i++) {
        if (dual->doubts[i] <= fresh || (resting && self->active.positions[i] != SVM_NOWHERE))
            continue;
        if (gb_svm_slack(dual, i, extremes) <= dual->doubts[i] ||
            (resting && dual->coefficients[i] != 0))
            self->chosen[count++] = (uint32_t)i;
    }
    return gb_svm_dual_refresh(dual, kernel, self->chosen, count, correction);
}

static bool proven(const training *self) {
    return svm_gap(gb_svm_dual_extremes(&self->dual, 1)) <= self->dual.problem->tolerance;
}

/* Gives the largest error that double found in the descent's residuals, or -1 if it was not used
 * because the descent has plainly more to do. */
static gb_status check(training *self, svm_extremes extremes, bool settled, double *error) {
    svm_dual *dual = &self->dual;
    double correction, reached = svm_gap(extremes);
    *error = -1;
    self->checks++;
    gb_svm_active_publish(&self->active);
    GB_TRY(refresh(self, self->kernel, extremes, true, &correction));
    if (proven(self))
        return GB_OK;
    extremes = gb_svm_dual_extremes(dual, 0);
    double gap = svm_gap(extremes);
    bool finished = settled && !(gap > fmax(reached, dual->problem->tolerance));
    bool blurred = self->checks > 2 && gap < gb_svm_fresh_doubt(dual, self->kernel);
    if (finished || blurred || dual->iterations >= self->iteration_limit) {
        GB_TRY(refresh(self, &self->kernels.exact, extremes, false, error));
        self->setbacks += settled;
    }
    return GB_OK;
}

/* The check leaves the residuals of bounded support vectors in float, but a large C magnifies
 * their errors in the objective. */
static gb_status sharpen_objective(training *self) {
    svm_dual *dual = &self->dual;
    double allowed = gb_svm_objective_allowance(dual, self->kernel);
    size_t count = 0;
    for (size_t i = 0; i < dual->points.count; i++)
        if (dual->coefficients[i] != 0 && dual->doubts[i] > allowed)
            self->chosen[count++] = (uint32_t)i;
    double correction;
    return gb_svm_dual_refresh(dual, &self->kernels.exact, self->chosen, count, &correction);
}

static gb_status optimise(training *self) {
    double tolerance = self->dual.problem->tolerance;
    GB_TRY(start_method(self, &self->kernels.fast));
    for (;;) {
        svm_extremes extremes;
        double error;
        bool settled;
        GB_TRY(descend(self, &extremes, &settled));
        GB_TRY(check(self, extremes, settled, &error));
        if (proven(self))
            return sharpen_objective(self);
        extremes = gb_svm_dual_extremes(&self->dual, 0);
        if (self->dual.iterations >= self->iteration_limit || self->setbacks >= DOUBLE_SETBACKS ||
            !isfinite(svm_gap(extremes)))
            return GB_NOT_CONVERGED;
        bool float_fails =
            self->setbacks >= FLOAT_SETBACKS || error > tolerance * (self->setbacks == 1 ? 30 : 1);
        if (float_fails && !in_double(self))
            GB_TRY(start_method(self, &self->kernels.exact));
        else
            gb_svm_active_wake(&self->active, extremes);
    }
}

static size_t budget_for(const svm_job *problem) {
    if (problem->memory_budget)
        return problem->memory_budget;
    /* A small problem needs a few megabytes, and less time than it takes to ask what is free. */
    if (problem->count <= 1000)
        return DEFAULT_BUDGET;
    return gb_min(DEFAULT_BUDGET, gb_host_available_memory() / 2);
}

static gb_status open_training(training *self, gb_svm_machine machine) {
    svm_dual *dual = &self->dual;
    const svm_job *problem = dual->problem;
    if (problem->count >= SVM_NOWHERE)
        return gb_fail(GB_UNSUPPORTED, "%zu rows are too many to train on", problem->count);
    GB_TRY(gb_svm_kernels_open(&self->kernels, machine, &dual->points, problem->gamma, "row"));
    dual->residuals = gb_host_allocate(problem->count, sizeof(double));
    dual->doubts = gb_host_allocate(problem->count, sizeof(double));
    self->chosen = gb_host_allocate(problem->count, sizeof(uint32_t));
    if (!dual->residuals || !dual->doubts || !self->chosen)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < problem->count; i++) {
        if (!isfinite(problem->targets[i]))
            return gb_fail(GB_INVALID, "target %zu is NaN or infinite", i + 1);
        dual->coefficients[i] = dual->doubts[i] = 0;
        dual->residuals[i] = problem->targets[i];
    }
    self->budget = budget_for(problem);
    self->iteration_limit = self->method->patience * gb_max(problem->count, FEWEST_PATIENT_SAMPLES);
    return GB_OK;
}

static gb_status train(training *self, gb_svm_solution *solution) {
    gb_status status = optimise(self);
    if (status != GB_OK && status != GB_NOT_CONVERGED)
        return status;
    gb_svm_dual_summarise(&self->dual, solution);
    snprintf(solution->solver, sizeof solution->solver, "%s%s", self->method->name,
             in_double(self) ? " (double)" : "");
    if (status == GB_OK)
        return GB_OK;
    return gb_fail(status, "the solver stopped at a KKT gap of %g, short of the tolerance %g: %s",
                   solution->kkt_gap, self->dual.problem->tolerance,
                   self->dual.iterations >= self->iteration_limit
                       ? "it reached its iteration limit; scale the features or lower C"
                       : "double precision cannot resolve it; raise the tolerance or lower C");
}

gb_status gb_cpu_svm_solve_on(gb_svm_machine machine, const svm_job *problem, double *coefficients,
                              gb_svm_solution *solution) {
    training self = {.dual = {.problem = problem,
                              .points = {problem->samples, problem->subset, problem->count},
                              .epsilon = problem->task == GB_SVM_REGRESS ? problem->epsilon : 0,
                              .coefficients = coefficients},
                     .method =
                         problem->solver == GB_SVM_SMO ? &gb_svm_smo_method : &gb_svm_block_method};
    gb_status status = open_training(&self, machine);
    if (status == GB_OK)
        status = train(&self, solution);
    stop_method(&self);
    gb_svm_kernels_close(&self.kernels);
    free(self.dual.residuals);
    free(self.dual.doubts);
    free(self.chosen);
    return status;
}
