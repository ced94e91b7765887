#include "compute/svm/cpu/leap.h"

#include "compute/status.h"

#include <stdlib.h>
#include <string.h>

gb_status gb_svm_leap_open(svm_leap *self, svm_active *active, size_t capacity) {
    *self = (svm_leap){.active = active,
                       .goals = gb_host_allocate(capacity, sizeof(double)),
                       .shifts = gb_host_allocate(svm_padded(capacity), sizeof(double)),
                       .corrected = gb_host_allocate(2 * capacity, sizeof(uint32_t)),
                       .corrections = gb_host_allocate(2 * capacity, sizeof(double)),
                       .anchor.coefficients = gb_host_allocate(capacity, sizeof(double)),
                       .anchor.residuals = gb_host_allocate(capacity, sizeof(double))};
    return self->goals && self->shifts && self->corrected && self->corrections &&
                   self->anchor.coefficients && self->anchor.residuals
               ? GB_OK
               : GB_NO_MEMORY;
}

void gb_svm_leap_close(svm_leap *self) {
    free(self->goals);
    free(self->shifts);
    free(self->corrected);
    free(self->corrections);
    free(self->anchor.coefficients);
    free(self->anchor.residuals);
}

static void drop_anchor(svm_leap *self) {
    const svm_active *active = self->active;
    self->anchor.grouping = active->grouping;
    self->anchor.changes = 0;
    memcpy(self->anchor.coefficients, active->coefficients, active->count * sizeof(double));
    memcpy(self->anchor.residuals, active->residuals, active->count * sizeof(double));
}

/* The best fraction of the way to the goals. */
static double search_line(const svm_leap *self) {
    const svm_active *active = self->active;
    double slope = 0, curvature = 0, middle = NAN;
    for (size_t i = 0; i < active->count; i++) {
        double move = self->goals[i] - active->coefficients[i];
        if (move == 0)
            continue;
        /* Moves sum to 0, so any one slope can be taken from all, which spares a cancellation. */
        double own = active->residuals[i] + active->rise[i];
        middle = isnan(middle) ? own : middle;
        slope += move * (own - middle);
        curvature -= move * self->shifts[i];
    }
    if (!(slope > 0) || !isfinite(slope + curvature))
        return 0;
    /* Just short of 1, rounding could carry a coefficient past its bound. */
    return slope > 0.99 * curvature ? 1 : slope / curvature;
}

static void take_leap(svm_leap *self) {
    svm_active *active = self->active;
    memset(self->shifts + active->count, 0,
           (svm_padded(active->count) - active->count) * sizeof(double));
    gb_svm_active_add_rows(active, self->corrected, self->corrections, self->corrected_count,
                           self->shifts);
    double fraction = search_line(self);
    for (size_t i = 0; fraction > 0 && i < active->count; i++) {
        double now = active->coefficients[i], goal = self->goals[i];
        active->residuals[i] += fraction * self->shifts[i];
        if (goal != now)
            gb_svm_active_move(active, i, fraction == 1 ? goal : now + fraction * (goal - now));
    }
}

/* Momentum is taken when about a third of the free variables have moved, and a Newton step when
 * the rounds have done as much work as it costs: easy problems end before that. */
gb_status gb_svm_leap_consider(svm_leap *self, size_t changes, size_t work) {
    const svm_active *active = self->active;
    size_t free_count = active->free_count;
    self->anchor.changes += changes;
    self->credit += (double)work;
    self->corrected_count = 0;

    bool proposed = false;
    double size = (double)free_count;
    if (free_count > 2 && free_count <= SVM_MOST_NEWTON_VARIABLES &&
        self->credit > size * (size * size + 4 * (double)active->count) / 3) {
        GB_TRY(gb_svm_propose_newton(self, &proposed));
        if (proposed)
            take_leap(self);
        drop_anchor(self);
    } else if (self->anchor.grouping != active->grouping) {
        drop_anchor(self);
    } else if (3 * self->anchor.changes >= free_count) {
        gb_svm_propose_momentum(self, &proposed);
        drop_anchor(self);
        if (proposed)
            take_leap(self);
    }
    return GB_OK;
}
