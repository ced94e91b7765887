#include "bench/support/sparse_case.h"

#include "bench/support/grids.h"
#include "bench/support/systems.h"

#include <math.h>
#include <stdlib.h>

/* The case's matrix, the device's copy, and what a library's analysis may add. Reading takes less.
 */
enum { MATRIX_COPIES = 3, MOST_VECTORS = 7 };

static double csr_bytes(size_t rows, size_t entries, gb_precision precision) {
    return (double)((rows + 1 + entries) * sizeof(int32_t) + entries * gb_element_size(precision));
}

static double memory_for(size_t rows, size_t columns, size_t entries) {
    return MATRIX_COPIES * csr_bytes(rows, entries, GB_F64) +
           MOST_VECTORS * (double)gb_max(rows, columns) * sizeof(double);
}

static gb_status declare(gb_case *problem) {
    grid_problem kind = (grid_problem)gb_option_value(problem, "matrix");
    if (problem->input_count > 0)
        return kind == GRID_POISSON
                   ? GB_OK
                   : gb_fail(GB_INVALID, "--matrix and --input exclude each other");
    size_t rows = 0, entries = 0;
    GB_TRY(add_grid_file(problem, kind, &rows, &entries));
    gb_add_file(problem, "b", rows, 1);
    problem->memory = memory_for(rows, rows, entries);
    return GB_OK;
}

static void add_matrix_array(gb_case *problem, const char *name, gb_type type, size_t count,
                             const void *data) {
    gb_array *array = gb_add_array(problem, name, GB_INPUT, type, 1, count);
    array->data = (void *)data;
    array->stays_on_host = true; /* gb_sparse_create() takes it from there */
    gb_add_to_checksum(
        problem, data,
        count * (type == GB_REAL ? gb_element_size(problem->precision) : sizeof(int32_t)));
}

gb_status load_sparse_case(gb_case *problem) {
    sparse_case *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    const gb_csr *a = &self->matrix;
    GB_TRY(gb_read_sparse(problem, 0, &self->matrix));
    self->entries = (size_t)a->row_starts[a->rows];
    self->keeps_matrix = gb_option_value(problem, "keep-matrix") != 0;
    GB_TRY(gb_check_memory(problem->paths[0], memory_for(a->rows, a->columns, self->entries) -
                                                  sparse_matrix_bytes(self)));
    gb_matrix in;
    GB_TRY(read_vectors(problem, a->columns, 1, &in));
    if (in.rows != 1)
        return gb_fail(GB_INVALID, "%s has %zu columns, and one vector is needed",
                       problem->paths[1], in.rows);
    add_matrix_array(problem, "row_starts", GB_INT32, a->rows + 1, a->row_starts);
    add_matrix_array(problem, "column_indices", GB_INT32, self->entries, a->column_indices);
    add_matrix_array(problem, "values", GB_REAL, self->entries, a->values);
    add_operand(problem, "in", &in);
    gb_add_array(problem, "out", GB_OUTPUT, GB_REAL, 1, a->rows);
    return problem->input_count > 0 ? gb_set_size(problem, &a->rows, 1) : GB_OK;
}

double sparse_matrix_bytes(const sparse_case *self) {
    return csr_bytes(self->matrix.rows, self->entries, self->matrix.precision);
}

static bool matrix_travels(const gb_call *call) {
    const sparse_case *self = call->problem->state;
    return gb_is_gpu(call->device) && call->where == GB_HOST && !self->keeps_matrix;
}

/* The call's own arrays may be pinned. */
static gb_status hand_over(const gb_call *call) {
    gb_sparse **kept = call->state;
    gb_csr csr = ((const sparse_case *)call->problem->state)->matrix;
    csr.row_starts = call->arrays[ROW_STARTS];
    csr.column_indices = call->arrays[COLUMN_INDICES];
    csr.values = call->arrays[VALUES];
    return *kept ? gb_sparse_replace(*kept, &csr) : gb_sparse_create(call->device, &csr, kept);
}

static gb_status set_up(gb_call *call) {
    if (!(call->state = calloc(1, sizeof(gb_sparse *))))
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    gb_status status = matrix_travels(call) ? GB_OK : hand_over(call);
    if (status != GB_OK)
        free(call->state);
    return status;
}

static void tear_down(gb_call *call) {
    gb_sparse_free(*(gb_sparse **)call->state);
    free(call->state);
}

gb_status sparse_matrix_for(const gb_call *call, gb_sparse **matrix) {
    if (matrix_travels(call))
        GB_TRY(hand_over(call));
    *matrix = *(gb_sparse **)call->state;
    return GB_OK;
}

exact_row exact_row_product(const gb_csr *a, size_t row, const void *x) {
    exact_row sums = {0, 0};
    for (int32_t at = a->row_starts[row]; at < a->row_starts[row + 1]; at++) {
        long double term = (long double)gb_element(a->values, a->precision, at) *
                           gb_element(x, a->precision, a->column_indices[at]);
        sums.value += term;
        sums.magnitude += fabsl(term);
    }
    return sums;
}

void define_sparse_workload(gb_workload *workload, const char *gpu_name, gb_function *run) {
    workload->size_label = "edge or rows";
    workload->note = "The matrix is a 3-D Poisson problem's unless another is named. A size is the "
                     "nodes along each edge of its box, or the rows of a file.";
    workload->size_help = "the nodes along each edge of a box: N for N x N x N, or AxBxC";
    workload->dimensions = 3;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->default_precision = GB_F64;
    workload->files_per_case = 2;
    workload->time_limit = 0;
    workload->declare = declare;

    gb_option *matrix = gb_add_option(workload, "matrix", GB_OPTION_CHOICE,
                                      grid_names[GRID_POISSON], "what to generate");
    matrix->choices = grid_names;
    matrix->value_name = "NAME";
    gb_add_option(workload, "keep-matrix", GB_OPTION_FLAG, NULL,
                  "from host to host, move only the vectors, and leave the matrix on the card");

    gb_implementation *all[] = {gb_add_implementation(workload, "gpubench", GB_ON_CPU, run),
                                gb_add_implementation(workload, "library", GB_ON_CPU, run),
                                gb_add_implementation(workload, gpu_name, GB_ON_GPU, run)};
    all[1]->routines = "sparse";
    all[2]->takes_host_arrays = true;
    for (size_t i = 0; i < GB_COUNT_OF(all); i++) {
        all[i]->set_up = set_up;
        all[i]->tear_down = tear_down;
    }
}
