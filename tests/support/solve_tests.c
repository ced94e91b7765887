#include "base/host.h"
#include "tests/support/algebra_tests.h"

#include <math.h>

static double entry(const gb_solve_shape *shape, const void *a, size_t row, size_t column) {
    bool across = shape->method == GB_CHOLESKY ? row > column : shape->column_major;
    return gb_element(a, shape->precision,
                      across ? column * shape->n + row : row * shape->n + column);
}

/* LU must pivot, and Cholesky must not read the other triangle. */
static void shape_matrix(const gb_solve_shape *shape, const test_array *a) {
    size_t n = shape->n;
    if (shape->method == GB_LU && n > 1)
        gb_store(a->host, shape->precision, 0, 0);
    for (size_t line = 0; shape->method == GB_CHOLESKY && line < n; line++)
        for (size_t i = 0; i <= line; i++)
            gb_store(a->host, shape->precision, line * n + i, i < line ? NAN : 2 * sqrt((double)n));
    send_array(a);
}

void expect_solution(gb_device *device, test_place place, gb_solve_shape shape) {
    size_t n = shape.n, count = n * shape.right_sides;
    gb_precision precision = shape.precision;
    uint64_t seed = count;
    test_array a = make_array(device, place, precision, n * n, n % 2, &seed);
    test_array b = make_array(device, place, precision, count, 0, &seed);
    test_array x = make_array(device, place, precision, count, n % 2, NULL);
    shape_matrix(&shape, &a);
    assert_ok(gb_solve(device, location_of(place), &shape, a.data, b.data, x.data));
    fetch(&a);
    fetch(&x);
    for (size_t i = 0; i < count; i++) {
        long double residual = gb_element(b.host, precision, i), size = fabsl(residual);
        for (size_t k = 0; k < n; k++) {
            long double term = (long double)entry(&shape, a.host, i % n, k) *
                               gb_element(x.host, precision, i / n * n + k);
            residual -= term;
            size += fabsl(term);
        }
        require(fabsl(residual) <= (16 + n) * size * (precision == GB_F64 ? 0x1p-53 : 0x1p-24),
                "equation %zu of %zu x %zu is off by %Lg", i, shape.right_sides, n, residual);
    }
    assert_ok(gb_solve(device, location_of(place), &shape, a.data, b.data, b.data));
    fetch(&b);
    assert_memory_equal(b.host, x.host, x.bytes);
    release(&a);
    release(&b);
    release(&x);
}

void expect_small_systems(gb_device *device) {
    static const size_t sizes[][2] = {{1, 1}, {2, 5}, {33, 1}, {128, 3}};
    for (test_place place = IN_PAGEABLE; place <= ON_CARD; place++)
        for (gb_precision precision = GB_F32; precision <= GB_F64; precision++)
            for (size_t i = 0; i < 4 * GB_COUNT_OF(sizes); i++)
                expect_solution(device, place,
                                (gb_solve_shape){sizes[i / 4][0], sizes[i / 4][1], precision,
                                                 i % 2 ? GB_CHOLESKY : GB_LU, i / 2 % 2});
}

void expect_bad_systems_refused(gb_device *device) {
    double singular[] = {1, 2, 2, 4}, indefinite[] = {1, 2, 2, 1}, b[] = {5, 4, 0};
    gb_solve_shape lu = {2, 1, GB_F64, GB_LU, false}, cholesky = {2, 1, GB_F64, GB_CHOLESKY, false};
    assert_refused(gb_solve(device, GB_HOST, &lu, singular, b, b), GB_INVALID, "singular: pivot 2");
    assert_refused(gb_solve(device, GB_HOST, &cholesky, indefinite, b, b), GB_INVALID,
                   "not positive definite");
    assert_refused(gb_solve(device, GB_HOST, &lu, indefinite, b, b + 1), GB_INVALID, "overlap");
    assert_ok(gb_solve(device, GB_HOST, &lu, indefinite, b, b));
    assert_true(b[0] == 1 && b[1] == 2);
    lu.n = 0;
    assert_ok(gb_solve(device, GB_HOST, &lu, NULL, NULL, NULL));
}
