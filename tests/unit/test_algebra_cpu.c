/* Solves and sparse operations on the CPU. */
#include "tests/support/algebra_tests.h"

static void systems_are_solved_on_any_threads(void **state) {
    (void)state;
    for (int threads = 1; threads <= 3; threads += 2) {
        assert_ok(gb_set_threads(test_cpu(), threads));
        expect_small_sparse_systems(test_cpu());
    }
    assert_ok(gb_set_threads(test_cpu(), 1));
    expect_small_systems(test_cpu());
    assert_ok(gb_set_threads(test_cpu(), 2));
    expect_solution(test_cpu(), IN_PAGEABLE, (gb_solve_shape){256, 2, GB_F64, GB_CHOLESKY, false});
}

static void bad_systems_say_what_is_wrong(void **state) {
    (void)state;
    expect_bad_systems_refused(test_cpu());
    expect_odd_sparse_matrices(test_cpu());
    expect_cg_failures_explained(test_cpu());
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(systems_are_solved_on_any_threads),
                                       cmocka_unit_test(bad_systems_say_what_is_wrong)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
