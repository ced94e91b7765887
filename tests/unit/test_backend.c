/* What back ends are built from, and the CPU's aids to measuring. */
#include "base/files.h"
#include "base/status.h"
#include "compute/cpu/caches.h"
#include "compute/device/diagnosis.h"
#include "compute/device/kept.h"
#include "tests/support/backend_tests.h"
#include "tests/support/scratch.h"

#include <libgen.h>
#include <stdio.h>

static char released[8];

static gb_status note_release(void *state) {
    char name = *(char *)state;
    released[strlen(released)] = name;
    return name == 'b' ? gb_fail(GB_FAILED, "b is stuck") : GB_OK;
}

static void kept_state_is_released_once_despite_failures(void **state) {
    (void)state;
    static const gb_kept_kind kinds[] = {
        {1, note_release, false}, {1, note_release, false}, {1, note_release, true}};
    gb_kept *kept = NULL;
    for (int i = 0; i < 3; i++)
        *(char *)gb_kept_state(&kept, &kinds[i]) = (char)('a' + i);
    assert_refused(gb_trim_kept(&kept), GB_FAILED, "b is stuck");
    assert_string_equal(released, "ba");
    assert_int_equal(*(char *)gb_kept_state(&kept, &kinds[2]), 'c');
    assert_ok(gb_release_kept(&kept));
    assert_string_equal(released, "bac");
    assert_null(kept);
}

static void describe_cache(int core, int cache, const char *name, const char *text) {
    char path[128];
    snprintf(path, sizeof path, "sys/devices/system/cpu/cpu%d/cache/index%d/%s", core, cache, name);
    assert_ok(io_make_folders(dirname((char *)scratch_path(path))));
    scratch_text(path, text);
}

static void a_shared_cache_is_counted_once(void **state) {
    (void)state;
    int count = 0;
    gb_cached_core *cores = gb_list_caches(scratch_path(""), &count);
    for (int i = 0; i < count; i++) {
        char own[16];
        snprintf(own, sizeof own, "%d\n", cores[i].number);
        assert_true(cores[i].bytes >= 1 << 20); /* assumed, for want of a description */
        describe_cache(cores[i].number, 0, "size", "48K\n");
        describe_cache(cores[i].number, 0, "shared_cpu_list", own);
        describe_cache(cores[i].number, 1, "size", "30720K\n");
        describe_cache(cores[i].number, 1, "shared_cpu_list", "0-8191\n");
    }
    free(cores);
    cores = gb_list_caches(scratch_path(""), &count);
    for (int i = 0; i < count; i++)
        assert_int_equal(cores[i].bytes, (48 << 10) + (30720 << 10) / count);
    free(cores);
}

static void measuring_leaves_data_alone(void **state) {
    (void)state;
    expect_measuring_leaves_data_alone(test_cpu());
}

static void a_kernels_fault_blames_nobody(void **state) {
    (void)state;
    static const int errors[] = {700, 710, 716, 719};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        assert_refused(gb_diagnose(&(gb_cuda_failure){.error = errors[i]}), GB_FAILED,
                       "compute-sanitizer");
        assert_null(strstr(gb_last_error(), "bug"));
    }
}

static void an_old_card_is_told_what_it_lacks(void **state) {
    (void)state;
    assert_ok(gb_require_architecture(75, 75, "it"));
    assert_refused(gb_require_architecture(70, 75, "it"), GB_UNSUPPORTED,
                   "7.5 or later, and this one has 7.0");
    assert_ok(gb_check_toolkit(70, 12090));
    assert_ok(gb_check_toolkit(75, 13000));
    assert_refused(gb_check_toolkit(70, 13000), GB_UNAVAILABLE, "CUDA 12, and CUDA_ARCHS=70");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kept_state_is_released_once_despite_failures),
        cmocka_unit_test(a_shared_cache_is_counted_once),
        cmocka_unit_test(measuring_leaves_data_alone),
        cmocka_unit_test(a_kernels_fault_blames_nobody),
        cmocka_unit_test(an_old_card_is_told_what_it_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
