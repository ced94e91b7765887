#include "compute/svm/cpu/leap.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>

gb_status gb_svm_leap_open(svm_leap *leap, svm_active *active, size_t capacity) {
    *leap = (svm_leap){.active = active,
                       .goals = gb_host_allocate(capacity, sizeof(double)),
                       .shifts = gb_host_allocate(svm_padded(capacity), sizeof(double)),
                       .corrected = gb_host_allocate(2 * capacity, sizeof(uint32_t)),
                       .corrections = gb_host_allocate(2 * capacity, sizeof(double)),
                       .anchor.coefficients = gb_host_allocate(capacity, sizeof(double)),
                       .anchor.residuals = gb_host_allocate(capacity, sizeof(double))};
    return leap->goals && leap->shifts && leap->corrected && leap->corrections &&
                   leap->anchor.coefficients && leap->anchor.residuals
               ? GB_OK
               : GB_NO_MEMORY;
}

void gb_svm_leap_close(svm_leap *leap) {
    free(leap->goals);
    free(leap->shifts);
    free(leap->corrected);
    free(leap->corrections);
    free(leap->anchor.coefficients);
    free(leap->anchor.residuals);
}

static void drop_anchor(svm_leap *leap) {
    const svm_active *active = leap->active;
    leap->anchor.grouping = active->grouping;
    leap->anchor.changes = 0;
    memcpy(leap->anchor.coefficients, active->coefficients, active->count * sizeof(double));
    memcpy(leap->anchor.residuals, active->residuals, active->count * sizeof(double));
}

/* The best fraction of the way to the goals. */
static double search_line(const svm_leap *leap) {
    const svm_active *active = leap->active;
    double slope = 0, curvature = 0, middle = NAN;
    for (size_t i = 0; i < active->count; i++) {
        double move = leap->goals[i] - active->coefficients[i];
        if (move == 0)
            continue;
        /* Moves sum to 0, so any one slope can be taken from all, which spares a cancellation. */
        double own = active->residuals[i] + active->rise[i];
        middle = isnan(middle) ? own : middle;
        slope += move * (own - middle);
        curvature -= move * leap->shifts[i];
    }
    if (!(slope > 0) || !isfinite(slope + curvature))
        return 0;
    /* Just short of 1, rounding could carry a coefficient past its bound. */
    return slope > 0.99 * curvature ? 1 : slope / curvature;
}

static void take_leap(svm_leap *leap) {
    svm_active *active = leap->active;
    memset(leap->shifts + active->count, 0,
           (svm_padded(active->count) - active->count) * sizeof(double));
    gb_svm_active_add_rows(active, leap->corrected, leap->corrections, leap->corrected_count,
                           leap->shifts);
    double fraction = search_line(leap);
    for (size_t i = 0; fraction > 0 && i < active->count; i++) {
        double now = active->coefficients[i], goal = leap->goals[i];
        active->residuals[i] += fraction * leap->shifts[i];
        if (goal != now)
            gb_svm_active_move(active, i, fraction == 1 ? goal : now + fraction * (goal - now));
    }
}

/* Momentum is taken when about a third of the free variables have moved, and a Newton step when
 * the rounds have done as much work as it costs: easy problems end before that. */
gb_status gb_svm_leap_consider(svm_leap *leap, size_t changes, size_t work) {
    const svm_active *active = leap->active;
    size_t free_count = active->free_count;
    leap->anchor.changes += changes;
    leap->credit += (double)work;
    leap->corrected_count = 0;

    bool proposed = false;
    double size = (double)free_count;
    if (free_count > 2 && free_count <= SVM_MOST_NEWTON_VARIABLES &&
        leap->credit > size * (size * size + 4 * (double)active->count) / 3) {
        GB_TRY(gb_svm_propose_newton(leap, &proposed));
        if (proposed)
            take_leap(leap);
        drop_anchor(leap);
    } else if (leap->anchor.grouping != active->grouping) {
        drop_anchor(leap);
    } else if (3 * leap->anchor.changes >= free_count) {
        gb_svm_propose_momentum(leap, &proposed);
        drop_anchor(leap);
        if (proposed)
            take_leap(leap);
    }
    return GB_OK;
}
