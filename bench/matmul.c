/* The matrix product C = A B.
 *
 * Its check costs O(n^2): for a random vector t, C t must equal A (B t), which is worked out in
 * extended precision when the case is loaded. A wrong element shows in its row of C t. */
#include "base/checksum.h"
#include "base/host.h"
#include "base/status.h"
#include "bench/support/operands.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { A, B, C };

/* Of a row of B or of C. */
typedef struct {
    long double projection; /* its product with t */
    long double sum, squares, length;
} row_summary;

/* Of a row of C, from A and B alone. */
typedef struct {
    long double projection;
    long double typical; /* its length if the terms' signs are random */
    long double longest; /* the length that it cannot exceed */
    long double passing; /* roughly the length of its partial sums, which may cancel later */
} row_forecast;

typedef struct {
    double *probe; /* t; it follows the rows in memory */
    row_forecast rows[];
} product_reference;

static gb_matmul_shape shape_of(const case_spec *spec) {
    const size_t *sides = spec->size.dimensions;
    return spec->size.count == 1 ? (gb_matmul_shape){sides[0], sides[0], sides[0], spec->precision}
                                 : (gb_matmul_shape){sides[0], sides[1], sides[2], spec->precision};
}

static gb_status accept_size(case_size *size) {
    const size_t *sides = size->dimensions;
    if (size->count == 2)
        return gb_fail(GB_INVALID, "a product is N for square matrices, or MxKxN");
    if (size->count == 3 && sides[0] == sides[1] && sides[1] == sides[2])
        size->count = 1;
    return GB_OK;
}

static size_t recipes(const case_spec *spec, io_recipe files[MAX_CASE_FILES]) {
    gb_matmul_shape shape = shape_of(spec);
    files[A] = (io_recipe){IO_MATRIX, "a", shape.m, shape.k, spec->seed};
    files[B] = (io_recipe){IO_MATRIX, "b", shape.k, shape.n, spec->seed};
    return 2;
}

static double memory_needed(const case_spec *spec) {
    gb_matmul_shape shape = shape_of(spec);
    double m = (double)shape.m, k = (double)shape.k, n = (double)shape.n;
    return (m * k + k * n + m * n) * (double)gb_element_size(shape.precision) +
           m * sizeof(row_forecast) + k * sizeof(row_summary) + n * sizeof(double);
}

static row_summary summarise_row(const void *matrix, gb_precision precision, size_t row,
                                 size_t columns, const double *probe) {
    long double projection = 0, sum = 0, squares = 0;
    for (size_t j = 0; j < columns; j++) {
        long double value = gb_element(matrix, precision, row * columns + j);
        projection += value * probe[j];
        sum += value;
        squares += value * value;
    }
    return (row_summary){projection, sum, squares, sqrtl(squares)};
}

static row_forecast forecast_row(const void *a, const gb_matmul_shape *shape, size_t row,
                                 const row_summary *of_b) {
    long double projection = 0, sum = 0, squares = 0, longest = 0, passing = 0;
    double per_column = 1 / (double)shape->n;
    for (size_t j = 0; j < shape->k; j++) {
        long double value = gb_element(a, shape->precision, row * shape->k + j);
        projection += value * of_b[j].projection;
        sum += value * of_b[j].sum;
        squares += value * value * of_b[j].squares;
        longest += fabsl(value) * of_b[j].length;
        passing += projection * projection + sum * sum * per_column;
    }
    return (row_forecast){projection, sqrtl(squares), longest, sqrtl(passing / (2 * shape->k))};
}

static gb_status make_reference(problem *loaded, const gb_matmul_shape *shape) {
    product_reference *reference = loaded->reference = gb_host_allocate(
        sizeof *reference + shape->m * sizeof(row_forecast) + shape->n * sizeof(double), 1);
    row_summary *of_b = reference ? gb_host_allocate(shape->k, sizeof *of_b) : NULL;
    if (!of_b)
        return GB_NO_MEMORY;
    reference->probe = (double *)(reference->rows + shape->m);
    for (size_t j = 0; j < shape->n; j++) { /* far from 0, so that no column is overlooked */
        uint64_t bits = io_checksum(loaded->checksum, &j, sizeof j);
        reference->probe[j] = (bits & 1 ? 1 : -1) * (0.75 + ldexp((double)(bits >> 11), -54));
    }
#pragma omp parallel num_threads(gb_usable_cores())
    {
#pragma omp for
        for (size_t i = 0; i < shape->k; i++)
            of_b[i] = summarise_row(loaded->arrays[B].data, shape->precision, i, shape->n,
                                    reference->probe);
#pragma omp for
        for (size_t i = 0; i < shape->m; i++)
            reference->rows[i] = forecast_row(loaded->arrays[A].data, shape, i, of_b);
    }
    free(of_b);
    return GB_OK;
}

static gb_status load(const case_spec *spec, const char *const *paths, size_t path_count,
                      gb_device *cpu, problem *loaded) {
    (void)cpu;
    io_matrix a, b;
    GB_TRY(read_operands(spec, paths, path_count, loaded, &a, &b));
    if (a.columns != b.rows)
        return gb_fail(GB_INVALID,
                       "%s is %zu x %zu and %s is %zu x %zu: a product needs as many columns in "
                       "the first as rows in the second",
                       paths[0], a.rows, a.columns, paths[path_count - 1], b.rows, b.columns);
    gb_matmul_shape *shape = (gb_matmul_shape *)loaded->shape;
    *shape = (gb_matmul_shape){a.rows, a.columns, b.columns, spec->precision};
    loaded->size = (case_size){{shape->m, shape->k, shape->n}, 3};
    GB_TRY(accept_size(&loaded->size));
    loaded->flops = 2 * (double)shape->m * (double)shape->k * (double)shape->n;
    loaded->near_peak = gb_min(shape->m, gb_min(shape->k, shape->n)) >= 1000;
    GB_TRY(problem_add_output(
        loaded, gb_product(gb_product(shape->m, shape->n), gb_element_size(shape->precision)),
        false));
    return make_reference(loaded, shape);
}

static gb_status run(gb_device *device, gb_location where, const void *shape, void *const *arrays) {
    return gb_matmul(device, where, shape, arrays[A], arrays[B], arrays[C]);
}

/* What a row's error is relative to. For terms of random sign that is the row's length. Terms of
 * one sign make a longer row, and their roundings can add up rather than cancel, which the last
 * case allows for. Results too small for the precision are not errors. */
static long double error_scale(const gb_matmul_shape *shape, row_forecast expected,
                               long double length) {
    long double smallest = (shape->precision == GB_F64 ? DBL_MIN : FLT_MIN) /
                           (long double)unit_roundoff(shape->precision);
    long double typical = expected.typical + smallest * sqrtl((long double)(shape->k * shape->n));
    long double coherence = fmaxl(fminl(length, expected.longest), expected.passing) / typical;
    return typical *
           fmaxl(1, fmaxl(coherence, shape->precision == GB_TF32 ? 0 : coherence * coherence / 8));
}

/* Rounding errors grow like a random walk over the k terms; this is some 25 standard deviations of
 * it, yet a tenth of what TF32 does to the factors, so f32 cannot pass with TF32's arithmetic. */
static double tolerance(const gb_matmul_shape *shape) {
    double summing = 8 * unit_roundoff(shape->precision) * (1 + sqrt((double)shape->k));
    return shape->precision == GB_TF32 ? summing + 0x1p-8 : summing;
}

static gb_status check(problem *loaded, check_outcome *outcome) {
    const gb_matmul_shape *shape = (const gb_matmul_shape *)loaded->shape;
    const product_reference *reference = loaded->reference;
    double error = 0;
#pragma omp parallel for num_threads(gb_usable_cores()) reduction(worst : error)
    for (size_t i = 0; i < shape->m; i++) {
        row_summary found =
            summarise_row(loaded->arrays[C].data, shape->precision, i, shape->n, reference->probe);
        long double difference = fabsl(found.projection - reference->rows[i].projection);
        error = worse_error(
            error, (double)(difference / error_scale(shape, reference->rows[i], found.length)));
    }
    check_within(outcome, "the worst row's relative error", error, tolerance(shape));
    return GB_OK;
}

const workload matmul_workload = {
    .name = "matmul",
    .title = "Matrix product",
    .size_label = "size",
    .size_help = "N for two N x N matrices, or MxKxN for an M x K times a K x N",
    .input_help = "the files of A and B, or one file for A times A",
    .example = "gpubench matmul --sizes 500,5000\ngpubench matmul --input a.csv --input b.csv "
               "--precision f32,f64",
    .default_sizes = "500,800,1000,3000,5000",
    .search_range = "16:4096",
    .doubling_cost = 8,
    .precisions = 1U << GB_F32 | 1U << GB_F64 | 1U << GB_TF32,
    .inputs_per_case = 2,
    .routines = "blas",
    .accept_size = accept_size,
    .recipes = recipes,
    .memory_needed = memory_needed,
    .load = load,
    .run = run,
    .check = check,
};
