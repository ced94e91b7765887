#include "gpubench_support.h"
#include "gpubench_tune.h"
#include "tests/support/testing.h"
#include "tests/support/tune_tests.h"

#include <math.h>

static void axes_rise_and_reach_their_end(void **state) {
    (void)state;
    gb_svm_grid grid = gb_svm_grid_defaults(NULL);
    assert_int_equal(gb_svm_point_count(&grid), 110);
    assert_true(grid.c.values[0] == 0x1p-5 && grid.c.values[10] == 0x1p15);
    assert_true(grid.gamma.values[0] == 0x1p-15 && grid.gamma.values[9] == 0x1p3);
    assert_ok(gb_svm_powers(0, 0.3, 0.1, &grid.c));
    assert_int_equal(grid.c.count, 4);
    assert_ok(gb_svm_powers(4, 1, 2, &grid.c));
    assert_true(grid.c.count == 2 && grid.c.values[0] == 4 && grid.c.values[1] == 16);
    const double refused[][3] = {
        {0, 1, 0}, {0, 1, 1e-300}, {0, 2000, 50}, {NAN, 1, 1}, {0, 1, NAN}};
    for (size_t i = 0; i < GB_COUNT_OF(refused); i++)
        assert_int_equal(gb_svm_powers(refused[i][0], refused[i][1], refused[i][2], &grid.c),
                         GB_INVALID);
    grid.c = (gb_svm_axis){2, {2, 1}};
    assert_int_equal(gb_svm_check_grid(&grid), GB_INVALID);
}

static void ties_go_to_the_smaller_c_and_then_gamma(void **state) {
    (void)state;
    gb_svm_grid grid = {.c = {3, {1, 2, 3}}, .gamma = {3, {1, 2, 3}}, .epsilon = {1, {0}}};
    gb_svm_point points[9] = {{GB_SVM_LEFT_OUT, 1}};
    assert_true(gb_svm_best_point(&grid, points) == SIZE_MAX);
    points[2] = (gb_svm_point){GB_SVM_SCORED, 0.1 + 0.2};
    points[7] = points[4] = (gb_svm_point){GB_SVM_SCORED, 0.3};
    points[3] = (gb_svm_point){GB_SVM_STOPPED_SHORT, 0.2};
    assert_int_equal(gb_svm_best_point(&grid, points), 4);
    grid.metric = GB_SVM_MEAN_SQUARED_ERROR;
    assert_int_equal(gb_svm_best_point(&grid, points), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(axes_rise_and_reach_their_end),
        cmocka_unit_test(ties_go_to_the_smaller_c_and_then_gamma),
    };
    return cmocka_run_group_tests_name("a grid", tests, NULL, NULL) +
           svm_test_tuning("a grid search on the CPU", test_cpu);
}
