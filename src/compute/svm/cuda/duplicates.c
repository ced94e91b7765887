#include "compute/svm/cuda/duplicates.h"

#include <math.h>
#include <string.h>

static uint32_t row_of(const gb_svm_problem *problem, size_t i) {
    return problem->subset ? problem->subset[i] : (uint32_t)i;
}

/* The bound that is not zero. */
static double bound_of(const gb_svm_problem *problem, double label) {
    return label > 0 ? problem->c_positive : -problem->c_negative;
}

static void keep_all(const gb_svm_problem *problem, gb_svm_distinct *distinct) {
    distinct->count = problem->count;
    for (size_t i = 0; i < problem->count; i++)
        distinct->rows[i] = row_of(problem, i);
    memcpy(distinct->targets, problem->targets, problem->count * sizeof(double));
    if (problem->start)
        memcpy(distinct->start, problem->start, problem->count * sizeof(double));
}

/* An entry holds a place, counted from 1. */
static uint32_t *entry_of(uint32_t *table, uint32_t leader, double label) {
    return &table[2 * (size_t)leader + (label > 0)];
}

static double merged_bound(const gb_svm_problem *problem, const gb_svm_distinct *distinct,
                           size_t place) {
    return distinct->copies[place] * bound_of(problem, distinct->targets[place]);
}

void gb_svm_merge_duplicates(const gb_svm_problem *problem, const uint32_t *leaders,
                             uint32_t *table, gb_svm_distinct *distinct) {
    distinct->merged = leaders && problem->task == GB_SVM_CLASSIFY;
    if (!distinct->merged) {
        keep_all(problem, distinct);
        return;
    }
    uint32_t count = 0;
    for (size_t i = 0; i < problem->count; i++) {
        uint32_t row = row_of(problem, i);
        uint32_t *entry = entry_of(table, leaders[row], problem->targets[i]);
        if (*entry == 0) {
            distinct->rows[count] = row;
            distinct->targets[count] = problem->targets[i];
            distinct->copies[count] = 0;
            distinct->start[count] = 0;
            *entry = ++count;
        }
        uint32_t place = distinct->places[i] = *entry - 1;
        distinct->copies[place]++;
        distinct->start[place] += problem->start ? problem->start[i] : 0;
    }
    distinct->count = count;
    for (size_t place = 0; place < count; place++) {
        double label = distinct->targets[place];
        uint32_t leader = leaders[distinct->rows[place]], twin = *entry_of(table, leader, -label);
        *entry_of(table, leader, label) = 0;
        if (!twin || problem->start)
            continue;
        double size = fmin(fabs(merged_bound(problem, distinct, place)),
                           fabs(merged_bound(problem, distinct, twin - 1)));
        distinct->start[place] = label * size;
        distinct->start[twin - 1] = -label * size;
    }
}

/* Fills rows to their bound one after another, which makes the fewest support vectors. */
void gb_svm_part_duplicates(const gb_svm_problem *problem, gb_svm_distinct *distinct,
                            double *solved) {
    if (!distinct->merged) {
        memcpy(problem->coefficients, solved, problem->count * sizeof *solved);
        return;
    }
    /* From here on, `copies` counts the full rows that are left, and `solved` holds the rest. A
     * multiple of the bound is told apart first, because that product is rounded. */
    for (size_t place = 0; place < distinct->count; place++) {
        if (distinct->copies[place] == 1) {
            distinct->copies[place] = 0;
            continue;
        }
        double bound = bound_of(problem, distinct->targets[place]), total = solved[place];
        double nearest = nearbyint(total / bound), multiple = nearest * bound;
        double full = multiple == total ? nearest : floor(total / bound);
        distinct->copies[place] = (uint32_t)full;
        solved[place] =
            multiple == total ? 0 : copysign(fmin(fabs(total - full * bound), fabs(bound)), bound);
    }
    for (size_t i = 0; i < problem->count; i++) {
        uint32_t place = distinct->places[i];
        if (distinct->copies[place] > 0) {
            distinct->copies[place]--;
            problem->coefficients[i] = bound_of(problem, problem->targets[i]);
        } else {
            problem->coefficients[i] = solved[place];
            solved[place] = 0;
        }
    }
}
