#include "bench/support/svm_reference.h"

#include <math.h>
#include <stdlib.h>

/* At the optimum there is an offset b = -rho with residual <= b for every coefficient that may
 * rise, and residual >= b for every one that may fall (Fan, Chen and Lin, 2005). */
typedef struct {
    double highest_rising, lowest_falling;
    double beyond_bounds, total, absolute_total, objective;
} findings;

static double bound(const gb_svm_parameters *parameters, double label) {
    double c = parameters->c;
    for (size_t i = 0; parameters->task == GB_SVM_CLASSIFY && i < parameters->weight_count; i++)
        c *= parameters->weights[i].label == label ? parameters->weights[i].weight : 1;
    return c;
}

static findings examine(const svm_answer *answer) {
    const gb_svm_parameters *parameters = answer->parameters;
    bool classify = parameters->task == GB_SVM_CLASSIFY;
    double epsilon = classify ? 0 : parameters->epsilon;
    findings found = {.highest_rising = -INFINITY, .lowest_falling = INFINITY};
    for (size_t i = 0; i < answer->count; i++) {
        double value = answer->coefficients[i], target = answer->targets[i];
        double upper = classify && target < 0 ? 0 : bound(parameters, 1);
        double lower = classify && target > 0 ? 0 : -bound(parameters, -1);
        double residual = target - answer->sums[i];
        if (value < upper)
            found.highest_rising =
                gb_worse_error(found.highest_rising, residual + (value < 0 ? epsilon : -epsilon));
        if (value > lower)
            found.lowest_falling = -gb_worse_error(-found.lowest_falling,
                                                   -residual + (value > 0 ? epsilon : -epsilon));
        found.beyond_bounds =
            gb_worse_error(found.beyond_bounds, gb_worse_error(value - upper, lower - value));
        found.total += value;
        found.absolute_total += fabs(value);
        found.objective += value * (answer->sums[i] / 2 - target) + epsilon * fabs(value);
    }
    return found;
}

static double relative(double difference, double size) {
    return difference == 0 ? 0 : fabs(difference) / size;
}

bool svm_check_answer(const svm_answer *answer, gb_outcome *outcome, double *gap,
                      double *objective) {
    findings found = examine(answer);
    double tolerance = answer->parameters->tolerance, offset = -answer->solution->rho;
    *gap = gb_worse_error(found.highest_rising - found.lowest_falling, 0);
    const struct {
        const char *what;
        double error, limit;
    } checks[] = {
        {"a multiplier's distance beyond its bounds", found.beyond_bounds, 0},
        {"the coefficients' relative sum", relative(found.total, found.absolute_total), 1e-9},
        {"the recomputed KKT gap", *gap, tolerance},
        {"the error of rho",
         gb_worse_error(found.highest_rising - offset, offset - found.lowest_falling), tolerance},
        /* A solver sums it from its own gradient, whose error may be a part of the tolerance. */
        {"the reported objective's relative error",
         relative(answer->solution->objective - found.objective, fabs(found.objective)),
         fmax(1e-5, tolerance / 10)},
    };
    *objective = found.objective;
    for (size_t i = 0; i < GB_COUNT_OF(checks); i++)
        if (!(checks[i].error <= checks[i].limit))
            return gb_check_within(outcome, checks[i].error, checks[i].limit, "%s", checks[i].what);
    return true;
}

/* One pair's coefficient for every vector of the model. */
static void pair_coefficients(const gb_svm_contents *model, size_t first, size_t second,
                              double *coefficients) {
    size_t count = model->vectors.rows;
    for (size_t i = 0, owner = 0, owner_start = 0; i < count; i++) {
        while (model->class_sizes && i >= owner_start + model->class_sizes[owner])
            owner_start += model->class_sizes[owner++];
        coefficients[i] = owner == first    ? model->coefficients[(second - 1) * count + i]
                          : owner == second ? model->coefficients[first * count + i]
                                            : 0;
    }
}

static gb_status decide_pairs(const gb_svm_contents *model, const gb_rows *rows, double *scratch,
                              svm_decisions *expected) {
    size_t pairs = svm_pair_count(model->class_count), pair = 0;
    double *sums = scratch, *magnitudes = sums + rows->rows;
    double *coefficients = magnitudes + rows->rows;
    for (size_t first = 0; first < model->class_count; first++)
        for (size_t second = first + 1; second < model->class_count; second++, pair++) {
            pair_coefficients(model, first, second, coefficients);
            GB_TRY(svm_expected_sums(&model->vectors, coefficients, model->kernel, rows, sums,
                                     magnitudes));
            for (size_t i = 0; i < rows->rows; i++) {
                expected->values[i * pairs + pair] = sums[i] - model->rho[pair];
                expected->magnitudes[i * pairs + pair] = magnitudes[i];
            }
        }
    return GB_OK;
}

gb_status svm_expected_decisions(const gb_svm_contents *model, const gb_rows *rows,
                                 svm_decisions *expected) {
    size_t count = gb_product(rows->rows, svm_pair_count(model->class_count));
    *expected = (svm_decisions){.count = count,
                                .values = gb_host_allocate(count, sizeof(double)),
                                .magnitudes = gb_host_allocate(count, sizeof(double)),
                                .precision = rows->precision};
    double *scratch = gb_host_allocate(2 * rows->rows + model->vectors.rows, sizeof *scratch);
    gb_status status = GB_NO_MEMORY;
    if (expected->values && expected->magnitudes && scratch)
        status = decide_pairs(model, rows, scratch, expected);
    free(scratch);
    return status;
}

void svm_decisions_free(svm_decisions *expected) {
    free(expected->values);
    free(expected->magnitudes);
    *expected = (svm_decisions){0};
}

/* Rounding grows with the terms, not with their sum. The 0.1 spares rows that are far from every
 * vector, whose terms all underflow. */
static double scale_of(const svm_decisions *expected, size_t index) {
    return expected->magnitudes[index] + 0.1;
}

static double relative_tolerance(const svm_decisions *expected) {
    return expected->precision == GB_F64 ? 1e-9 : 1e-5;
}

double svm_decision_tolerance(const svm_decisions *expected, size_t index) {
    return relative_tolerance(expected) * scale_of(expected, index);
}

bool svm_check_decisions(const svm_decisions *expected, const double *values, gb_outcome *outcome) {
    double error = 0;
    for (size_t i = 0; i < expected->count; i++)
        error =
            gb_worse_error(error, fabs(values[i] - expected->values[i]) / scale_of(expected, i));
    return gb_check_within(outcome, error, relative_tolerance(expected),
                           "a decision value's error relative to its terms");
}
