#include "compute/svm/cpu/dual.h"

#include "base/status.h"

#include <float.h>
#include <stdlib.h>

enum { VECTORS_AT_ONCE = 2400 }; /* packed in a refresh */

/* Relative. Where the likely error is above the first, the worst case is held to the second. */
static const double LIKELY_OBJECTIVE_ERROR = 1e-6, WORST_OBJECTIVE_ERROR = 1e-4;

static svm_extremes slopes_of(const svm_dual *dual, size_t sample) {
    svm_box box = svm_box_of(dual, sample);
    double coefficient = dual->coefficients[sample], gradient = dual->gradients[sample];
    return (svm_extremes){gradient + svm_rise(coefficient, box, dual->epsilon),
                          gradient + svm_fall(coefficient, box, dual->epsilon)};
}

double gb_svm_slack(const svm_dual *dual, size_t sample, svm_extremes extremes) {
    svm_extremes own = slopes_of(dual, sample);
    bool open = extremes.up > extremes.low;
    double below = (open ? extremes.low : extremes.up) - own.up;
    double above = own.low - (open ? extremes.up : extremes.low);
    return below < above ? below : above;
}

svm_extremes gb_svm_dual_extremes(const svm_dual *dual, bool at_worst) {
    svm_extremes extremes = {-INFINITY, INFINITY};
    for (size_t i = 0; i < dual->points.count; i++) {
        if (!isfinite(dual->gradients[i]))
            return (svm_extremes){INFINITY, -INFINITY};
        svm_extremes own = slopes_of(dual, i);
        double error_bound = at_worst ? dual->error_bounds[i] : 0;
        if (own.up + error_bound > extremes.up)
            extremes.up = own.up + error_bound;
        if (own.low - error_bound < extremes.low)
            extremes.low = own.low - error_bound;
    }
    return extremes;
}

/* Float is held to the worst case, in which all errors have one sign. Nothing checks double, so
 * the worst case would only refuse tolerances that it reaches: its errors count as independent. */
double gb_svm_fresh_error_bound(const svm_dual *dual, const svm_kernel *kernel) {
    double sum = 0, squares = 0, largest = DBL_MIN, target = 0;
    for (size_t i = 0; i < dual->points.count; i++) {
        double size = fabs(dual->coefficients[i]), own = fabs(dual->problem->targets[i]);
        sum += size;
        largest = size > largest ? size : largest;
        target = own > target ? own : target;
    }
    if (kernel->routines->precision != GB_F64)
        return kernel->error * sum + DBL_EPSILON * target;
    for (size_t i = 0; i < dual->points.count; i++)
        squares += (dual->coefficients[i] / largest) * (dual->coefficients[i] / largest);
    return kernel->error * largest * sqrt(squares) + DBL_EPSILON * target;
}

double gb_svm_objective_allowance(const svm_dual *dual, const svm_kernel *kernel) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < dual->points.count; i++) {
        sum += fabs(dual->coefficients[i]);
        squares += dual->coefficients[i] * dual->coefficients[i];
    }
    gb_svm_solution solution;
    gb_svm_dual_summarise(dual, &solution);
    double size = fabs(solution.objective);
    if (kernel->error * squares <= LIKELY_OBJECTIVE_ERROR * size)
        return INFINITY;
    return 2 * WORST_OBJECTIVE_ERROR * size / sum;
}

size_t gb_svm_refresh_bytes(const svm_dual *dual, const svm_kernel *kernel) {
    size_t bytes = gb_svm_packed_bytes(kernel, gb_min(dual->points.count, VECTORS_AT_ONCE));
    return kernel->metric.form == SVM_SPARSE_PRODUCTS ? 2 * bytes : bytes;
}

typedef struct {
    uint32_t *samples, *rows;
    double *weights, *sums;
    svm_packed vectors;
} refresh_room;

static gb_status evaluate_chosen(const svm_dual *dual, const svm_kernel *kernel,
                                 const uint32_t *chosen, size_t count, refresh_room *room) {
    size_t total = dual->points.count, vectors = 0;
    room->samples = gb_host_allocate(total, sizeof(uint32_t));
    room->weights = gb_host_allocate(total, sizeof(double));
    room->rows = gb_host_allocate(count, sizeof(uint32_t));
    room->sums = gb_host_allocate(count, sizeof(double));
    if (!room->samples || !room->weights || !room->rows || !room->sums)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < total; i++) {
        room->samples[vectors] = (uint32_t)i;
        room->weights[vectors] = dual->coefficients[i];
        vectors += dual->coefficients[i] != 0;
    }
    for (size_t i = 0; i < count; i++) {
        room->rows[i] = (uint32_t)svm_row_of(&dual->points, chosen[i]);
        room->sums[i] = 0;
    }
    svm_points points = {dual->points.rows, room->rows, count};
    GB_TRY(
        gb_svm_packed_open(&room->vectors, kernel, gb_min(vectors, VECTORS_AT_ONCE), SVM_AS_ROWS));
    for (size_t first = 0; first < vectors; first += VECTORS_AT_ONCE) {
        gb_svm_pack_panels(kernel, &dual->points, room->samples, first,
                           gb_min(vectors - first, VECTORS_AT_ONCE), &room->vectors);
        GB_TRY(gb_svm_evaluate(kernel, &room->vectors, room->weights + first, &points, room->sums));
    }
    return GB_OK;
}

gb_status gb_svm_dual_refresh(svm_dual *dual, const svm_kernel *kernel, const uint32_t *chosen,
                              size_t count, double *correction) {
    *correction = 0;
    if (count == 0)
        return GB_OK;
    refresh_room room = {0};
    gb_status status = evaluate_chosen(dual, kernel, chosen, count, &room);
    double error_bound = gb_svm_fresh_error_bound(dual, kernel);
    for (size_t i = 0; status == GB_OK && i < count; i++) {
        double gradient = dual->problem->targets[chosen[i]] - room.sums[i];
        *correction = fmax(*correction, fabs(gradient - dual->gradients[chosen[i]]));
        dual->gradients[chosen[i]] = gradient;
        dual->error_bounds[chosen[i]] = error_bound;
    }
    gb_svm_packed_close(&room.vectors);
    free(room.samples);
    free(room.rows);
    free(room.weights);
    free(room.sums);
    return status;
}

void gb_svm_dual_summarise(const svm_dual *dual, gb_svm_solution *solution) {
    svm_extremes extremes = gb_svm_dual_extremes(dual, false);
    double objective = 0, middle = svm_middle(extremes), offsets = 0;
    size_t free_count = 0;
    for (size_t i = 0; i < dual->points.count; i++) {
        double coefficient = dual->coefficients[i];
        if (coefficient == 0)
            continue;
        /* Coefficients sum to 0, so taking the middle out only removes a cancellation. */
        objective += dual->epsilon * fabs(coefficient) -
                     coefficient * ((dual->problem->targets[i] + dual->gradients[i]) / 2 - middle);
        svm_extremes own = slopes_of(dual, i);
        if (own.up == own.low) {
            offsets += own.up - middle;
            free_count++;
        }
    }
    solution->rho = 0 - (middle + (free_count ? offsets / (double)free_count : 0));
    solution->objective = objective;
    solution->kkt_gap = fmax(svm_gap(extremes), 0);
    solution->iterations = dual->iterations;
}
