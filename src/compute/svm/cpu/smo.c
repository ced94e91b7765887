/* LIBSVM's method (Fan, Chen and Lin, 2005): every step chooses its pair from the whole active
 * set, and fetches the two kernel rows one at a time. */
#include "base/status.h"
#include "compute/svm/cpu/method.h"
#include "compute/svm/cpu/pairs.h"

#include <stdlib.h>

enum { STEPS_BETWEEN_SHRINKING = 1000, ITERATIONS_PER_SAMPLE = 100 };

/* A round ends a little inside the tolerance, or at this share of its first gap, past which the
 * gradients need a new unit. */
static const double TOLERANCE_SHARE = 0.99, GAP_SHARE = 1e-3;

typedef struct {
    svm_active *active;
    svm_pairs pairs;
    uint32_t previous;
} smo;

static gb_status open_smo(void **state, svm_active *active, svm_dual *dual,
                          const svm_kernel *kernel, svm_allowance memory) {
    smo *self = *state = gb_host_allocate(1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    *self = (smo){.active = active};
    GB_TRY(gb_svm_pairs_open(&self->pairs, kernel, dual->points.count));
    GB_TRY(gb_svm_active_open(active, dual, kernel, SVM_WIDEST_PANEL, memory));
    active->rounds_every_step = true;
    return GB_OK;
}

static void close_smo(void *state) {
    smo *self = state;
    if (self)
        gb_svm_pairs_close(&self->pairs);
    free(self);
}

static const void *fetch_row(void *source, size_t variable) {
    smo *self = source;
    uint32_t positions[] = {(uint32_t)variable, self->previous};
    void *rows[2];
    bool protect = self->previous != SVM_NOWHERE && self->previous != variable;
    gb_svm_active_fetch(self->active, positions, protect ? 2 : 1, rows);
    self->previous = positions[0];
    return rows[0];
}

static gb_status run_round(void *state, svm_extremes extremes, double inner_tolerance,
                           size_t *work) {
    smo *self = state;
    svm_active *active = self->active;
    svm_pairs *pairs = &self->pairs;
    self->previous = SVM_NOWHERE;
    gb_svm_pairs_load(pairs, active, NULL, active->count, extremes);
    inner_tolerance = fmax(inner_tolerance * TOLERANCE_SHARE, svm_gap(extremes) * GAP_SHARE);
    size_t steps =
        gb_svm_pairs_run(pairs, fetch_row, self, inner_tolerance, STEPS_BETWEEN_SHRINKING);
    bool moved = false;
    for (size_t i = 0; i < active->count; i++) {
        moved |= pairs->coefficients[i] != active->coefficients[i];
        gb_svm_active_move(active, i, pairs->coefficients[i]);
        active->gradients[i] += gb_svm_pairs_gradient_change(pairs, i, active->gradients[i]);
    }
    active->dual->iterations += steps;
    *work = moved ? 2 * steps * active->count : 0;
    return GB_OK;
}

const svm_method gb_svm_smo_method = {"smo", ITERATIONS_PER_SAMPLE, open_smo, close_smo, run_round};
