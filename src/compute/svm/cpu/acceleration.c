#include "compute/svm/cpu/acceleration.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>

/* Momentum is taken when one free variable in so many has moved. */
enum { MOMENTUM_SHARE = 3 };

/* Just short of 1, rounding could carry a coefficient past its bound. */
static const double LONGEST_PARTIAL_STEP = 0.99;

gb_status gb_svm_acceleration_open(svm_acceleration *step, svm_active *active, size_t capacity) {
    *step = (svm_acceleration){.active = active,
                               .trial = gb_host_allocate(capacity, sizeof(double)),
                               .shifts = gb_host_allocate(svm_padded(capacity), sizeof(double)),
                               .corrected = gb_host_allocate(2 * capacity, sizeof(uint32_t)),
                               .corrections = gb_host_allocate(2 * capacity, sizeof(double)),
                               .reference.coefficients = gb_host_allocate(capacity, sizeof(double)),
                               .reference.gradients = gb_host_allocate(capacity, sizeof(double))};
    return step->trial && step->shifts && step->corrected && step->corrections &&
                   step->reference.coefficients && step->reference.gradients
               ? GB_OK
               : GB_NO_MEMORY;
}

void gb_svm_acceleration_close(svm_acceleration *step) {
    free(step->trial);
    free(step->shifts);
    free(step->corrected);
    free(step->corrections);
    free(step->reference.coefficients);
    free(step->reference.gradients);
}

static void set_reference(svm_acceleration *step) {
    const svm_active *active = step->active;
    step->reference.grouping = active->grouping;
    step->reference.changes = 0;
    memcpy(step->reference.coefficients, active->coefficients, active->count * sizeof(double));
    memcpy(step->reference.gradients, active->gradients, active->count * sizeof(double));
}

/* The best step length, as a fraction of the way to the trial. */
static double search_line(const svm_acceleration *step) {
    const svm_active *active = step->active;
    double slope = 0, curvature = 0, middle = NAN;
    for (size_t i = 0; i < active->count; i++) {
        double move = step->trial[i] - active->coefficients[i];
        if (move == 0)
            continue;
        /* Moves sum to 0, so any one slope can be taken from all, which spares a cancellation. */
        double own = active->gradients[i] + active->rise[i];
        middle = isnan(middle) ? own : middle;
        slope += move * (own - middle);
        curvature -= move * step->shifts[i];
    }
    if (!(slope > 0) || !isfinite(slope + curvature))
        return 0;
    return slope > LONGEST_PARTIAL_STEP * curvature ? 1 : slope / curvature;
}

static void take_step(svm_acceleration *step) {
    svm_active *active = step->active;
    memset(step->shifts + active->count, 0,
           (svm_padded(active->count) - active->count) * sizeof(double));
    gb_svm_active_add_rows(active, step->corrected, step->corrections, step->corrected_count,
                           step->shifts);
    double step_length = search_line(step);
    for (size_t i = 0; step_length > 0 && i < active->count; i++) {
        double now = active->coefficients[i], trial = step->trial[i];
        active->gradients[i] += step_length * step->shifts[i];
        if (trial != now)
            gb_svm_active_move(active, i,
                               step_length == 1 ? trial : now + step_length * (trial - now));
    }
}

/* A Newton step waits until the rounds have done as much work as it costs: easy problems end
 * before that. */
gb_status gb_svm_accelerate(svm_acceleration *step, size_t changes, size_t work) {
    const svm_active *active = step->active;
    size_t free_count = active->free_count;
    step->reference.changes += changes;
    step->credit += (double)work;
    step->corrected_count = 0;

    bool proposed = false;
    double size = (double)free_count;
    if (free_count > 2 && free_count <= SVM_MOST_NEWTON_VARIABLES &&
        step->credit > svm_factoring_work(size) + size * (double)active->count) {
        GB_TRY(gb_svm_propose_newton(step, &proposed));
        if (proposed)
            take_step(step);
        set_reference(step);
    } else if (step->reference.grouping != active->grouping) {
        set_reference(step);
    } else if (MOMENTUM_SHARE * step->reference.changes >= free_count) {
        gb_svm_propose_momentum(step, &proposed);
        set_reference(step);
        if (proposed)
            take_step(step);
    }
    return GB_OK;
}
