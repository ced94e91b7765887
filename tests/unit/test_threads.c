/* Threads and the CPU's libraries after fork(), and under limits. Each case has a process of its
 * own, since what matters is how a library is first loaded. */
#include "base/threads.h"
#include "compute/device/device.h"
#include "compute/providers/provider.h"
#include "tests/support/child.h"

#include <dirent.h>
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

static bool trains(void) {
    enum { ROWS = 1200, FEATURES = 64 };
    static float values[ROWS * FEATURES];
    static double labels[ROWS];
    uint64_t seed = 1;
    for (int i = 0; i < ROWS * FEATURES; i++)
        labels[i / FEATURES] = (values[i] = (float)test_normal(&seed)) > 0;
    gb_svm_parameters parameters = gb_svm_defaults(FEATURES);
    gb_samples samples = {.values = values, .rows = ROWS, .features = FEATURES};
    gb_svm_model model = {0};
    gb_status status = gb_svm_train(test_cpu(), &parameters, &samples, labels, &model);
    gb_svm_model_free(&model);
    return status == GB_OK;
}

static bool calls_each_library(void) {
    static float in[2 * 65536] = {1}, out[2 * 65536];
    out[2] = 0;
    return multiply_on(2) == GB_OK &&
           gb_fft(test_cpu(), GB_HOST, &(gb_fft_shape){65536, 1, GB_F32, false}, in, out) ==
               GB_OK &&
           out[2] > 0.99F && gb_threads_used(test_cpu()) == 2 && trains();
}

static void a_child_goes_on_with_its_parents_libraries_and_plans(void **state) {
    (void)state;
    need_no_emulator();
    assert_true(calls_each_library());
    expect_in_child(calls_each_library);
    assert_true(calls_each_library());
}

static int cores_of(pid_t thread) {
    gb_cores cores;
    return sched_getaffinity(thread, sizeof cores, cores.sets) == 0
               ? CPU_COUNT_S(sizeof cores, cores.sets)
               : 0;
}

/* In a program that started with OMP_PROC_BIND set, and has no OpenMP team yet. */
static bool openblas_has_all_cores(void) {
    bool right = cores_of(0) == 1 && gb_usable_cores() > 1 && multiply_on(2) == GB_OK;
    int others = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        others += thread > 0 && cores_of(thread) >= gb_usable_cores();
    }
    if (threads)
        closedir(threads);
    return right && others > 0 && cores_of(0) == 1;
}

static bool starts_again_bound(void) {
    return setenv("OMP_PROC_BIND", "true", 1) == 0 && setenv("OMP_PLACES", "threads", 1) == 0 &&
           execl("/proc/self/exe", "test_threads", "bound", NULL) == 0;
}

static void a_pinned_caller_does_not_pin_the_library(void **state) {
    (void)state;
    need_no_emulator();
    gb_library *openblas = NULL;
    assert_ok(gb_cpu_library(test_cpu()->context, GB_BLAS_ROUTINES, &openblas));
    if (gb_usable_cores() < 2 || !openblas->has_own_threads)
        skip();
    expect_in_child(starts_again_bound);
}

int main(int count, char **words) {
    (void)words;
    if (count > 1)
        return openblas_has_all_cores() ? CHILD_PASSED : EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sides_of_a_fork_have_their_threads),
        cmocka_unit_test(a_team_shrinks_to_the_address_space),
        cmocka_unit_test(a_team_shrinks_to_the_limit_on_tasks),
        cmocka_unit_test(a_product_shrinks_its_threads_or_is_refused),
        cmocka_unit_test(a_transform_never_runs_out_inside_fftw),
        cmocka_unit_test(a_child_goes_on_with_its_parents_libraries_and_plans),
        cmocka_unit_test(a_pinned_caller_does_not_pin_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
