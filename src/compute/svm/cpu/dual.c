#include "compute/svm/cpu/dual.h"

#include "base/status.h"

#include <float.h>
#include <stdlib.h>

enum { VECTORS_AT_ONCE = 2400 }; /* packed in a refresh */

static svm_extremes slopes_of(const svm_dual *dual, size_t sample) {
    svm_box box = svm_box_of(dual, sample);
    double coefficient = dual->coefficients[sample], residual = dual->residuals[sample];
    return (svm_extremes){residual + svm_rise(coefficient, box, dual->epsilon),
                          residual + svm_fall(coefficient, box, dual->epsilon)};
}

double gb_svm_slack(const svm_dual *dual, size_t sample, svm_extremes extremes) {
    svm_extremes own = slopes_of(dual, sample);
    bool open = extremes.up > extremes.low;
    double below = (open ? extremes.low : extremes.up) - own.up;
    double above = own.low - (open ? extremes.up : extremes.low);
    return below < above ? below : above;
}

svm_extremes gb_svm_dual_extremes(const svm_dual *dual, double caution) {
    svm_extremes extremes = {-INFINITY, INFINITY};
    for (size_t i = 0; i < dual->points.count; i++) {
        if (!isfinite(dual->residuals[i]))
            return (svm_extremes){INFINITY, -INFINITY};
        svm_extremes own = slopes_of(dual, i);
        double doubt = caution > 0 ? caution * dual->doubts[i] : 0;
        if (own.up + doubt > extremes.up)
            extremes.up = own.up + doubt;
        if (own.low - doubt < extremes.low)
            extremes.low = own.low - doubt;
    }
    return extremes;
}

/* Float is held to the worst case, in which all errors have one sign. Nothing checks double, so
 * the worst case would only refuse tolerances that it reaches: its errors count as independent. */
double gb_svm_fresh_doubt(const svm_dual *dual, const svm_kernel *kernel) {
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
    /* Any will do if the likely error is a millionth. Otherwise the worst case is held to 1e-4. */
    return kernel->error * squares <= 1e-6 * size ? INFINITY : 2e-4 * size / sum;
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
    size_t total = dual->points.count, vectors = 0, place = 0;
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
        room->rows[i] = dual->points.subset ? dual->points.subset[chosen[i]] : chosen[i];
        room->sums[i] = 0;
    }
    svm_points points = {dual->points.samples, room->rows, count};
    GB_TRY(
        gb_svm_packed_open(&room->vectors, kernel, gb_min(vectors, VECTORS_AT_ONCE), SVM_AS_ROWS));
    for (size_t first = 0; first < vectors; first += VECTORS_AT_ONCE) {
        gb_svm_pack_panels(kernel, &dual->points, room->samples, first,
                           gb_min(vectors - first, VECTORS_AT_ONCE), &room->vectors);
        svm_expansion part = {&room->vectors, room->weights + first, .outputs = 1,
                              .places = &place};
        GB_TRY(gb_svm_evaluate(kernel, &part, 1, &points, room->sums, 1));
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
    double doubt = gb_svm_fresh_doubt(dual, kernel);
    for (size_t i = 0; status == GB_OK && i < count; i++) {
        double residual = dual->problem->targets[chosen[i]] - room.sums[i];
        *correction = fmax(*correction, fabs(residual - dual->residuals[chosen[i]]));
        dual->residuals[chosen[i]] = residual;
        dual->doubts[chosen[i]] = doubt;
    }
    gb_svm_packed_close(&room.vectors);
    free(room.samples);
    free(room.rows);
    free(room.weights);
    free(room.sums);
    return status;
}

void gb_svm_dual_summarise(const svm_dual *dual, gb_svm_solution *solution) {
    svm_extremes extremes = gb_svm_dual_extremes(dual, 0);
    double objective = 0, middle = svm_middle(extremes), offsets = 0;
    size_t free_count = 0;
    for (size_t i = 0; i < dual->points.count; i++) {
        double coefficient = dual->coefficients[i];
        if (coefficient == 0)
            continue;
        /* Coefficients sum to 0, so taking the middle out only removes a cancellation. */
        objective += dual->epsilon * fabs(coefficient) -
                     coefficient * ((dual->problem->targets[i] + dual->residuals[i]) / 2 - middle);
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
