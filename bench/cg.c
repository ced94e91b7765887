/* A whole solve by conjugate gradients with a diagonal preconditioner, judged by its true residual.
 */
#include "bench/support/sparse_case.h"
#include "bench/support/systems.h"

#include <math.h>

enum { STEPS = SPARSE_ARRAYS };

/* Of one step, beside the product's matrix: transfers of a vector, and operations for each row. */
enum { VECTOR_TRANSFERS = 11, VECTOR_OPERATIONS = 14 };

/* The solver takes its residual in the working precision, which is itself off by about the least
 * residual that the precision can reach. */
static const double RESIDUAL_MARGIN = 2;

static double tolerance_of(const gb_case *problem) {
    double asked = gb_option_value(problem, "tolerance");
    return asked > 0 ? asked : problem->precision == GB_F64 ? 1e-8 : 1e-4;
}

static double entry_at(const gb_csr *a, size_t row, size_t column) {
    int32_t low = a->row_starts[row], end = a->row_starts[row + 1];
    for (int32_t high = end; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if ((size_t)a->column_indices[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_stored = low < end && (size_t)a->column_indices[low] == column;
    return is_stored ? gb_element(a->values, a->precision, low) : 0;
}

static gb_status check_matrix(const gb_case *problem, const gb_csr *a) {
    if (a->rows != a->columns)
        return gb_fail(GB_INVALID, "%s is %zu x %zu, and a system's matrix must be square",
                       problem->paths[0], a->rows, a->columns);
    for (size_t row = 0; row < a->rows; row++) {
        double diagonal = entry_at(a, row, row);
        if (diagonal <= 0)
            return gb_fail(GB_INVALID, "%s is not positive definite: A(%zu, %zu) is %g",
                           problem->paths[0], row + 1, row + 1, diagonal);
        for (int32_t at = a->row_starts[row]; at < a->row_starts[row + 1]; at++) {
            size_t column = (size_t)a->column_indices[at];
            double entry = gb_element(a->values, a->precision, at),
                   across = entry_at(a, column, row);
            if (entry != across &&
                !are_symmetric(a->precision, entry, across,
                               sqrt(diagonal) * sqrt(fabs(entry_at(a, column, column)))))
                return refuse_asymmetry(problem, "conjugate gradients", row, column, entry, across);
        }
    }
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    GB_TRY(load_sparse_case(problem));
    gb_add_array(problem, "steps", GB_OUTPUT, GB_DOUBLE, 1, 1)->stays_on_host = true;
    const sparse_case *self = problem->state;
    return problem->input_count > 0 ? check_matrix(problem, &self->matrix) : GB_OK;
}

static gb_status run(const gb_call *call) {
    gb_sparse *matrix = NULL;
    size_t steps = 0;
    GB_TRY(sparse_matrix_for(call, &matrix));
    GB_TRY(gb_cg(matrix, call->where, tolerance_of(call->problem),
                 (size_t)gb_option_value(call->problem, "max-steps"), call->arrays[VECTOR_IN],
                 call->arrays[VECTOR_OUT], &steps, NULL));
    *(double *)call->arrays[STEPS] = (double)steps;
    return GB_OK;
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const sparse_case *self = call->problem->state;
    const gb_csr *a = &self->matrix;
    long double residuals = 0, squares = 0;
#pragma omp parallel for num_threads(gb_team(gb_usable_cores())) reduction(+ : residuals, squares)
    for (size_t row = 0; row < a->rows; row++) {
        long double wanted = gb_element(call->arrays[VECTOR_IN], a->precision, row);
        long double residual = wanted - exact_row_product(a, row, call->arrays[VECTOR_OUT]).value;
        residuals += residual * residual;
        squares += wanted * wanted;
    }
    gb_check_within(outcome, residuals == 0 ? 0 : (double)sqrtl(residuals / squares),
                    RESIDUAL_MARGIN * tolerance_of(call->problem), "the true relative residual");

    double steps = *(const double *)call->arrays[STEPS], rows = (double)a->rows;
    double vector_bytes = rows * (double)gb_element_size(a->precision);
    gb_set_metric(outcome, "steps", steps);
    gb_set_counts(outcome, steps * (2 * (double)self->entries + VECTOR_OPERATIONS * rows),
                  steps * (sparse_matrix_bytes(self) + VECTOR_TRANSFERS * vector_bytes));
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "cg";
    workload->title = "Conjugate gradients";
    workload->error_label = "the true relative residual";
    workload->input_help =
        "a Matrix Market file or a sparse MAT variable, and optionally the file of b";
    workload->example = "gpubench cg --sizes 20,40 --matrix elasticity\ngpubench cg --input "
                        "stiffness.mtx --input loads.txt";
    workload->default_sizes = "10,20,40";
    workload->search_range = "4:96";
    workload->doubling_cost = 16; /* eight times the rows, and twice the steps */
    workload->load = load;
    workload->check = check;
    define_sparse_workload(workload, "gpubench", run);
    gb_add_metric(workload, "steps", "steps", GB_AS_COUNT);

    gb_option *tolerance = gb_add_option(workload, "tolerance", GB_OPTION_REAL, NULL,
                                         "of |b - Ax| / |b| (default 1e-8, and 1e-4 in f32)");
    tolerance->min = 0;
    tolerance->above_min = true;
    tolerance->max = 0.1;
    tolerance->value_name = "T";
    gb_option *max_steps = gb_add_option(workload, "max-steps", GB_OPTION_WHOLE, "20000",
                                         "a solve that needs more has not converged");
    max_steps->min = 1;
    max_steps->max = 1e12;
    max_steps->value_name = "N";
}
