/* The product, the sum and the FFT on the CPU, and the public functions' refusals. */
#include "compute/device/diagnosis.h"
#include "tests/support/dense_tests.h"

#include <omp.h>

static void small_shapes_are_right_on_any_threads(void **state) {
    (void)state;
    for (int threads = 1; threads <= 3; threads += 2) {
        assert_ok(gb_set_threads(test_cpu(), threads));
        expect_small_shapes(test_cpu());
    }
}

static void the_callers_thread_counts_are_left_alone(void **state) {
    (void)state;
    omp_set_num_threads(5);
    assert_ok(gb_set_threads(test_cpu(), 2));
    expect_product(test_cpu(), IN_PAGEABLE, (gb_matmul_shape){70, 70, 70, GB_F32});
    expect_transform(test_cpu(), IN_PAGEABLE, (gb_fft_shape){4096, 1, GB_F32, false});
    assert_int_equal(omp_get_max_threads(), 5);
}

static void a_plan_that_was_cut_short_says_so_and_works(void **state) {
    (void)state;
    gb_fft_shape large = {30030, 1, GB_F32, false}, small = {16, 1, GB_F32, false};
    assert_ok(gb_set_threads(test_cpu(), 1));
    assert_refused(gb_fft_plan(test_cpu(), &large, 1e-6), GB_NOT_CONVERGED, "stopped");
    expect_transform(test_cpu(), IN_PAGEABLE, large);
    assert_ok(gb_fft_plan(test_cpu(), &small, 600));
    assert_ok(gb_trim(test_cpu()));
    assert_ok(gb_fft_plan(test_cpu(), &small, 1e-9)); /* from wisdom */
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    float values[8] = {0};
    size_t huge = (size_t)1 << 40;
    assert_refused(gb_matmul(test_cpu(), GB_HOST, &(gb_matmul_shape){huge, huge, 1, GB_F32}, values,
                             values, values),
                   GB_INVALID, "too large");
    assert_refused(gb_matmul(test_cpu(), GB_HOST, &(gb_matmul_shape){huge, 1, 1, GB_F32}, values,
                             values, values),
                   GB_UNSUPPORTED, "at most");
    assert_refused(gb_add(test_cpu(), GB_HOST, GB_F32, 1, values, NULL, values), GB_INVALID,
                   "NULL");
    assert_refused(gb_add(test_cpu(), GB_HOST, (gb_precision)7, 1, values, values, values),
                   GB_INVALID, "precision");
    assert_refused(
        gb_fft(test_cpu(), GB_HOST, &(gb_fft_shape){2, 1, GB_F32, false}, values, values + 2),
        GB_INVALID, "overlap");
    assert_refused(gb_set_threads(test_cpu(), 0), GB_INVALID, "thread count");
}

static void cuda_errors_are_told_apart(void **state) {
    (void)state;
    static const struct {
        int error, driver;
        gb_status status;
        const char *words;
    } errors[] = {{35, 0, GB_UNAVAILABLE, "no NVIDIA driver"},
                  {35, 12040, GB_UNAVAILABLE, "supports CUDA 12.4, but the plug-in needs 13.0"},
                  {34, 0, GB_UNAVAILABLE, "stub"},
                  {100, 13000, GB_UNAVAILABLE, "no CUDA card"},
                  {209, 13000, GB_UNAVAILABLE, "CUDA_ARCHS"},
                  {222, 13000, GB_UNAVAILABLE, "PTX"},
                  {803, 13000, GB_UNAVAILABLE, "reboot"},
                  {804, 13000, GB_UNAVAILABLE, "compat"},
                  {702, 13000, GB_FAILED, "watchdog"},
                  {2, 13000, GB_NO_MEMORY, "out of GPU memory"},
                  {999, 13000, GB_FAILED, "call failed: text (CUDA error 999)"}};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        gb_cuda_failure failure = {errors[i].error, "text", "call", errors[i].driver, 13000};
        assert_refused(gb_diagnose(&failure), errors[i].status, errors[i].words);
    }
}

static void overlapping_arrays_give_no_wrong_result(void **state) {
    (void)state;
    expect_overlaps_handled(test_cpu());
}

static void split32_runs_as_f32_and_says_so(void **state) {
    (void)state;
    expect_product(test_cpu(), IN_PAGEABLE, (gb_matmul_shape){5, 6, 7, GB_SPLIT32});
    assert_non_null(gb_matmul_fallback());
    expect_product(test_cpu(), IN_PAGEABLE, (gb_matmul_shape){5, 6, 7, GB_F32});
    assert_null(gb_matmul_fallback());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_shapes_are_right_on_any_threads),
        cmocka_unit_test(the_callers_thread_counts_are_left_alone),
        cmocka_unit_test(a_plan_that_was_cut_short_says_so_and_works),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(cuda_errors_are_told_apart),
        cmocka_unit_test(overlapping_arrays_give_no_wrong_result),
        cmocka_unit_test(split32_runs_as_f32_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
