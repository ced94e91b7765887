/* One-dimensional complex transforms, out of place, checked against an extended-precision one. */
#include "bench/support/exact_fft.h"
#include "bench/support/operands.h"

#include <float.h>
#include <math.h>

enum { IN, OUT };

#define MOST_POINTS ((size_t)1 << 53)

typedef struct {
    gb_fft_shape shape;
    double *expected;
} transform;

static size_t batch_of(const gb_case *problem) {
    return (size_t)gb_option_value(problem, "batch");
}

static gb_status accept_size(size_t *size, size_t *dimensions) {
    if (*dimensions > 2)
        return gb_fail(GB_INVALID, "an FFT's size is its points, as N or as a product AxB");
    size[0] = gb_product(size[0], *dimensions == 2 ? size[1] : 1);
    *dimensions = 1;
    return size[0] <= MOST_POINTS ? GB_OK : gb_fail(GB_INVALID, "the product is too large");
}

/* The two arrays and the reference; then, at different times, the reference's working memory, or
 * the planner's two arrays and FFTW's tables. */
static double memory_for(size_t points, size_t batch, gb_precision precision) {
    double values = 2 * (double)points * (double)batch;
    double array = values * (double)gb_element_size(precision);
    return 2 * array + values * sizeof(double) + fmax(exact_fft_memory(points), 3 * array);
}

static gb_status declare(gb_case *problem) {
    gb_file *signal = gb_add_file(problem, "x", gb_product(problem->size[0], batch_of(problem)), 2);
    signal->kind = "signal";
    signal->stream = 1;
    problem->memory = memory_for(problem->size[0], batch_of(problem), problem->precision);
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    gb_matrix signal;
    GB_TRY(gb_read_signal(problem, 0, &signal));
    add_operand(problem, "x", &signal);
    size_t batch = batch_of(problem), points = signal.rows / batch;
    if (signal.rows % batch != 0)
        return gb_fail(GB_INVALID, "%s has %zu points, which --batch %zu does not divide",
                       problem->paths[0], signal.rows, batch);
    double read = 2 * (double)signal.rows * (double)gb_element_size(problem->precision);
    GB_TRY(
        gb_check_memory(problem->paths[0], memory_for(points, batch, problem->precision) - read));
    GB_TRY(gb_set_size(problem, &points, 1));
    gb_add_array(problem, "y", GB_OUTPUT, GB_COMPLEX, batch, points);
    problem->operations = 5 * (double)signal.rows * log2((double)points); /* the customary count */
    transform *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self || !(self->expected = gb_case_allocate(problem, 2 * signal.rows, sizeof(double))))
        return GB_NO_MEMORY;
    self->shape = (gb_fft_shape){points, batch, problem->precision, false};
    return exact_fft(&self->shape, signal.values, self->expected);
}

static gb_status plan(gb_call *call) {
    const transform *self = call->problem->state;
    return gb_fft_plan(call->device, &self->shape, call->plan_seconds);
}

static gb_status run(const gb_call *call) {
    const transform *self = call->problem->state;
    return gb_fft(call->device, call->where, &self->shape, call->arrays[IN], call->arrays[OUT]);
}

static double relative_error(const transform *self, const void *found, size_t first, size_t count) {
    gb_precision precision = self->shape.precision;
    const double *expected = self->expected;
    /* Values too small for the precision are not errors. */
    long double smallest = (precision == GB_F64 ? DBL_MIN : FLT_MIN) / gb_unit_roundoff(precision);
    long double errors = 0, squares = smallest * smallest * (long double)count;
    for (size_t i = first; i < first + count; i++) {
        long double error = gb_element(found, precision, i) - expected[i];
        errors += error * error;
        squares += (long double)expected[i] * expected[i];
    }
    return (double)sqrtl(errors / squares);
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const transform *self = call->problem->state;
    const gb_fft_shape *shape = &self->shape;
    double error = 0;
    for (size_t i = 0; i < shape->batch; i++)
        error = gb_worse_error(error, relative_error(self, call->arrays[OUT], 2 * i * shape->points,
                                                     2 * shape->points));
    /* The usual bound for an FFT: a few roundings for each of its log2(n) stages. */
    gb_check_within(outcome, error,
                    8 * gb_unit_roundoff(shape->precision) * (1 + log2((double)shape->points)),
                    "the worst transform's relative error");
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "fft";
    workload->title = "FFT";
    workload->size_label = "points";
    workload->size_help = "the points of one transform, of any number; AxB is their product";
    workload->input_help = "a signal: one real column, two columns, or numbers like 1+2i";
    workload->example = "gpubench fft --sizes 1024x32,65537\ngpubench fft --sizes 4096 --batch 256";
    workload->default_sizes = "1024x8,1024x32,1024x128,1024x512,1024x1024";
    workload->search_range = "256:1048576";
    workload->doubling_cost = 2.5;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->files_per_case = 1;
    workload->accept_size = accept_size;
    workload->time_limit = 0;
    workload->declare = declare;
    workload->load = load;
    workload->check = check;

    gb_option *batch = gb_add_option(
        workload, "batch", GB_OPTION_WHOLE, "1",
        "transforms in each call; a file given as --input holds them one after another");
    batch->min = 1;
    batch->max = 1e12;
    batch->value_name = "N";

    gb_implementation *cpu = gb_add_implementation(workload, "fftw", GB_ON_CPU, run);
    gb_implementation *gpu = gb_add_implementation(workload, "cufft", GB_ON_GPU, run);
    cpu->set_up = gpu->set_up = plan;
    cpu->routines = "fft";
    gpu->takes_host_arrays = true;
}
