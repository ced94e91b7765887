/* A sparse matrix times a vector: two operations for each entry read, so memory sets the pace. */
#include "bench/support/operands.h"
#include "bench/support/sparse_case.h"

#include <float.h>
#include <math.h>

static gb_status load(gb_case *problem) {
    GB_TRY(load_sparse_case(problem));
    const sparse_case *self = problem->state;
    size_t vectors =
        (self->matrix.rows + self->matrix.columns) * gb_element_size(problem->precision);
    problem->operations = 2 * (double)self->entries;
    problem->bytes = sparse_matrix_bytes(self) + (double)vectors;
    return GB_OK;
}

static gb_status run(const gb_call *call) {
    gb_sparse *matrix = NULL;
    GB_TRY(sparse_matrix_for(call, &matrix));
    return gb_spmv(matrix, call->where, call->arrays[VECTOR_IN], call->arrays[VECTOR_OUT]);
}

/* A sum of k products, in any order, is off by at most k roundings of the sum of their magnitudes,
 * or by what underflows. One more rounding covers the higher orders, and this sum's own. */
static double share_of_bound(const gb_call *call, size_t row) {
    const gb_csr *a = &((const sparse_case *)call->problem->state)->matrix;
    exact_row expected = exact_row_product(a, row, call->arrays[VECTOR_IN]);
    long double rounding = gb_unit_roundoff(a->precision) * expected.magnitude +
                           (a->precision == GB_F64 ? DBL_MIN : FLT_MIN);
    long double error = gb_element(call->arrays[VECTOR_OUT], a->precision, row) - expected.value;
    return (double)(fabsl(error) /
                    (rounding * (a->row_starts[row + 1] - a->row_starts[row] + 1.0L)));
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    size_t rows = ((const sparse_case *)call->problem->state)->matrix.rows, first_wrong = rows;
    double share = 0;
#pragma omp parallel for num_threads(gb_team(gb_usable_cores())) reduction(worst                   \
                                                                           : share)                \
    reduction(min                                                                                  \
              : first_wrong)
    for (size_t row = 0; row < rows; row++) {
        double own = share_of_bound(call, row);
        share = gb_worse_error(share, own);
        first_wrong = own <= 1 ? first_wrong : gb_min(first_wrong, row);
    }
    gb_check_within(outcome, first_wrong < rows ? share_of_bound(call, first_wrong) : share, 1,
                    "the error of row %zu over its bound", first_wrong + 1);
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "spmv";
    workload->title = "Sparse matrix times vector";
    workload->error_label = "the worst row's error over its rounding bound, which passes up to 1";
    workload->input_help =
        "a Matrix Market file or a sparse MAT variable, and optionally the file of x";
    workload->example =
        "gpubench spmv --sizes 40,100\ngpubench spmv --input stiffness.mtx --keep-matrix";
    workload->default_sizes = "20,40,60";
    workload->search_range = "8:128";
    workload->load = load;
    workload->check = check;
    define_sparse_workload(workload, "cusparse", run);
}
