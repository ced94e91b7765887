/* Solves and sparse operations on the card, by each route that their size can choose. */
#include "tests/support/algebra_tests.h"

#include <link.h>

static int names_library(struct dl_phdr_info *object, size_t size, void *name) {
    (void)size;
    return strstr(object->dlpi_name, name) != NULL;
}

static void libraries_load_only_when_used(void **state) {
    (void)state;
    expect_cg_failures_explained(test_gpu());
    assert_false(dl_iterate_phdr(names_library, "libcusparse"));
    expect_odd_sparse_matrices(test_gpu());
    assert_true(dl_iterate_phdr(names_library, "libcusparse"));
    assert_false(dl_iterate_phdr(names_library, "libcusolver"));
}

static void small_systems_are_solved(void **state) {
    (void)state;
    expect_small_systems(test_gpu());
    expect_bad_systems_refused(test_gpu());
}

static void a_triangle_is_uploaded_in_steps(void **state) {
    (void)state;
    for (test_place place = IN_PAGEABLE; place <= IN_PINNED; place++)
        expect_solution(test_gpu(), place, (gb_solve_shape){1501, 2, GB_F64, GB_CHOLESKY, false});
    expect_solution(test_gpu(), IN_PAGEABLE, (gb_solve_shape){1200, 1, GB_F32, GB_LU, false});
}

static void sparse_systems_are_solved(void **state) {
    (void)state;
    expect_small_sparse_systems(test_gpu());
    expect_sparse_system(test_gpu(), ON_CARD, GB_F64, 600001, 2, true); /* several tiles a block */
    expect_sparse_system(test_gpu(), IN_PAGEABLE, GB_F32, 2600, 2000, false); /* all rows long */
}

static void a_system_beyond_the_card_is_refused(void **state) {
    (void)state;
    gb_solve_shape huge = {1 << 20, 1, GB_F64, GB_LU, false};
    char *nowhere = (char *)4096; /* NOLINT(performance-no-int-to-ptr): refused before any use */
    assert_refused(gb_solve(test_gpu(), GB_DEVICE, &huge, nowhere + (1 << 24), nowhere, nowhere),
                   GB_NO_MEMORY, "GPU memory");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(libraries_load_only_when_used),
                                       cmocka_unit_test(small_systems_are_solved),
                                       cmocka_unit_test(a_triangle_is_uploaded_in_steps),
                                       cmocka_unit_test(sparse_systems_are_solved),
                                       cmocka_unit_test(a_system_beyond_the_card_is_refused)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
