/* Dense systems A X = B, by LU with partial pivoting or by Cholesky, checked as HPL checks them. */
#include "bench/support/condition.h"
#include "bench/support/systems.h"

#include <float.h>
#include <math.h>

enum { A, B, X };
enum { HPL_THRESHOLD = 16 };

typedef struct {
    gb_solve_shape shape;
    double norm; /* of A */
} dense_system;

static gb_factorization method_of(const gb_case *problem) {
    return (gb_factorization)gb_option_value(problem, "method");
}

static size_t right_sides_of(const gb_case *problem) {
    return (size_t)gb_option_value(problem, "right-sides");
}

/* Without its diagonal the matrix's eigenvalues lie within 1.2 sqrt(n) of zero. */
static char *write_positive_definite(const gb_file *file, uint64_t key, size_t first, size_t count,
                                     char *text) {
    size_t n = file->rows, row = first / n, column = first % n;
    for (size_t i = 0; i < count; i++) {
        text = row == column ? gb_write_count(text, 2 * (uint64_t)ceil(sqrt((double)n)))
                             : gb_write_decimals(text, gb_random(key, gb_max(row, column) * n +
                                                                          gb_min(row, column)));
        column = column + 1 < n ? column + 1 : 0;
        row += column == 0;
        *text++ = column ? ' ' : '\n';
    }
    return text;
}

static gb_status declare(gb_case *problem) {
    size_t n = problem->size[0], right_sides = right_sides_of(problem);
    gb_file *a = gb_add_file(problem, "a", n, n);
    if (method_of(problem) == GB_CHOLESKY) {
        a->kind = "spd";
        a->write = write_positive_definite;
    }
    gb_add_file(problem, "b", n, right_sides);
    /* A and its factors; B as it is read and as it is used, and X. */
    problem->memory = (double)n * (2 * (double)n + 3 * (double)right_sides) *
                      (double)gb_element_size(problem->precision);
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    gb_matrix a, b;
    gb_factorization method = method_of(problem);
    size_t asked = right_sides_of(problem);
    GB_TRY(gb_read_matrix(problem, 0, &a));
    if (a.rows != a.columns)
        return gb_fail(GB_INVALID, "%s is %zu x %zu, and a system's matrix must be square",
                       problem->paths[0], a.rows, a.columns);
    GB_TRY(read_vectors(problem, a.rows, asked, &b));
    if (asked > 1 && b.rows != asked)
        return gb_fail(GB_INVALID, "%s has %zu right-hand sides, and --right-sides says %zu",
                       problem->paths[1], b.rows, asked);
    if (problem->input_count > 0)
        GB_TRY(check_solvable(problem, &a, method));
    add_operand(problem, "a", &a);
    add_operand(problem, "b", &b);
    gb_add_array(problem, "x", GB_OUTPUT, GB_REAL, b.rows, b.columns);

    dense_system *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    *self = (dense_system){{a.rows, b.rows, problem->precision, method, false},
                           largest_row_sum(&a, problem->precision)};
    double n = (double)a.rows;
    problem->operations = n * n * ((method == GB_LU ? 2 : 1) * n / 3 + 2 * (double)b.rows);
    return gb_set_size(problem, &a.rows, 1);
}

static gb_status run(const gb_call *call) {
    const dense_system *self = call->problem->state;
    return gb_solve(call->device, call->where, &self->shape, call->arrays[A], call->arrays[B],
                    call->arrays[X]);
}

/* |A x - b| / (u (|A| |x| + |b|) n), in the infinity norm. */
static double scaled_residual(const gb_call *call, size_t side) {
    const dense_system *self = call->problem->state;
    gb_precision precision = self->shape.precision;
    size_t n = self->shape.n, first = side * n;
    double residual = 0, x_norm = 0, b_norm = 0;
#pragma omp parallel for num_threads(gb_team(gb_usable_cores()))                                   \
    reduction(worst                                                                                \
              : residual, x_norm, b_norm)
    for (size_t row = 0; row < n; row++) {
        double sum = 0, wanted = gb_element(call->arrays[B], precision, first + row);
#pragma omp simd reduction(+ : sum)
        for (size_t column = 0; column < n; column++)
            sum += gb_element(call->arrays[A], precision, row * n + column) *
                   gb_element(call->arrays[X], precision, first + column);
        residual = gb_worse_error(residual, fabs(sum - wanted));
        x_norm = gb_worse_error(x_norm, fabs(gb_element(call->arrays[X], precision, first + row)));
        b_norm = gb_worse_error(b_norm, fabs(wanted));
    }
    long double size = (long double)self->norm * x_norm + b_norm + DBL_MIN;
    return (double)(residual / (gb_unit_roundoff(precision) * size * n));
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const dense_system *self = call->problem->state;
    for (size_t side = 0; side < self->shape.right_sides; side++)
        gb_check_within(outcome, scaled_residual(call, side), HPL_THRESHOLD,
                        "the scaled residual of right-hand side %zu", side + 1);
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "solve";
    workload->title = "Dense linear system";
    workload->note = "The method is LU with partial pivoting unless another is named.";
    workload->error_label = "HPL's scaled residual, which passes up to 16";
    workload->size_label = "unknowns";
    workload->size_help = "N for an N x N matrix";
    workload->input_help =
        "the file of A, and optionally that of B, with a right-hand side a column";
    workload->example = "gpubench solve --sizes 1000,5000 --method cholesky";
    workload->default_sizes = "500,1000,3000";
    workload->search_range = "32:4096";
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->default_precision = GB_F64;
    workload->files_per_case = 2;
    workload->time_limit = 0;
    workload->declare = declare;
    workload->load = load;
    workload->check = check;

    static const char *const methods[] = {[GB_LU] = "lu", [GB_CHOLESKY] = "cholesky", NULL};
    gb_option *method =
        gb_add_option(workload, "method", GB_OPTION_CHOICE, "lu", "the factorization");
    method->choices = methods;
    method->value_name = "NAME";
    gb_option *right_sides = gb_add_option(workload, "right-sides", GB_OPTION_WHOLE, "1",
                                           "how many to generate, unless a file gives them");
    right_sides->min = 1;
    right_sides->max = INT32_MAX;
    right_sides->value_name = "N";

    gb_add_implementation(workload, "openblas", GB_ON_CPU, run)->routines = "lapack";
    gb_add_implementation(workload, "cusolver", GB_ON_GPU, run)->takes_host_arrays = true;
}
