/* Launches are sized for a display's watchdog, by the card's speed. On a large card only huge
 * problems are cut up, so here the plug-in is told that it has one slow multiprocessor. */
#include "compute/device/device.h"
#include "tests/support/svm_properties.h"
#include "tests/support/testing.h"

#if __has_include(<cuda_runtime_api.h>)
#include "compute/cuda/context.h"
#endif

static void shrink(gb_device *gpu) {
#ifdef GB_CUDA_CONTEXT_H
    gb_cuda *cuda = gpu->context;
    cuda->multiprocessors = 1;
    cuda->architecture = 75;
#else
    (void)gpu;
    skip();
#endif
}

/* A launch holds only a few steps of this problem, and the proof takes many batches of rows. */
static void short_launches_take_no_more_steps(void **state) {
    (void)state;
    gb_device *gpu = test_gpu();
    svm_recipe recipe = {.rows = 3001, .features = 2000};
    gb_svm_parameters parameters = gb_svm_defaults(recipe.features);
    parameters.c = 100;
    parameters.gamma /= 20;
    gb_svm_solution whole = svm_require_optimum(gpu, recipe, parameters);
    shrink(gpu);
    gb_svm_solution cut_up = svm_require_optimum(gpu, recipe, parameters);
    assert_string_equal(cut_up.solver, "projected-gradient");
    assert_in_range(cut_up.iterations, 20, whole.iterations * 3 / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(short_launches_take_no_more_steps)};
    return cmocka_run_group_tests_name("the GPU's SVM on a small card", tests, NULL, NULL);
}
