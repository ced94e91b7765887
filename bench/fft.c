/* One-dimensional complex transforms, out of place, checked against an extended-precision one. */
#include "base/capacity.h"
#include "base/host.h"
#include "base/status.h"
#include "bench/support/exact_fft.h"
#include "bench/support/operands.h"

#include <float.h>
#include <math.h>

enum { IN, OUT };

#define MOST_POINTS ((size_t)1 << 53)

typedef struct {
    uint64_t batch;
} fft_options;

static const option option_rows[] = {
    {.name = "batch",
     .type = OPTION_WHOLE,
     .offset = offsetof(fft_options, batch),
     .initial = "1",
     .min = 1,
     .max = 1e12,
     .in_id = true,
     .value_name = "N",
     .help = "transforms in each call; a file given as --input holds them one after another"},
    {0},
};

static size_t batch_of(const case_spec *spec) {
    return ((const fft_options *)spec->parameters)->batch;
}

static gb_status accept_size(case_size *size) {
    if (size->count == 3)
        return gb_fail(GB_INVALID, "an FFT's size is its points, as N or as a product AxB");
    size_t points = gb_product(size->dimensions[0], size->count == 2 ? size->dimensions[1] : 1);
    *size = (case_size){{points}, 1};
    return points <= MOST_POINTS ? GB_OK : gb_fail(GB_INVALID, "the product is too large");
}

static size_t recipes(const case_spec *spec, io_recipe files[MAX_CASE_FILES]) {
    size_t rows = gb_product(spec->size.dimensions[0], batch_of(spec));
    files[IN] = (io_recipe){IO_SIGNAL, "x", rows, 2, spec->seed};
    return 1;
}

/* The two arrays and the reference; then, at different times, the reference's working memory, or
 * the planner's two arrays and FFTW's tables. */
static double memory_for(size_t points, size_t batch, gb_precision precision) {
    double values = 2 * (double)points * (double)batch;
    double array = values * (double)gb_element_size(precision);
    return 2 * array + values * sizeof(double) + fmax(exact_fft_memory(points), 3 * array);
}

static double memory_needed(const case_spec *spec) {
    return memory_for(spec->size.dimensions[0], batch_of(spec), spec->precision);
}

static gb_status load(const case_spec *spec, const char *const *paths, size_t path_count,
                      gb_device *cpu, problem *loaded) {
    (void)path_count, (void)cpu;
    io_matrix signal;
    GB_TRY(io_read_signal(paths[0], NULL, spec->precision, &signal));
    GB_TRY(add_operand(loaded, &signal, spec->precision));
    size_t batch = batch_of(spec), points = signal.rows / batch;
    if (signal.rows % batch != 0)
        return gb_fail(GB_INVALID, "%s has %zu points, which --batch %zu does not divide", paths[0],
                       signal.rows, batch);
    GB_TRY(io_check_memory(paths[0], memory_for(points, batch, spec->precision) -
                                         (double)loaded->arrays[IN].bytes));
    gb_fft_shape *shape = (gb_fft_shape *)loaded->shape;
    *shape = (gb_fft_shape){points, batch, spec->precision, false};
    loaded->size = (case_size){{points}, 1};
    loaded->flops = 5 * (double)signal.rows * log2((double)points); /* the customary count */
    GB_TRY(problem_add_output(loaded, loaded->arrays[IN].bytes, false));
    loaded->reference = gb_host_allocate(2 * signal.rows, sizeof(double));
    return loaded->reference ? exact_fft(shape, signal.values, loaded->reference) : GB_NO_MEMORY;
}

static gb_status plan(gb_device *device, const void *shape, double seconds) {
    return gb_fft_plan(device, shape, seconds);
}

static gb_status run(gb_device *device, gb_location where, const void *shape, void *const *arrays) {
    return gb_fft(device, where, shape, arrays[IN], arrays[OUT]);
}

static double relative_error(const problem *loaded, size_t first, size_t count) {
    gb_precision precision = ((const gb_fft_shape *)loaded->shape)->precision;
    const double *expected = loaded->reference;
    /* Values too small for the precision are not errors. */
    long double smallest = (precision == GB_F64 ? DBL_MIN : FLT_MIN) / unit_roundoff(precision);
    long double errors = 0, squares = smallest * smallest * (long double)count;
    for (size_t i = first; i < first + count; i++) {
        long double error = gb_element(loaded->arrays[OUT].data, precision, i) - expected[i];
        errors += error * error;
        squares += (long double)expected[i] * expected[i];
    }
    return (double)sqrtl(errors / squares);
}

static gb_status check(problem *loaded, check_outcome *outcome) {
    const gb_fft_shape *shape = (const gb_fft_shape *)loaded->shape;
    double error = 0;
    for (size_t i = 0; i < shape->batch; i++)
        error =
            worse_error(error, relative_error(loaded, 2 * i * shape->points, 2 * shape->points));
    /* The usual bound for an FFT: a few roundings for each of its log2(n) stages. */
    check_within(outcome, "the worst transform's relative error", error,
                 8 * unit_roundoff(shape->precision) * (1 + log2((double)shape->points)));
    return GB_OK;
}

const workload fft_workload = {
    .name = "fft",
    .title = "FFT",
    .size_label = "points",
    .size_help = "the points of one transform, of any number; AxB is their product",
    .input_help = "a signal: one real column, two columns, or numbers like 1+2i",
    .example = "gpubench fft --sizes 1024x32,65537\ngpubench fft --sizes 4096 --batch 256",
    .default_sizes = "1024x8,1024x32,1024x128,1024x512,1024x1024",
    .search_range = "256:1048576",
    .doubling_cost = 2.5,
    .precisions = 1U << GB_F32 | 1U << GB_F64,
    .inputs_per_case = 1,
    .parameters = option_rows,
    .routines = "fft",
    .accept_size = accept_size,
    .recipes = recipes,
    .memory_needed = memory_needed,
    .load = load,
    .plan = plan,
    .run = run,
    .check = check,
};
