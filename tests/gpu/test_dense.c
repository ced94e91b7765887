/* The product, the sum and the FFT on the card, by each route that their size can choose. */
#include "base/host.h"
#include "tests/support/backend_tests.h"
#include "tests/support/dense_tests.h"

static void small_shapes_are_right(void **state) {
    (void)state;
    expect_small_shapes(test_gpu());
}

static void slabs_and_panels_are_right(void **state) {
    (void)state;
    static const gb_matmul_shape shapes[] = {{1301, 3333, 1103, GB_F32},
                                             {3001, 200, 1500, GB_F32},
                                             {700, 5001, 650, GB_F64},
                                             {1, 9000, 700, GB_F32},
                                             {900, 9000, 1, GB_F32}};
    for (test_place place = IN_PAGEABLE; place <= IN_PINNED; place++) {
        for (size_t i = 0; i < GB_COUNT_OF(shapes); i++)
            expect_product(test_gpu(), place, shapes[i]);
        expect_sum(test_gpu(), place, GB_F32, 5000003, 1);
        expect_transform(test_gpu(), place, (gb_fft_shape){1000, 1501, GB_F32, false});
        expect_transform(test_gpu(), place, (gb_fft_shape){1 << 19, 1, GB_F64, true});
        expect_fftn(test_gpu(), place, (gb_fftn_shape){2, {33, 35}, 1501, 1, GB_F32, .real = true});
        expect_fftn(test_gpu(), place, (gb_fftn_shape){1, {50}, 90, 200, GB_F64, .inverse = true});
    }
}

static void tf32_keeps_its_own_tolerance(void **state) {
    (void)state;
    float one = 1, product = 0;
    if (gb_matmul(test_gpu(), GB_HOST, &(gb_matmul_shape){1, 1, 1, GB_TF32}, &one, &one,
                  &product) == GB_UNSUPPORTED)
        skip();
    expect_product(test_gpu(), IN_PAGEABLE, (gb_matmul_shape){256, 256, 256, GB_TF32});
    expect_product(test_gpu(), IN_PAGEABLE, (gb_matmul_shape){256, 256, 256, GB_F32});
}

static void one_staging_thread_is_enough(void **state) {
    (void)state;
    assert_ok(gb_set_threads(test_gpu(), 1));
    expect_product(test_gpu(), IN_PAGEABLE, (gb_matmul_shape){900, 3000, 700, GB_F32});
    assert_ok(gb_set_threads(test_gpu(), gb_usable_cores()));
}

static void more_plans_than_are_kept_still_work(void **state) {
    (void)state;
    for (size_t i = 0; i < 40; i++)
        expect_transform(test_gpu(), ON_CARD, (gb_fft_shape){16, 1 + i % 20, GB_F32, false});
}

static void too_much_memory_is_refused_and_forgotten(void **state) {
    (void)state;
    void *memory = NULL;
    assert_refused(gb_allocate(test_gpu(), GB_DEVICE, (size_t)1 << 50, &memory), GB_NO_MEMORY,
                   "GPU memory");
    expect_sum(test_gpu(), ON_CARD, GB_F32, 100, 0);
}

static void work_beyond_the_free_memory_is_tiled(void **state) {
    (void)state;
    static const gb_matmul_shape shapes[] = {{4100, 4301, 3999, GB_F32}, {500, 40000, 450, GB_F32}};
    size_t available = 0, left = (size_t)128 << 20;
    void *ballast = NULL;
    /* Once with room, so that cuBLAS and cuFFT have loaded their kernels. */
    expect_product(test_gpu(), IN_PINNED, shapes[0]);
    expect_transform(test_gpu(), IN_PINNED, (gb_fft_shape){1024, 100, GB_F32, false});
    assert_ok(gb_trim(test_gpu()));
    assert_ok(gb_available_memory(test_gpu(), &available));
    assert_ok(gb_allocate(test_gpu(), GB_DEVICE, available - left, &ballast));
    expect_product(test_gpu(), IN_PAGEABLE, shapes[0]);
    expect_product(test_gpu(), IN_PINNED, shapes[1]);
    expect_sum(test_gpu(), IN_PAGEABLE, GB_F64, 6000001, 0);
    expect_transform(test_gpu(), IN_PAGEABLE, (gb_fft_shape){1024, 9001, GB_F32, false});
    assert_ok(gb_free(test_gpu(), GB_DEVICE, ballast));
}

static void overlapping_arrays_give_no_wrong_result(void **state) {
    (void)state;
    expect_overlaps_handled(test_gpu());
}

static void measuring_leaves_data_alone(void **state) {
    (void)state;
    expect_measuring_leaves_data_alone(test_gpu());
}

static void idle_buffers_give_way_to_an_fft(void **state) {
    (void)state;
    enum { POINTS = 1 << 24, BYTES = 8 * POINTS }; /* the plan's work area is as large */
    gb_fft_shape shape = {POINTS, 1, GB_F32, false};
    char *arrays = NULL, *ballast = NULL;
    size_t available = 0;
    assert_ok(gb_allocate(test_gpu(), GB_DEVICE, 2 * (size_t)BYTES, (void **)&arrays));
    assert_ok(
        gb_fft(test_gpu(), GB_DEVICE, &shape, arrays, arrays + BYTES)); /* loads its kernels */
    assert_ok(gb_trim(test_gpu()));
    /* This product leaves 192 MiB of kept buffers, and the ballast then 64 MiB beside them. */
    expect_product(test_gpu(), IN_PINNED, (gb_matmul_shape){6144, 1, 8192, GB_F32});
    assert_ok(gb_available_memory(test_gpu(), &available));
    assert_ok(gb_allocate(test_gpu(), GB_DEVICE, available - 2 * (size_t)BYTES, (void **)&ballast));
    assert_ok(gb_fft(test_gpu(), GB_DEVICE, &shape, arrays, arrays + BYTES));
    assert_ok(gb_free(test_gpu(), GB_DEVICE, ballast));
    assert_ok(gb_free(test_gpu(), GB_DEVICE, arrays));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_shapes_are_right),
        cmocka_unit_test(slabs_and_panels_are_right),
        cmocka_unit_test(tf32_keeps_its_own_tolerance),
        cmocka_unit_test(one_staging_thread_is_enough),
        cmocka_unit_test(more_plans_than_are_kept_still_work),
        cmocka_unit_test(too_much_memory_is_refused_and_forgotten),
        cmocka_unit_test(work_beyond_the_free_memory_is_tiled),
        cmocka_unit_test(overlapping_arrays_give_no_wrong_result),
        cmocka_unit_test(measuring_leaves_data_alone),
        cmocka_unit_test(idle_buffers_give_way_to_an_fft),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
