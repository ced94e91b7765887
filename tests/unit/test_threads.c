/* Teams of threads after fork(), and under limits. */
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
    return leave_address_room(100) && size_of_team(2) == 2 && has_a_smaller_team();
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sides_of_a_fork_have_their_threads),
        cmocka_unit_test(a_team_shrinks_to_the_address_space),
        cmocka_unit_test(a_team_shrinks_to_the_limit_on_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
