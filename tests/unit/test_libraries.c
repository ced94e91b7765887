/* The CPU's libraries: which one a call reaches, their settings, and those that are unfit. */
#include "base/cgroup.h"
#include "base/folders.h"
#include "compute/device/device.h"
#include "compute/providers/provider.h"
#include "harness/measure/entrants.h"
#include "tests/support/algebra_tests.h"
#include "tests/support/child.h"
#include "tests/support/dense_tests.h"
#include "tests/support/scratch.h"

#include <dlfcn.h>
#include <math.h>
#include <unistd.h>

static const char *path_under(const char *variable, const char *otherwise, const char *name) {
    static char path[PATH_MAX];
    assert_ok(path_join(path, getenv(variable) ? getenv(variable) : otherwise, name));
    return path;
}

#define FAKE(name) path_under("GPUBENCH_BUILD", "build", "tests/libraries/" name ".so")

static gb_device *device_with(const char *library) {
    gb_device *cpu = NULL;
    assert_ok(gb_open_cpu(&cpu));
    assert_ok(gb_use_library(cpu, library));
    return cpu;
}

static gb_library *serving(gb_device *cpu, gb_routines routines) {
    gb_library *library = NULL;
    assert_ok(gb_cpu_library(cpu->context, routines, &library));
    return library;
}

static void collect(void *sink, const char *name, const char *value) {
    char *text = sink;
    snprintf(text + strlen(text), PATH_MAX - strlen(text), "%s=%s\n", name, value);
}

static bool corrects_the_kernel(void) {
    char facts[PATH_MAX] = "", warnings[PATH_MAX] = "";
    (void)unsetenv("OPENBLAS_CORETYPE");
    gb_device *cpu = device_with(FAKE("old_openblas"));
    return gb_describe_library(cpu, GB_BLAS_ROUTINES, "old", collect, facts) == GB_OK &&
           gb_audit_library(cpu, GB_BLAS_ROUTINES, collect, warnings) == GB_OK &&
           strstr(facts, "old_kernel_replaced=Prescott") && !strstr(facts, "old_kernel=Prescott") &&
           !*warnings && !getenv("OPENBLAS_CORETYPE");
}

static void a_weak_kernel_that_openblas_picked_is_corrected(void **state) {
    (void)state;
    if (gb_host_vector_level() == GB_VECTOR_BASE)
        skip();
    expect_in_child(corrects_the_kernel);
}

static void libraries_are_placed_by_their_instructions(void **state) {
    (void)state;
    assert_int_equal(gb_openblas_kernel_level("Prescott"), GB_VECTOR_BASE);
    assert_int_equal(gb_openblas_kernel_level("SANDYBRIDGE"), GB_VECTOR_AVX);
    assert_int_equal(gb_openblas_kernel_level("Zen"), GB_VECTOR_AVX2);
    assert_int_equal(gb_openblas_kernel_level("SapphireRapids"), GB_VECTOR_AVX512);
    assert_int_equal(gb_fftw_level("fftw-3.3.10"), GB_VECTOR_BASE);
    assert_int_equal(gb_fftw_level("fftw-3.3.10-sse2-avx"), GB_VECTOR_AVX);
    assert_int_equal(gb_fftw_level("fftw-3.3.10-sse2-avx-avx2-avx2_128-avx512"), GB_VECTOR_AVX512);
}

static void unfit_libraries_are_refused_and_change_nothing(void **state) {
    (void)state;
    gb_device *cpu = test_cpu();
    assert_refused(gb_use_library(cpu, "nameless"), GB_UNAVAILABLE, "no library called");
    assert_refused(gb_use_library(cpu, scratch_text("text.so", "text")), GB_UNAVAILABLE,
                   "not load");
    assert_refused(gb_use_library(cpu, "libm.so.6"), GB_UNSUPPORTED, "has no routines");
    assert_int_equal(setenv("PLAIN_BLAS_FAULT", "wide", 1), 0);
    assert_refused(gb_use_library(cpu, FAKE("plain_blas")), GB_UNSUPPORTED, "64-bit integers");
    assert_int_equal(unsetenv("PLAIN_BLAS_FAULT"), 0);
    expect_product(cpu, IN_PAGEABLE, (gb_matmul_shape){5, 6, 7, GB_F64});
}

static void a_call_reaches_its_own_devices_library(void **state) {
    (void)state;
    gb_device *cpu = device_with(FAKE("plain_blas"));
    const int *calls = gb_library_symbol(serving(cpu, GB_BLAS_ROUTINES), "plain_blas_calls");
    expect_product(test_cpu(), IN_PAGEABLE, (gb_matmul_shape){5, 6, 7, GB_F32});
    assert_int_equal(*calls, 0);
    expect_product(cpu, IN_PAGEABLE, (gb_matmul_shape){5, 6, 1, GB_F32});
    assert_true(*calls > 0);
    assert_int_equal(gb_threads_used(cpu), 1);
    assert_null(dlsym(RTLD_DEFAULT, "cblas_sgemm"));

    double value = 1, product = 0;
    assert_refused(
        gb_matmul(cpu, GB_HOST, &(gb_matmul_shape){1, 1, 1, GB_F64}, &value, &value, &product),
        GB_UNSUPPORTED, "that precision");
    assert_string_equal(serving(cpu, GB_FFT_ROUTINES)->name, "fftw");
    assert_null(serving(cpu, GB_SPARSE_ROUTINES));
    gb_close(cpu);
}

static void the_threads_that_ran_are_told_and_the_hosts_put_back(void **state) {
    (void)state;
    gb_library *openblas = serving(test_cpu(), GB_BLAS_ROUTINES);
    openblas->provider->swap_threads(openblas, 1000);
    int most = openblas->provider->swap_threads(openblas, 1);
    assert_ok(gb_set_threads(test_cpu(), most + 1));
    expect_product(test_cpu(), IN_PAGEABLE, (gb_matmul_shape){5, 6, 7, GB_F32});
    assert_int_equal(gb_threads_used(test_cpu()), most);
    assert_int_equal(openblas->provider->threads(openblas), 1);
    assert_ok(gb_set_threads(test_cpu(), 1));
}

static void only_other_libraries_get_a_time_limit_unasked(void **state) {
    (void)state;
    entrant usual = {.library = &(cpu_library){.is_default = true}};
    entrant other = {.library = &(cpu_library){.is_default = false}};
    assert_true(entrant_time_limit(&usual, 0, 1) == 0 && entrant_time_limit(&other, 5, 1) == 5);
    assert_true(entrant_time_limit(&other, 0, 100) > 100 * gb_usable_cores());
    assert_true(entrant_time_limit(&other, 0, NAN) == 0);
}

/* scripts/setup.sh puts them there. */
static gb_device *device_with_real(const char *file) {
    const char *path = path_under("GPUBENCH_TEST_LIBRARIES", "build/test-libraries", file);
    if (access(path, F_OK) != 0 && !getenv("GPUBENCH_REQUIRE_LIBRARIES"))
        skip();
    return device_with(path);
}

static void expect_to_serve(gb_device *cpu, gb_routines routines, const char *name) {
    Dl_info symbol;
    const gb_library *library = serving(cpu, routines);
    assert_string_equal(library->name, name);
    assert_true(dladdr(routines == GB_FFT_ROUTINES ? (void *)library->fftw[0].execute
                                                   : (void *)library->cblas.sgemm,
                       &symbol));
    assert_non_null(strstr(basename(symbol.dli_fname), name));
}

static void expect_right_on_three_threads(gb_device *cpu) {
    assert_ok(gb_set_threads(cpu, 3));
    expect_product(cpu, IN_PAGEABLE, (gb_matmul_shape){150, 140, 130, GB_F32});
    assert_int_equal(gb_threads_used(cpu), 3);
    assert_ok(gb_set_threads(cpu, 1));
    expect_small_shapes(cpu);
    gb_close(cpu);
}

static void blis_serves_products(void **state) {
    (void)state;
    gb_device *cpu = device_with_real("lib/libblis.so.4");
    expect_to_serve(cpu, GB_BLAS_ROUTINES, "blis");
    expect_right_on_three_threads(cpu);
}

static bool stays_on_one_thread(void) {
    enum { POINTS = 1 << 18 };
    static _Alignas(64) float in[2 * POINTS], out[2 * POINTS];
    double before = gb_read_number("/proc/self/status", "Threads:", 0);
    gb_device *cpu = device_with_real("lib/libmkl_rt.so.3");
    bool works = gb_set_threads(cpu, 1) == GB_OK;
    for (size_t call = 0; works && call < 4; call++) { /* each shape twice */
        gb_fft_shape shape = {POINTS / (1 + call / 2), 1 + call / 2, GB_F32, false};
        works = gb_fft(cpu, GB_HOST, &shape, in, out) == GB_OK;
    }
    return works && gb_read_number("/proc/self/status", "Threads:", 0) == before;
}

static void mkl_serves_every_operation(void **state) {
    (void)state;
#ifndef __x86_64__
    skip();
#endif
    gb_device *cpu = device_with_real("lib/libmkl_rt.so.3");
    expect_to_serve(cpu, GB_BLAS_ROUTINES, "mkl");
    expect_to_serve(cpu, GB_FFT_ROUTINES, "mkl");
    assert_non_null(serving(cpu, GB_SPARSE_ROUTINES));
    expect_in_child(stays_on_one_thread);
    assert_ok(gb_set_threads(cpu, 1));
    expect_small_systems(cpu);
    expect_bad_systems_refused(cpu);
    expect_small_sparse_systems(cpu);
    expect_odd_sparse_matrices(cpu);
    expect_cg_failures_explained(cpu);
    expect_right_on_three_threads(cpu);
    expect_to_serve(test_cpu(), GB_BLAS_ROUTINES, "openblas");
    expect_to_serve(test_cpu(), GB_FFT_ROUTINES, "fftw");
    expect_transform(test_cpu(), IN_PAGEABLE, (gb_fft_shape){360, 2, GB_F32, false});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_weak_kernel_that_openblas_picked_is_corrected),
        cmocka_unit_test(libraries_are_placed_by_their_instructions),
        cmocka_unit_test(unfit_libraries_are_refused_and_change_nothing),
        cmocka_unit_test(a_call_reaches_its_own_devices_library),
        cmocka_unit_test(the_threads_that_ran_are_told_and_the_hosts_put_back),
        cmocka_unit_test(only_other_libraries_get_a_time_limit_unasked),
        cmocka_unit_test(blis_serves_products),
        cmocka_unit_test(mkl_serves_every_operation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
