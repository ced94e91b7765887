/* The matrix product C = A B.
 *
 * Its check costs O(n^2): for a random vector t, C t must equal A (B t), which is worked out in
 * extended precision when the case is loaded. A wrong element shows in its row of C t. */
#include "bench/support/operands.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { A, B, C };
enum { NEAR_PEAK_FROM = 1000 };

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

static gb_matmul_shape shape_of(const gb_case *problem) {
    return (gb_matmul_shape){problem->size[0], problem->size[1], problem->size[2],
                             problem->precision};
}

static gb_status accept_size(size_t *size, size_t *dimensions) {
    if (*dimensions != 1 && *dimensions != 3)
        return gb_fail(GB_INVALID, "a product is N for square matrices, or MxKxN");
    if (*dimensions == 3 && size[0] == size[1] && size[1] == size[2])
        *dimensions = 1;
    return GB_OK;
}

static gb_status declare(gb_case *problem) {
    gb_matmul_shape shape = shape_of(problem);
    gb_add_file(problem, "a", shape.m, shape.k);
    gb_add_file(problem, "b", shape.k, shape.n);
    double m = (double)shape.m, k = (double)shape.k, n = (double)shape.n;
    problem->memory = (m * k + k * n + m * n) * (double)gb_element_size(shape.precision) +
                      m * sizeof(row_forecast) + k * sizeof(row_summary) + n * sizeof(double);
    return GB_OK;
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

static gb_status make_reference(gb_case *problem, const gb_matmul_shape *shape) {
    product_reference *reference = problem->state = gb_case_allocate(
        problem, sizeof *reference + shape->m * sizeof(row_forecast) + shape->n * sizeof(double),
        1);
    row_summary *of_b = reference ? gb_host_allocate(shape->k, sizeof *of_b) : NULL;
    if (!of_b)
        return GB_NO_MEMORY;
    reference->probe = (double *)(reference->rows + shape->m);
    for (size_t j = 0; j < shape->n; j++) { /* far from 0, so that no column is overlooked */
        uint64_t bits = gb_random_bits(problem->seed, j);
        reference->probe[j] = (bits & 1 ? 1 : -1) * (0.75 + ldexp((double)(bits >> 11), -54));
    }
#pragma omp parallel num_threads(gb_team(gb_usable_cores()))
    {
#pragma omp for
        for (size_t i = 0; i < shape->k; i++)
            of_b[i] = summarise_row(problem->arrays[B]->data, shape->precision, i, shape->n,
                                    reference->probe);
#pragma omp for
        for (size_t i = 0; i < shape->m; i++)
            reference->rows[i] = forecast_row(problem->arrays[A]->data, shape, i, of_b);
    }
    free(of_b);
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    gb_matrix a, b;
    GB_TRY(read_operands(problem, &a, &b));
    if (a.columns != b.rows)
        return gb_fail(GB_INVALID,
                       "%s is %zu x %zu and %s is %zu x %zu: a product needs as many columns in "
                       "the first as rows in the second",
                       problem->paths[0], a.rows, a.columns,
                       problem->paths[problem->path_count - 1], b.rows, b.columns);
    GB_TRY(gb_set_size(problem, (size_t[]){a.rows, a.columns, b.columns}, 3));
    gb_matmul_shape shape = shape_of(problem);
    gb_add_array(problem, "c", GB_OUTPUT, GB_REAL, shape.m, shape.n);
    problem->operations = 2 * (double)shape.m * (double)shape.k * (double)shape.n;
    problem->near_peak = gb_min(shape.m, gb_min(shape.k, shape.n)) >= NEAR_PEAK_FROM;
    return make_reference(problem, &shape);
}

static gb_status run(const gb_call *call) {
    gb_matmul_shape shape = shape_of(call->problem);
    return gb_matmul(call->device, call->where, &shape, call->arrays[A], call->arrays[B],
                     call->arrays[C]);
}

/* What a row's error is relative to. For terms of random sign that is the row's length. Terms of
 * one sign make a longer row, and their roundings can add up rather than cancel, which the last
 * case allows for. Results too small for the precision are not errors. */
static long double error_scale(const gb_matmul_shape *shape, row_forecast expected,
                               long double length) {
    long double smallest = (shape->precision == GB_F64 ? DBL_MIN : FLT_MIN) /
                           (long double)gb_unit_roundoff(shape->precision);
    long double typical = expected.typical + smallest * sqrtl((long double)(shape->k * shape->n));
    long double coherence = fmaxl(fminl(length, expected.longest), expected.passing) / typical;
    return typical *
           fmaxl(1, fmaxl(coherence, shape->precision == GB_TF32 ? 0 : coherence * coherence / 8));
}

/* Rounding errors grow like a random walk over the k terms; this is some 25 standard deviations of
 * it, yet a tenth of what TF32 does to the factors, so f32 cannot pass with TF32's arithmetic. */
static double tolerance(const gb_matmul_shape *shape) {
    double summing = 8 * gb_unit_roundoff(shape->precision) * (1 + sqrt((double)shape->k));
    return shape->precision == GB_TF32 ? summing + 0x1p-8 : summing;
}

static void say_whether_split(gb_outcome *outcome) {
    const char *fallback = gb_matmul_fallback();
    char method[256] = "split32";
    if (fallback)
        snprintf(method, sizeof method, "f32: ran as plain f32, since %s.", fallback);
    gb_set_method(outcome, method);
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const gb_matmul_shape sides = shape_of(call->problem), *shape = &sides;
    const product_reference *reference = call->problem->state;
    double error = 0;
#pragma omp parallel for num_threads(gb_team(gb_usable_cores())) reduction(worst : error)
    for (size_t i = 0; i < shape->m; i++) {
        row_summary found =
            summarise_row(call->arrays[C], shape->precision, i, shape->n, reference->probe);
        long double difference = fabsl(found.projection - reference->rows[i].projection);
        error = gb_worse_error(
            error, (double)(difference / error_scale(shape, reference->rows[i], found.length)));
    }
    gb_check_within(outcome, error, tolerance(shape), "the worst row's relative error");
    if (shape->precision == GB_SPLIT32 && gb_is_gpu(call->device))
        say_whether_split(outcome);
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "matmul";
    workload->title = "Matrix product";
    workload->error_label = "the worst row's relative error";
    workload->size_label = "size";
    workload->size_help = "N for two N x N matrices, or MxKxN for an M x K times a K x N";
    workload->input_help = "the files of A and B, or one file for A times A";
    workload->example =
        "gpubench matmul --sizes 500,5000\ngpubench matmul --input a.csv --input b.csv "
        "--precision f32,f64";
    workload->default_sizes = "500,800,1000,3000,5000";
    workload->search_range = "16:4096";
    workload->doubling_cost = 8;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64 | 1U << GB_TF32 | 1U << GB_SPLIT32;
    workload->files_per_case = 2;
    workload->accept_size = accept_size;
    workload->time_limit = 0;
    workload->declare = declare;
    workload->load = load;
    workload->check = check;
    workload->dimensions = 3;
    gb_add_implementation(workload, "openblas", GB_ON_CPU, run)->routines = "blas";
    gb_add_implementation(workload, "cublas", GB_ON_GPU, run)->takes_host_arrays = true;
}
