/* The element-wise sum C = A + B: one operation for three values moved, so transfers never pay. */
#include "base/host.h"
#include "base/status.h"
#include "bench/support/operands.h"

#include <float.h>
#include <math.h>

enum { A, B, C };

typedef struct {
    size_t count;
    gb_precision precision;
} sum_shape;

static gb_status accept_size(case_size *size) {
    if (size->count == 3)
        return gb_fail(GB_INVALID, "a sum is N for square matrices, or MxN");
    if (size->count == 2 && size->dimensions[0] == size->dimensions[1])
        size->count = 1;
    return GB_OK;
}

static size_t recipes(const case_spec *spec, io_recipe files[MAX_CASE_FILES]) {
    size_t rows = spec->size.dimensions[0], columns = spec->size.dimensions[spec->size.count - 1];
    files[A] = (io_recipe){IO_MATRIX, "a", rows, columns, spec->seed};
    files[B] = (io_recipe){IO_MATRIX, "b", rows, columns, spec->seed};
    return 2;
}

static double memory_needed(const case_spec *spec) {
    return 3 * (double)spec->size.dimensions[0] *
           (double)spec->size.dimensions[spec->size.count - 1] *
           (double)gb_element_size(spec->precision);
}

static gb_status load(const case_spec *spec, const char *const *paths, size_t path_count,
                      gb_device *cpu, problem *loaded) {
    (void)cpu;
    io_matrix a, b;
    GB_TRY(read_operands(spec, paths, path_count, loaded, &a, &b));
    if (a.rows != b.rows || a.columns != b.columns)
        return gb_fail(GB_INVALID, "%s is %zu x %zu and %s is %zu x %zu: a sum needs equal shapes",
                       paths[0], a.rows, a.columns, paths[path_count - 1], b.rows, b.columns);
    *(sum_shape *)loaded->shape = (sum_shape){a.rows * a.columns, spec->precision};
    loaded->size = (case_size){{a.rows, a.columns}, 2};
    GB_TRY(accept_size(&loaded->size));
    loaded->bytes = 3 * (double)loaded->arrays[A].bytes;
    return problem_add_output(loaded, loaded->arrays[A].bytes, false);
}

static gb_status run(gb_device *device, gb_location where, const void *shape, void *const *arrays) {
    const sum_shape *sum = shape;
    return gb_add(device, where, sum->precision, sum->count, arrays[A], arrays[B], arrays[C]);
}

static gb_status check(problem *loaded, check_outcome *outcome) {
    const sum_shape *sum = (const sum_shape *)loaded->shape;
    double error = 0;
#pragma omp parallel for num_threads(gb_usable_cores()) reduction(worst : error)
    for (size_t i = 0; i < sum->count; i++) {
        double expected = gb_element(loaded->arrays[A].data, sum->precision, i) +
                          gb_element(loaded->arrays[B].data, sum->precision, i);
        double found = gb_element(loaded->arrays[C].data, sum->precision, i);
        error = worse_error(error, fabs(found - expected) / (fabs(expected) + DBL_MIN));
    }
    check_within(outcome, "the worst element's relative error", error,
                 unit_roundoff(sum->precision));
    return GB_OK;
}

const workload add_workload = {
    .name = "add",
    .title = "Matrix addition",
    .size_label = "size",
    .size_help = "N for two N x N matrices, or MxN",
    .input_help = "the files of A and B, or one file for A plus A",
    .example = "gpubench add --sizes 256:4096:x4",
    .default_sizes = "500,800,1000,3000,5000",
    .search_range = "16:4096",
    .doubling_cost = 4,
    .precisions = 1U << GB_F32 | 1U << GB_F64,
    .inputs_per_case = 2,
    .accept_size = accept_size,
    .recipes = recipes,
    .memory_needed = memory_needed,
    .load = load,
    .run = run,
    .check = check,
};
