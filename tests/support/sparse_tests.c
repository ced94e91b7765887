#include "base/host.h"
#include "tests/support/algebra_tests.h"

#include <math.h>

/* The same for a pair in either order. A third of them are gaps. */
static double coupling(size_t i, size_t j) {
    uint64_t seed = gb_min(i, j) << 32 | gb_max(i, j);
    double draw = test_uniform(&seed);
    return draw < 1.0 / 3 ? 0 : -draw;
}

/* Diagonally dominant, and only just, so that a solve takes many steps. */
static gb_csr make_band(gb_precision precision, size_t rows, size_t half_width, bool bordered) {
    size_t room = rows * (2 * half_width + 3), count = 0, middle = rows / 2;
    int32_t *starts = test_allocate(rows + 1, sizeof *starts);
    int32_t *columns = test_allocate(room, sizeof *columns);
    void *values = test_allocate(room, gb_element_size(precision));
    starts[0] = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t reach = bordered && row == middle ? rows : half_width, diagonal = 0;
        size_t first = row - gb_min(row, reach), end = gb_min(rows, row + reach + 1);
        if (bordered && middle < first)
            columns[count++] = (int32_t)middle;
        for (size_t column = first; column < end; column++)
            if (column == row || coupling(row, column) != 0)
                columns[count++] = (int32_t)column;
        if (bordered && middle >= end)
            columns[count++] = (int32_t)middle;
        double sum = 0;
        for (size_t at = (size_t)starts[row]; at < count; at++) {
            bool on_diagonal = (size_t)columns[at] == row;
            bool on_border = bordered && (row == middle || (size_t)columns[at] == middle);
            double value = coupling(row, columns[at]) / (on_border ? (double)rows : 1);
            diagonal = on_diagonal ? at : diagonal;
            sum -= on_diagonal ? 0 : value;
            gb_store(values, precision, at, value);
        }
        gb_store(values, precision, diagonal, 1.02 * sum + 0.02);
        starts[row + 1] = (int32_t)count;
    }
    return (gb_csr){rows, rows, precision, starts, columns, values};
}

static long double row_times(const gb_csr *a, size_t row, const void *x, long double *size) {
    long double sum = *size = 0;
    for (int32_t at = a->row_starts[row]; at < a->row_starts[row + 1]; at++) {
        long double term = (long double)gb_element(a->values, a->precision, at) *
                           gb_element(x, a->precision, a->column_indices[at]);
        sum += term;
        *size += fabsl(term);
    }
    return sum;
}

static void expect_sparse_product(gb_sparse *matrix, const gb_csr *a, const test_array *x,
                                  test_array *y) {
    assert_ok(gb_spmv(matrix, location_of(x->place), x->data, y->data));
    fetch(y);
    for (size_t row = 0; row < a->rows; row++) {
        long double size,
            error = row_times(a, row, x->host, &size) - gb_element(y->host, a->precision, row);
        int32_t length = a->row_starts[row + 1] - a->row_starts[row];
        require(fabsl(error) <= (length + 1) * size * (a->precision == GB_F64 ? 0x1p-53 : 0x1p-24),
                "row %zu of %zu is off by %Lg", row, a->rows, error);
    }
}

static void expect_convergence(gb_sparse *matrix, const gb_csr *a, const test_array *b,
                               test_array *x) {
    double tolerance = a->precision == GB_F64 ? 1e-10 : 1e-3, reported = NAN;
    size_t steps = 0;
    assert_ok(
        gb_cg(matrix, location_of(b->place), tolerance, 1000, b->data, x->data, &steps, &reported));
    fetch(x);
    long double rr = 0, bb = 0, size;
    for (size_t row = 0; row < a->rows; row++) {
        long double wanted = gb_element(b->host, a->precision, row);
        rr += powl(wanted - row_times(a, row, x->host, &size), 2);
        bb += wanted * wanted;
    }
    double residual = (double)sqrtl(rr / bb);
    /* The condition number is at most 101, which steepest descent would take 1000 steps for. */
    require(reported <= tolerance && fabs(residual - reported) <= tolerance / 10 && steps < 160,
            "%zu rows: the residual is %g, and %g was reported after %zu steps", a->rows, residual,
            reported, steps);
}

void expect_sparse_system(gb_device *device, test_place place, gb_precision precision, size_t rows,
                          size_t half_width, bool bordered) {
    uint64_t seed = rows;
    gb_csr a = make_band(precision, rows, half_width, bordered);
    test_array in = make_array(device, place, precision, rows, rows % 2, &seed);
    test_array out = make_array(device, place, precision, rows, rows % 2, NULL);
    gb_sparse *matrix = NULL;
    assert_ok(gb_sparse_create(device, &a, &matrix));
    expect_sparse_product(matrix, &a, &in, &out);
    assert_ok(gb_trim(device));
    expect_convergence(matrix, &a, &in, &out);
    expect_sparse_product(matrix, &a, &out, &in);
    gb_sparse_free(matrix);
    free((void *)a.row_starts);
    free((void *)a.column_indices);
    free((void *)a.values);
    release(&in);
    release(&out);
}

void expect_small_sparse_systems(gb_device *device) {
    static const size_t bands[][3] = {
        {1, 0, false}, {5, 1, false}, {2500, 0, false}, {3001, 3, true}, {300, 40, false}};
    for (size_t i = 0; i < 2 * GB_COUNT_OF(bands); i++)
        expect_sparse_system(device, (test_place)(i % 3), i % 2 ? GB_F64 : GB_F32, bands[i / 2][0],
                             bands[i / 2][1], bands[i / 2][2]);
}

void expect_odd_sparse_matrices(gb_device *device) {
    int32_t starts[] = {0, 0, 2, 2, 3}, columns[] = {0, 2, 1};
    double values[] = {2, 3, 4}, x[] = {1, 10, 100}, y[] = {NAN, NAN, NAN, NAN};
    gb_csr tall = {4, 3, GB_F64, starts, columns, values};
    gb_sparse *matrix = NULL;
    assert_ok(gb_sparse_create(device, &tall, &matrix));
    assert_ok(gb_spmv(matrix, GB_HOST, x, y));
    assert_true(y[0] == 0 && y[1] == 302 && y[2] == 0 && y[3] == 40);
    assert_refused(gb_spmv(matrix, GB_HOST, y, y), GB_INVALID, "overlap");
    assert_refused(gb_cg(matrix, GB_HOST, 0.1, 9, x, y, NULL, NULL), GB_INVALID, "square");

    starts[1] = 1;
    assert_ok(gb_sparse_replace(matrix, &tall));
    assert_ok(gb_spmv(matrix, GB_HOST, x, y));
    assert_true(y[0] == 2 && y[1] == 300 && y[2] == 0 && y[3] == 40);
    columns[2] = 3;
    assert_refused(gb_sparse_replace(matrix, &tall), GB_INVALID, "row 3");
    assert_refused(gb_spmv(matrix, GB_HOST, x, y), GB_INVALID, "replacement failed");
    starts[4] = 2;
    assert_refused(gb_sparse_replace(matrix, &tall), GB_INVALID, "count of entries");
    gb_sparse_free(matrix);
    starts[1] = 7;
    assert_refused(gb_sparse_create(device, &tall, &matrix), GB_INVALID, "row 0");
    assert_null(matrix);

    assert_ok(
        gb_sparse_create(device, &(gb_csr){2, 3, GB_F64, (int32_t[3]){0}, NULL, NULL}, &matrix));
    assert_ok(gb_spmv(matrix, GB_HOST, x, y));
    assert_true(y[0] == 0 && y[1] == 0);
    gb_sparse_free(matrix);
}

static gb_status solve_two(gb_device *device, const float *values, const float *b, double tolerance,
                           size_t max_steps, float *x) {
    gb_csr a = {2, 2, GB_F32, (int32_t[]){0, 2, 4}, (int32_t[]){0, 1, 0, 1}, values};
    gb_sparse *matrix = NULL;
    assert_ok(gb_sparse_create(device, &a, &matrix));
    gb_status status = gb_cg(matrix, GB_HOST, tolerance, max_steps, b, x, NULL, NULL);
    gb_sparse_free(matrix);
    return status;
}

void expect_cg_failures_explained(gb_device *device) {
    const float good[] = {2, 1, 1, 2}, b[] = {1, 0};
    float x[] = {NAN, NAN};
    assert_refused(solve_two(device, good, b, 1e-4, 1, x), GB_NOT_CONVERGED, "limit of steps");
    assert_true(x[0] == 0.5 && x[1] == 0);
    assert_ok(solve_two(device, good, (float[]){0, 0}, 0, 9, x));
    assert_true(x[0] == 0 && x[1] == 0);
    assert_refused(solve_two(device, (float[]){1, 2, 2, 1}, b, 1e-4, 9, x), GB_INVALID,
                   "not positive definite: step 2");
    assert_refused(solve_two(device, (float[]){1, 2, 2, 0}, b, 1e-4, 9, x), GB_INVALID,
                   "1 of its diagonal");
    assert_refused(solve_two(device, good, (float[]){NAN, 1}, 1e-4, 9, x), GB_NOT_CONVERGED,
                   "not finite");
    assert_refused(
        solve_two(device, (float[]){1, 0.999F, 0.999F, 1}, (float[]){0.3F, -0.7F}, 1e-9, 100000, x),
        GB_NOT_CONVERGED, "precision can reach no less");
}
