/* The checks of the solves, the sparse workloads and real transforms: they catch planted errors. */
#include "tests/support/loaded_case.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <math.h>

enum { ROWS = 40, DENSE_X = 2, SPARSE_OUT = 4 };

/* Tridiagonal and positive definite, with `corner` as its first entry. */
static const char *write_matrix(double corner) {
    FILE *file = fopen(scratch_path("a.mtx"), "w");
    require(file, "cannot write the matrix");
    fprintf(file, "%%%%MatrixMarket matrix coordinate real symmetric\n%d %d %d\n1 1 %g\n", ROWS,
            ROWS, 2 * ROWS - 1, corner);
    for (int row = 2; row <= ROWS; row++)
        fprintf(file, "%d %d -1.1\n%d %d %g\n", row, row - 1, row, row, 3 + 0.1 * row);
    assert_int_equal(fclose(file), 0);
    return scratch_path("a.mtx");
}

static void expect_plants_caught(loaded_case *loaded, int array, double slip) {
    gb_precision precision = loaded->spec.precision;
    size_t bytes = 0;
    void *output = case_array(loaded, array, &bytes);
    size_t count = bytes / gb_element_size(precision);
    const double plants[] = {slip, -slip, 1e30, NAN, INFINITY};
    for (size_t at = 0; at < count; at += count - 1)
        for (size_t i = 0; i < GB_COUNT_OF(plants); i++) {
            double right = gb_element(output, precision, at);
            gb_store(output, precision, at, right + plants[i]);
            require(case_judge(loaded).failed, "%s missed %g at %zu",
                    loaded->spec.workload->view.name, plants[i], at);
            gb_store(output, precision, at, right);
        }
    gb_outcome outcome = case_judge(loaded);
    require(outcome_passed(outcome), "%s", outcome.reason);
    memset(output, 0, bytes);
    assert_true(case_judge(loaded).failed);
    case_free(loaded);
}

static void one_wrong_element_is_caught(void **state) {
    (void)state;
    const char *const cholesky[] = {"method", "cholesky", "right-sides", "3", NULL};
    const char *const real[] = {"real", "true", NULL};
    for (gb_precision each = GB_F32; each <= GB_F64; each++) {
        const char *a = write_matrix(3), *x = scratch_text("x", "1\n4\n-2\n0.3\n9\n7\n2\n");
        bool wide = each == GB_F64;
        expect_plants_caught(case_load_files("solve", each, a, NULL, NULL), DENSE_X,
                             wide ? 1e-12 : 1e-3);
        expect_plants_caught(case_load_files("solve", each, a, NULL, cholesky), DENSE_X,
                             wide ? 1e-12 : 1e-3);
        expect_plants_caught(case_load_files("spmv", each, a, NULL, NULL), SPARSE_OUT,
                             wide ? 1e-14 : 1e-5);
        expect_plants_caught(case_load_files("cg", each, a, NULL, NULL), SPARSE_OUT,
                             wide ? 1e-7 : 1e-3);
        expect_plants_caught(case_load_files("fft", each, x, NULL, real), -1, wide ? 1e-12 : 1e-3);
    }
}

static void a_penalty_on_the_diagonal_is_no_singularity(void **state) {
    (void)state;
    static const char *const runs[][4] = {
        {"solve", NULL}, {"solve", "method", "cholesky", NULL}, {"cg", NULL}, {"spmv", NULL}};
    for (size_t i = 0; i < GB_COUNT_OF(runs); i++) {
        loaded_case *loaded =
            case_load_files(runs[i][0], GB_F64, write_matrix(1e25), NULL, runs[i] + 1);
        assert_true(outcome_passed(case_judge(loaded)));
        case_free(loaded);
    }
}

static void right_sides_are_the_files_columns(void **state) {
    (void)state;
    loaded_case *loaded = case_load_files("solve", GB_F64, scratch_text("a", "0 2\n4 4\n"),
                                          scratch_text("b", "2 4 6\n4 12 4\n"), NULL);
    const double *x = case_array(loaded, DENSE_X, NULL), wanted[] = {0, 1, 1, 2, -2, 3};
    for (size_t i = 0; i < GB_COUNT_OF(wanted); i++)
        assert_true(x[i] == wanted[i]);
    case_free(loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_wrong_element_is_caught),
        cmocka_unit_test(a_penalty_on_the_diagonal_is_no_singularity),
        cmocka_unit_test(right_sides_are_the_files_columns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
