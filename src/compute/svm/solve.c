/* One two-class or regression problem, handed to the device's solver. */
#include "base/host.h"
#include "base/status.h"
#include "compute/device/operation.h"
#include "compute/svm/arguments.h"
#include "compute/svm/training.h"

#include <math.h>

gb_svm_parameters gb_svm_defaults(size_t features) {
    return (gb_svm_parameters){
        .c = 1, .gamma = 1.0 / (double)gb_max(features, 1), .epsilon = 0.1, .tolerance = 0.001};
}

gb_svm_problem gb_svm_pose(const gb_svm_parameters *parameters, const gb_samples *samples,
                           double positive_label, double negative_label) {
    return (gb_svm_problem){
        .samples = *samples,
        .where = GB_HOST,
        .count = samples->rows,
        .task = parameters->task,
        .solver = parameters->solver,
        .c_positive = gb_svm_bound(parameters, positive_label),
        .c_negative = gb_svm_bound(parameters, negative_label),
        .gamma = parameters->gamma,
        .epsilon = parameters->task == GB_SVM_REGRESS ? parameters->epsilon : 0,
        .tolerance = parameters->tolerance,
        .memory_budget = parameters->memory_budget,
    };
}

static void count_vectors(const gb_svm_problem *problem, const double *coefficients,
                          gb_svm_report *report) {
    double total = 0;
    for (size_t i = 0; i < problem->count; i++) {
        double coefficient = coefficients[i];
        total += fabs(coefficient);
        report->support_vectors += coefficient != 0;
        report->bounded_vectors +=
            coefficient >= problem->c_positive || coefficient <= -problem->c_negative;
    }
    report->nu = problem->c_positive == problem->c_negative
                     ? total / (problem->c_positive * (double)problem->count)
                     : NAN;
}

gb_status gb_svm_run(gb_device *device, const gb_svm_parameters *parameters,
                     const gb_svm_problem *problem, double *coefficients,
                     gb_svm_solution *solution) {
    *solution = (gb_svm_solution){0};
    gb_status status =
        GB_RUN(device, gb_cpu_svm_solve, gb_cuda_svm_solve, problem, coefficients, solution);
    if (parameters->observer && (status == GB_OK || status == GB_NOT_CONVERGED)) {
        gb_svm_report report = {
            .solution = *solution, .converged = status == GB_OK, .rows = problem->count};
        count_vectors(problem, coefficients, &report);
        parameters->observer(parameters->observer_data, &report);
    }
    return status;
}

static gb_status check_signs(const double *targets, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fabs(targets[i]) != 1)
            return gb_fail(GB_INVALID, "the label of row %zu is %g; it must be +1 or -1", i + 1,
                           targets[i]);
    return gb_svm_require_two_classes(targets, count);
}

gb_status gb_svm_solve(gb_device *device, gb_location where, const gb_svm_parameters *parameters,
                       const gb_samples *samples, const double *targets, double *coefficients,
                       gb_svm_solution *solution) {
    if (!coefficients || !solution)
        return gb_fail(GB_INVALID, "the coefficients and the solution must not be NULL");
    GB_TRY(gb_svm_check_training(device, parameters, samples, targets));
    if (parameters->task == GB_SVM_CLASSIFY)
        GB_TRY(check_signs(targets, samples->rows));
    /* The solver reads every value anyway, so it is the one to look for NaN and infinity. */
    gb_svm_problem problem = gb_svm_pose(parameters, samples, 1, -1);
    problem.where = where;
    problem.targets = targets;
    return gb_svm_run(device, parameters, &problem, coefficients, solution);
}
