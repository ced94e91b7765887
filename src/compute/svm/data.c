/* A data set on a device, and the batches of problems that are solved on it. */
#include "compute/device/operation.h"
#include "compute/svm/arguments.h"
#include "compute/svm/training.h"

#include <math.h>
#include <stdlib.h>

gb_svm_parameters gb_svm_defaults(size_t features) {
    return (gb_svm_parameters){
        .c = 1, .gamma = 1.0 / (double)gb_max(features, 1), .epsilon = 0.1, .tolerance = 0.001};
}

static gb_status open_stored(gb_svm_data *data, bool sparse) {
    const gb_rows *rows = &data->given;
    gb_rows_free(&data->copy);
    if (sparse != (rows->starts != NULL)) {
        gb_rows_choice all = {.count = rows->rows, .precision = rows->precision, .sparse = sparse};
        GB_TRY(gb_rows_copy(rows, all, data->device->threads, &data->copy));
        rows = &data->copy;
    }
    return GB_RUN(data->device, gb_cpu_svm_open_data, gb_cuda_svm_open_data, data->where, rows,
                  &data->handle);
}

static gb_status open_data(gb_svm_data *data) {
    if (data->where == GB_DEVICE)
        return open_stored(data, data->given.starts != NULL);
    bool sparse = gb_rows_suit_sparse(&data->given);
    gb_status status = open_stored(data, sparse);
    return sparse && status == GB_UNSUPPORTED ? open_stored(data, false) : status;
}

gb_status gb_svm_data_open(gb_device *device, gb_location where, const gb_rows *rows,
                           gb_svm_data **data) {
    GB_REQUIRE(device && rows && data);
    *data = NULL;
    where = gb_is_gpu(device) ? where : GB_HOST;
    GB_TRY(gb_svm_check_samples(rows, where));
    gb_svm_data *opened = gb_host_allocate(1, sizeof *opened);
    if (!opened)
        return GB_NO_MEMORY;
    *opened = (gb_svm_data){.device = device, .where = where, .given = *rows};
    gb_status status = gb_svm_name_non_finite(open_data(opened), where, rows, "samples");
    if (status == GB_OK) {
        *data = opened;
        return GB_OK;
    }
    gb_rows_free(&opened->copy);
    free(opened);
    return status;
}

void gb_svm_data_close(gb_svm_data *data) {
    if (!data)
        return;
    (void)GB_RUN(data->device, gb_cpu_svm_close_data, gb_cuda_svm_close_data, data->handle);
    gb_rows_free(&data->copy);
    free(data);
}

gb_status gb_svm_data_use_kernel(gb_svm_data *data, gb_svm_kernel_type type, unsigned degree,
                                 double coef0) {
    GB_REQUIRE(data);
    gb_svm_kernel kernel = {.type = type, .degree = degree, .coef0 = coef0};
    GB_TRY(gb_svm_check_kernel(kernel));
    data->kernel = kernel;
    return GB_OK;
}

static gb_status download(gb_device *device, const void *from, size_t bytes, const void **to) {
    void *copy = gb_host_allocate(bytes, 1);
    *to = copy;
    return copy ? gb_download(device, copy, from, bytes) : GB_NO_MEMORY;
}

static gb_status download_rows(gb_device *device, const gb_rows *rows, gb_rows *copy) {
    size_t size = gb_rows_size(rows);
    *copy = (gb_rows){.rows = rows->rows, .features = rows->features, .precision = rows->precision};
    GB_TRY(download(device, rows->values, size * gb_element_size(rows->precision), &copy->values));
    if (!rows->starts)
        return GB_OK;
    size_t *starts = gb_host_allocate(rows->rows + 1, sizeof *starts);
    copy->starts = starts;
    if (!starts)
        return GB_NO_MEMORY;
    for (size_t i = 0; i <= rows->rows; i++)
        starts[i] = rows->starts[i];
    const void *columns = NULL;
    gb_status status = download(device, rows->columns, size * sizeof(uint32_t), &columns);
    copy->columns = columns;
    return status;
}

gb_status gb_svm_host_rows(gb_svm_data *data, const gb_rows **rows) {
    gb_status status = GB_OK;
    if (data->where == GB_DEVICE && !data->copy.values)
        status = download_rows(data->device, &data->given, &data->copy);
    if (status != GB_OK)
        gb_rows_free(&data->copy);
    *rows = data->copy.values ? &data->copy : &data->given;
    return status;
}

gb_svm_problem gb_svm_pose(const gb_svm_data *data, const gb_svm_parameters *parameters,
                           double positive_label, double negative_label) {
    return (gb_svm_problem){
        .task = parameters->task,
        .kernel = {data->kernel.type, data->kernel.degree, parameters->gamma, data->kernel.coef0},
        .c_positive = gb_svm_bound(parameters, positive_label),
        .c_negative = gb_svm_bound(parameters, negative_label),
        .epsilon = parameters->task == GB_SVM_REGRESS ? parameters->epsilon : 0,
        .tolerance = parameters->tolerance,
    };
}

static void count_vectors(const gb_svm_problem *problem, gb_svm_report *report) {
    double total = 0;
    size_t vectors = 0, bounded = 0;
    for (size_t i = 0; i < problem->count; i++) {
        double coefficient = problem->coefficients[i];
        total += fabs(coefficient);
        vectors += coefficient != 0;
        bounded += (coefficient >= problem->c_positive) | (coefficient <= -problem->c_negative);
    }
    report->rows = problem->count;
    report->support_vectors = vectors;
    report->bounded_vectors = bounded;
    report->nu = problem->c_positive == problem->c_negative
                     ? total / (problem->c_positive * (double)problem->count)
                     : NAN;
}

gb_status gb_svm_run(gb_svm_data *data, const gb_svm_batch *batch, gb_svm_report *reports,
                     gb_svm_shortfall *shortfall) {
    for (size_t i = 0; i < batch->count; i++)
        reports[i] = (gb_svm_report){0};
    GB_TRY(gb_svm_name_non_finite(
        GB_RUN(data->device, gb_cpu_svm_solve, gb_cuda_svm_solve, data->handle, batch, reports),
        data->where, &data->given, "samples"));
    shortfall->problems += batch->count;
    for (size_t i = 0; i < batch->count; i++) {
        count_vectors(&batch->problems[i], &reports[i]);
        shortfall->stopped_short += !reports[i].converged;
        if (!reports[i].converged && !(reports[i].solution.kkt_gap <= shortfall->largest_gap)) {
            shortfall->largest_gap = reports[i].solution.kkt_gap;
            shortfall->tolerance = batch->problems[i].tolerance;
        }
    }
    return GB_OK;
}

gb_status gb_svm_shortfall_status(const gb_svm_shortfall *shortfall) {
    if (shortfall->stopped_short == 0)
        return GB_OK;
    gb_set_error("the solver stopped short: its KKT gap is %g and the tolerance is %g",
                 shortfall->largest_gap, shortfall->tolerance);
    if (shortfall->problems > 1)
        gb_set_error("%s (the worst case; %zu of %zu problems stopped short)", gb_last_error(),
                     shortfall->stopped_short, shortfall->problems);
    return gb_fail(GB_NOT_CONVERGED, "%s; scale the features, lower C or raise the tolerance",
                   gb_last_error());
}

gb_status gb_svm_solve_batch(gb_svm_data *data, const gb_svm_batch *batch, gb_svm_report *reports) {
    GB_REQUIRE(data && batch && (batch->count == 0 || (batch->problems && reports)));
    GB_TRY(gb_svm_check_solver(data->device, batch->solver));
    for (size_t i = 0; i < batch->count; i++) {
        gb_status status = gb_svm_check_problem(&batch->problems[i], data->given.rows);
        if (status == GB_OK)
            status = gb_svm_check_kernel(batch->problems[i].kernel);
        if (status != GB_OK)
            return batch->count == 1 ? status
                                     : gb_fail(status, "problem %zu: %s", i + 1, gb_last_error());
    }
    gb_svm_shortfall shortfall = {0};
    if (batch->count > 0)
        GB_TRY(gb_svm_run(data, batch, reports, &shortfall));
    return gb_svm_shortfall_status(&shortfall);
}

gb_status gb_svm_solve(gb_device *device, gb_location where, const gb_svm_parameters *parameters,
                       const gb_samples *samples, const double *targets, double *coefficients,
                       gb_svm_solution *solution) {
    if (!coefficients || !solution)
        return gb_fail(GB_INVALID, "the coefficients and the solution must not be NULL");
    gb_svm_data *data;
    GB_TRY(gb_svm_open_samples(device, where, parameters, samples, targets, &data));
    gb_svm_problem problem = gb_svm_pose(data, parameters, 1, -1);
    problem.count = samples->rows;
    problem.targets = targets;
    problem.coefficients = coefficients;
    gb_svm_batch batch = {&problem, 1, parameters->solver, parameters->memory_budget};
    gb_svm_report report = {0};
    gb_status status = gb_svm_solve_batch(data, &batch, &report);
    gb_svm_data_close(data);
    *solution = report.solution;
    if (parameters->observer && (status == GB_OK || status == GB_NOT_CONVERGED))
        parameters->observer(parameters->observer_data, &report);
    return status;
}

gb_status gb_svm_open_samples(gb_device *device, gb_location where,
                              const gb_svm_parameters *parameters, const gb_samples *samples,
                              const double *labels, gb_svm_data **data) {
    if (!device || !parameters || !samples || !labels)
        return gb_fail(GB_INVALID, "the device, parameters, samples and labels must not be NULL");
    GB_TRY(gb_svm_check_parameters(parameters));
    gb_rows rows = gb_rows_of(samples);
    return gb_svm_data_open(device, where, &rows, data);
}
