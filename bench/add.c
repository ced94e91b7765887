/* The element-wise sum C = A + B: one operation for three values moved, so transfers never pay. */
#include "bench/support/operands.h"

#include <float.h>
#include <math.h>

enum { A, B, C };

static gb_status accept_size(size_t *size, size_t *dimensions) {
    if (*dimensions > 2)
        return gb_fail(GB_INVALID, "a sum is N for square matrices, or MxN");
    if (*dimensions == 2 && size[0] == size[1])
        *dimensions = 1;
    return GB_OK;
}

static gb_status declare(gb_case *problem) {
    size_t rows = problem->size[0], columns = problem->size[1];
    gb_add_file(problem, "a", rows, columns);
    gb_add_file(problem, "b", rows, columns);
    problem->memory =
        3 * (double)rows * (double)columns * (double)gb_element_size(problem->precision);
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    gb_matrix a, b;
    GB_TRY(read_operands(problem, &a, &b));
    if (a.rows != b.rows || a.columns != b.columns)
        return gb_fail(GB_INVALID, "%s is %zu x %zu and %s is %zu x %zu: a sum needs equal shapes",
                       problem->paths[0], a.rows, a.columns,
                       problem->paths[problem->path_count - 1], b.rows, b.columns);
    gb_add_array(problem, "c", GB_OUTPUT, GB_REAL, a.rows, a.columns);
    problem->bytes = 3 * (double)(a.rows * a.columns * gb_element_size(problem->precision));
    return gb_set_size(problem, (size_t[]){a.rows, a.columns}, 2);
}

static gb_status run(const gb_call *call) {
    return gb_add(call->device, call->where, call->problem->precision,
                  call->size[0] * call->size[1], call->arrays[A], call->arrays[B], call->arrays[C]);
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    gb_precision precision = call->problem->precision;
    double error = 0;
#pragma omp parallel for num_threads(gb_team(gb_usable_cores())) reduction(worst : error)
    for (size_t i = 0; i < call->size[0] * call->size[1]; i++) {
        double expected =
            gb_element(call->arrays[A], precision, i) + gb_element(call->arrays[B], precision, i);
        double found = gb_element(call->arrays[C], precision, i);
        error = gb_worse_error(error, fabs(found - expected) / (fabs(expected) + DBL_MIN));
    }
    gb_check_within(outcome, error, gb_unit_roundoff(precision),
                    "the worst element's relative error");
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "add";
    workload->title = "Matrix addition";
    workload->error_label = "the worst element's relative error";
    workload->size_label = "size";
    workload->size_help = "N for two N x N matrices, or MxN";
    workload->input_help = "the files of A and B, or one file for A plus A";
    workload->example = "gpubench add --sizes 256:4096:x4";
    workload->default_sizes = "500,800,1000,3000,5000";
    workload->search_range = "16:4096";
    workload->doubling_cost = 4;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->files_per_case = 2;
    workload->accept_size = accept_size;
    workload->time_limit = 0;
    workload->declare = declare;
    workload->load = load;
    workload->check = check;
    workload->dimensions = 2;
    gb_add_implementation(workload, "gpubench", GB_ON_CPU, run);
    gb_add_implementation(workload, "gpubench", GB_ON_GPU, run)->takes_host_arrays = true;
}
