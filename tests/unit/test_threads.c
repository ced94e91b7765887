/* Threads and the CPU's libraries after fork(), and under limits. Each case has a process of its
 * own, since what matters is how a library is first loaded. */
#include "base/threads.h"
#include "tests/support/child.h"

#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

enum { COUNT = 1 << 20, NOBODY = 65534 };

static int size_of_team(int wanted) {
    int size = 0;
#pragma omp parallel num_threads(gb_team(wanted)) reduction(+ : size)
    size++;
    return size;
}

static bool sums_on(int threads) {
    static float values[COUNT];
    values[COUNT - 1] = 2;
    return gb_set_threads(test_cpu(), threads) == GB_OK &&
           gb_add(test_cpu(), GB_HOST, GB_F32, COUNT, values, values, values) == GB_OK &&
           values[COUNT - 1] == 4;
}

static bool has_whole_teams(void) {
    return size_of_team(3) == 3 && sums_on(2);
}

static void both_sides_of_a_fork_have_their_threads(void **state) {
    (void)state;
    assert_true(has_whole_teams());
    expect_in_child(has_whole_teams);
    assert_true(has_whole_teams());
}

static bool has_a_smaller_team(void) {
    int size = size_of_team(1000);
    return size < 1000 && sums_on(1000) && size_of_team(2) <= 2 && size_of_team(4096) < 1000;
}

static bool works_in_little_room(void) {
    return leave_address_room(200) && size_of_team(2) == 2 && has_a_smaller_team();
}

static void a_team_shrinks_to_the_address_space(void **state) {
    (void)state;
    need_address_limits();
    expect_in_child(works_in_little_room);
}

static bool works_with_few_tasks(void) {
    return (geteuid() != 0 || setuid(NOBODY) == 0) && /* root is exempt */
           setrlimit(RLIMIT_NPROC, &(struct rlimit){20, 20}) == 0 && has_a_smaller_team();
}

static void a_team_shrinks_to_the_limit_on_tasks(void **state) {
    (void)state;
    need_address_limits();
    expect_in_child(works_with_few_tasks);
}

enum { SIDE = 300 };

static gb_status multiply_on(int threads) {
    static float factor[SIDE * SIDE], product[SIDE * SIDE];
    factor[0] = 3;
    product[0] = 0;
    gb_status status = gb_set_threads(test_cpu(), threads);
    if (status == GB_OK)
        status = gb_matmul(test_cpu(), GB_HOST, &(gb_matmul_shape){SIDE, SIDE, SIDE, GB_F32},
                           factor, factor, product);
    return status == GB_OK && product[0] != 9 ? GB_FAILED : status;
}

static bool refuses_a_product(void) {
    return leave_address_room(150) && multiply_on(2) == GB_NO_MEMORY &&
           strstr(gb_last_error(), "ulimit -v");
}

static bool multiplies_on_fewer_threads(void) {
    return leave_address_room(800) && multiply_on(16) == GB_OK && gb_threads_used(test_cpu()) > 1 &&
           gb_threads_used(test_cpu()) < 16 && leave_address_room(8) && multiply_on(1) == GB_OK &&
           multiply_on(1000) == GB_OK;
}

static void a_product_shrinks_its_threads_or_is_refused(void **state) {
    (void)state;
    need_address_limits();
    expect_in_child(refuses_a_product);
    expect_in_child(multiplies_on_fewer_threads);
}

static bool refuses_a_prime_length(void) {
    return leave_address_room(3800) &&
           gb_fft_plan(test_cpu(), &(gb_fft_shape){100000007, 1, GB_F32, false}, 0) == GB_NO_MEMORY;
}

/* From too little room upwards: it must be refused until it works. */
static bool transforms_once_there_is_room(void) {
    static float in[2 * 200003], out[2 * 200003];
    gb_status status = GB_NO_MEMORY;
    if (gb_set_threads(test_cpu(), 1) != GB_OK || gb_use_library(test_cpu(), "fftw") != GB_OK)
        return false;
    for (size_t mib = 1; status == GB_NO_MEMORY && mib < 64 && leave_address_room(mib); mib++)
        status = gb_fft(test_cpu(), GB_HOST, &(gb_fft_shape){200003, 1, GB_F32, false}, in, out);
    return status == GB_OK;
}

static void a_transform_never_runs_out_inside_fftw(void **state) {
    (void)state;
    need_address_limits();
    expect_in_child(refuses_a_prime_length);
    expect_in_child(transforms_once_there_is_room);
}

static bool calls_each_library(void) {
    static float in[2 * 65536] = {1}, out[2 * 65536];
    out[2] = 0;
    return multiply_on(2) == GB_OK &&
           gb_fft(test_cpu(), GB_HOST, &(gb_fft_shape){65536, 1, GB_F32, false}, in, out) ==
               GB_OK &&
           out[2] > 0.99F && gb_threads_used(test_cpu()) == 2;
}

static void a_child_goes_on_with_its_parents_libraries_and_plans(void **state) {
    (void)state;
    assert_true(calls_each_library());
    expect_in_child(calls_each_library);
    assert_true(calls_each_library());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sides_of_a_fork_have_their_threads),
        cmocka_unit_test(a_team_shrinks_to_the_address_space),
        cmocka_unit_test(a_team_shrinks_to_the_limit_on_tasks),
        cmocka_unit_test(a_product_shrinks_its_threads_or_is_refused),
        cmocka_unit_test(a_transform_never_runs_out_inside_fftw),
        cmocka_unit_test(a_child_goes_on_with_its_parents_libraries_and_plans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
