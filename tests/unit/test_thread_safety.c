/* Separate devices in separate threads. `make test` runs this under ThreadSanitizer too, which
 * cannot see inside OpenMP; so there each device has one thread. */
#include "tests/support/child.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

enum { WORKERS = 4, ROUNDS = 24, SIDE = 96, MOST_POINTS = 512 };

#ifdef __SANITIZE_THREAD__
enum { MOST_THREADS = 1 };
#else
enum { MOST_THREADS = 2 };
#endif

/* An impulse has a flat spectrum. */
static bool transforms(gb_device *cpu, size_t points, bool measures) {
    _Alignas(64) float in[2 * MOST_POINTS] = {1}, out[2 * MOST_POINTS] = {0};
    gb_fft_shape shape = {points, 1, GB_F32, false};
    gb_status planned = measures ? gb_fft_plan(cpu, &shape, 1e-4) : GB_OK;
    bool right = (planned == GB_OK || planned == GB_NOT_CONVERGED) &&
                 gb_fft(cpu, GB_HOST, &shape, in, out) == GB_OK;
    for (size_t i = 0; i < 2 * points; i++)
        right = right && fabsf(out[i] - (float)(i % 2 == 0)) < 1e-4F;
    return right;
}

static bool multiplies(gb_device *cpu) {
    float ones[SIDE * SIDE], product[SIDE * SIDE] = {0};
    for (int i = 0; i < SIDE * SIDE; i++)
        ones[i] = 1;
    bool right = gb_matmul(cpu, GB_HOST, &(gb_matmul_shape){SIDE, SIDE, SIDE, GB_F32}, ones, ones,
                           product) == GB_OK;
    for (int i = 0; i < SIDE * SIDE; i++)
        right = right && product[i] == SIDE;
    return right;
}

static bool uses_a_device(int number) {
    gb_device *cpu = NULL;
    bool right = gb_open_cpu(&cpu) == GB_OK &&
                 gb_set_threads(cpu, 1 + number % MOST_THREADS) == GB_OK &&
                 transforms(cpu, MOST_POINTS - (size_t)number, number % 5 == 0) && multiplies(cpu);
    gb_close(cpu);
    return right;
}

static atomic_int taken, failures;

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++)
        failures += !uses_a_device(taken++);
    return unused;
}

static void beside_workers(void (*meanwhile)(void)) {
    pthread_t workers[WORKERS];
    taken = 0;
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_create(&workers[i], NULL, work, NULL), 0);
    if (meanwhile)
        meanwhile();
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_join(workers[i], NULL), 0);
    assert_int_equal(failures, 0);
}

static void devices_load_plan_and_close_side_by_side(void **state) {
    (void)state;
    beside_workers(NULL);
}

static bool uses_devices(void) {
    return uses_a_device(0) && uses_a_device(1);
}

static void fork_often(void) {
    for (int i = 0; i < 4; i++)
        expect_in_child(uses_devices);
}

static void a_child_can_compute_whatever_its_parent_was_doing(void **state) {
    (void)state;
    need_no_emulator();
    need_no_sanitizer(); /* which may hold a lock of its own at the fork */
    beside_workers(fork_often);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_load_plan_and_close_side_by_side),
        cmocka_unit_test(a_child_can_compute_whatever_its_parent_was_doing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
