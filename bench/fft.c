/* Transforms of one to three dimensions, out of place, checked against an extended-precision one.
 */
#include "bench/support/exact_fft.h"
#include "bench/support/operands.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { IN, OUT };

#define MOST_POINTS ((size_t)1 << 53)

typedef struct {
    gb_fftn_shape shape;
    double *expected;
} transform;

static size_t points_in(const size_t *size, size_t dimensions) {
    size_t points = 1;
    for (size_t i = 0; i < dimensions; i++)
        points = gb_product(points, size[i]);
    return points;
}

static gb_status accept_shape(size_t *size, size_t *dimensions) {
    if (*dimensions > GB_FFT_MAX_RANK)
        return gb_fail(GB_INVALID, "a transform has at most %d dimensions", GB_FFT_MAX_RANK);
    return points_in(size, *dimensions) <= MOST_POINTS
               ? GB_OK
               : gb_fail(GB_INVALID, "the product is too large");
}

static gb_status accept_size(size_t *size, size_t *dimensions) {
    if (*dimensions > 2)
        return gb_fail(GB_INVALID, "an FFT's size is its points, as N or as a product AxB; --shape "
                                   "gives a transform of several dimensions");
    if (*dimensions == 2)
        gb_note("--sizes %zux%zu is one transform of %zu points; for two dimensions, give --shape",
                size[0], size[1], gb_product(size[0], size[1]));
    size[0] = points_in(size, *dimensions);
    *dimensions = 1;
    return accept_shape(size, dimensions);
}

static gb_fftn_shape shape_of(const gb_case *problem) {
    gb_fftn_shape shape = {.rank = gb_max(problem->dimensions, 1),
                           .batch = (size_t)gb_option_value(problem, "batch"),
                           .stride = 1,
                           .precision = problem->precision,
                           .real = gb_option_value(problem, "real") != 0};
    for (size_t i = 0; i < shape.rank; i++)
        shape.lengths[i] = problem->size[i];
    return shape;
}

/* The two arrays and the reference; then, at different times, the reference's working memory, or
 * the planner's two arrays and FFTW's tables. */
static double memory_for(const gb_fftn_shape *shape) {
    double values = 2 * (double)spectrum_bins(shape) * (double)shape->batch;
    double array = values * (double)gb_element_size(shape->precision);
    return 2 * array + values * sizeof(double) + fmax(exact_fft_memory(shape), 3 * array);
}

static gb_status declare(gb_case *problem) {
    gb_fftn_shape shape = shape_of(problem);
    size_t points = points_in(shape.lengths, shape.rank);
    gb_file *signal =
        gb_add_file(problem, "x", gb_product(points, shape.batch), shape.real ? 1 : 2);
    signal->kind = "signal";
    signal->stream = 1;
    problem->memory = memory_for(&shape);
    return GB_OK;
}

/* False if a point has an imaginary part. */
static bool keep_real_parts(gb_matrix *signal, gb_precision precision) {
    size_t size = gb_element_size(precision);
    char *values = signal->values;
    for (size_t i = 0; i < signal->rows; i++) {
        if (gb_element(values, precision, 2 * i + 1) != 0)
            return false;
        memmove(values + i * size, values + 2 * i * size, size);
    }
    signal->columns = 1;
    return true;
}

/* A real signal is one channel of a record, or a table whose rows run along the last dimension. */
static gb_status read_real_signal(gb_case *problem, gb_matrix *signal) {
    if (problem->dimensions == 0 && gb_read_signal(problem, 0, signal) == GB_OK &&
        keep_real_parts(signal, problem->precision))
        return GB_OK;
    GB_TRY(gb_read_matrix(problem, 0, signal));
    bool fits =
        problem->dimensions > 0 && signal->columns == problem->size[problem->dimensions - 1];
    if (signal->rows > 1 && signal->columns > 1 && !fits)
        return gb_fail(GB_INVALID,
                       "%s is a table of %zu x %zu. For a real signal choose a --column, or give a "
                       "--shape that ends in %zu",
                       problem->paths[0], signal->rows, signal->columns, signal->columns);
    *signal = (gb_matrix){signal->rows * signal->columns, 1, signal->values};
    return GB_OK;
}

static gb_status fit_to_file(gb_case *problem, size_t values, gb_fftn_shape *shape) {
    size_t wanted = gb_product(points_in(shape->lengths, shape->rank), shape->batch);
    if (problem->dimensions > 0)
        return values == wanted
                   ? GB_OK
                   : gb_fail(GB_INVALID, "%s has %zu points, and --shape and --batch call for %zu",
                             problem->paths[0], values, wanted);
    if (values % shape->batch != 0)
        return gb_fail(GB_INVALID, "%s has %zu points, which --batch %zu does not divide",
                       problem->paths[0], values, shape->batch);
    shape->lengths[0] = values / shape->batch;
    return gb_set_size(problem, shape->lengths, 1);
}

static gb_status load(gb_case *problem) {
    gb_fftn_shape shape = shape_of(problem);
    gb_matrix signal;
    GB_TRY(shape.real ? read_real_signal(problem, &signal) : gb_read_signal(problem, 0, &signal));
    add_operand(problem, "x", &signal);
    GB_TRY(fit_to_file(problem, signal.rows, &shape));
    double read = (double)(signal.rows * signal.columns * gb_element_size(problem->precision));
    GB_TRY(gb_check_memory(problem->paths[0], memory_for(&shape) - read));
    size_t bins = spectrum_bins(&shape);
    gb_add_array(problem, "y", GB_OUTPUT, GB_COMPLEX, shape.batch, bins);
    double points = (double)points_in(shape.lengths, shape.rank);
    problem->operations =
        (shape.real ? 2.5 : 5) * (double)signal.rows * log2(points); /* by custom */
    transform *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self ||
        !(self->expected = gb_case_allocate(problem, 2 * shape.batch * bins, sizeof(double))))
        return GB_NO_MEMORY;
    self->shape = shape;
    return exact_fft(&shape, signal.values, self->expected);
}

static gb_status plan(gb_call *call) {
    const transform *self = call->problem->state;
    return gb_fftn_plan(call->device, &self->shape, call->plan_seconds);
}

static gb_status run(const gb_call *call) {
    const transform *self = call->problem->state;
    return gb_fftn(call->device, call->where, &self->shape, call->arrays[IN], call->arrays[OUT]);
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
    const gb_fftn_shape *shape = &self->shape;
    size_t values = 2 * spectrum_bins(shape);
    double error = 0, points = (double)points_in(shape->lengths, shape->rank);
    for (size_t i = 0; i < shape->batch; i++)
        error = gb_worse_error(error, relative_error(self, call->arrays[OUT], i * values, values));
    /* The usual bound for an FFT: a few roundings for each of its log2(n) stages. */
    gb_check_within(outcome, error, 8 * gb_unit_roundoff(shape->precision) * (1 + log2(points)),
                    "the worst transform's relative error");
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "fft";
    workload->title = "FFT";
    workload->note = "The signal is complex unless it is marked as real.";
    workload->error_label = "the worst transform's relative error";
    workload->size_label = "points";
    workload->size_help = "the points of one transform, of any number; AxB is their product";
    workload->input_help = "a signal: one real column, two columns, or numbers like 1+2i";
    workload->example = "gpubench fft --sizes 32768,65537\ngpubench fft --sizes 4096 --batch 256\n"
                        "gpubench fft --shape 512x512,64x64x64 --real";
    workload->default_sizes = "8192,32768,131072,524288,1048576";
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
    gb_option *shape = gb_add_option(
        workload, "shape", GB_OPTION_TEXT, NULL,
        "instead of --sizes: transforms of two or three dimensions, such as 512x512,64x64x64");
    shape->accept_size = accept_shape;
    shape->value_name = "LIST";
    gb_add_option(workload, "real", GB_OPTION_FLAG, NULL,
                  "a real signal, and half of its spectrum");

    gb_implementation *cpu = gb_add_implementation(workload, "fftw", GB_ON_CPU, run);
    gb_implementation *gpu = gb_add_implementation(workload, "cufft", GB_ON_GPU, run);
    cpu->set_up = gpu->set_up = plan;
    cpu->routines = "fft";
    gpu->takes_host_arrays = true;
}
