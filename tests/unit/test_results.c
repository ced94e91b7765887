/* The results model: implementations, copies, and files that grow. */
#include "base/files.h"
#include "base/options.h"
#include "cli/command.h"
#include "cli/verdict.h"
#include "report/progress.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static void add(results *run, case_result *measured, const char *timing, const char *name,
                timing_status status, double seconds) {
    timing_result one = timing_blank(name, status);
    one.seconds.value = seconds;
    one.reason = status == STATUS_OK ? NULL : name;
    one.samples = (series){&seconds, status == STATUS_OK};
    assert_ok(case_add_implementation(run, measured, timing, &one));
}

static void a_timing_is_its_fastest_implementation_that_passed(void **state) {
    (void)state;
    results run = {0};
    case_result measured = {0};
    add(&run, &measured, TIMING_GPU, "crashes", STATUS_FAILED, NAN);
    add(&run, &measured, TIMING_GPU, "cheats", STATUS_WRONG, 0.1);
    add(&run, &measured, TIMING_GPU, "refuses", STATUS_SKIPPED, NAN);
    assert_int_equal(case_timing(&measured, TIMING_GPU)->status, STATUS_WRONG);
    assert_string_equal(case_timing(&measured, TIMING_GPU)->reason, "cheats");
    assert_null(case_timing(&measured, TIMING_GPU)->implementation);
    add(&run, &measured, TIMING_GPU, "naive", STATUS_OK, 4);
    add(&run, &measured, TIMING_GPU, "tiled", STATUS_OK, 2);
    add(&run, &measured, TIMING_CPU, "loop", STATUS_OK, 8);
    const timing_result *gpu = &measured.timings.items[1];
    assert_string_equal(gpu->implementation, "tiled");
    assert_true(gpu->speedup.value == 4 && !gpu->reason);
    assert_true(timings_get(&gpu->implementations, "naive")->speedup.value == 2);
    add(&run, &measured, TIMING_GPU, "tiled", STATUS_FAILED, NAN);
    assert_string_equal(case_timing(&measured, TIMING_GPU)->implementation, "naive");
    assert_int_equal(case_timing(&measured, "gpu-graph")->status, STATUS_ABSENT);
    results_free(&run);
}

static void put_case(results *run, size_t number) {
    case_result measured = {.workload = "w", .precision = "f32"};
    assert_ok(results_text(run, &measured.id, "w/f32/%zu", number));
    measured.size = measured.id + strlen("w/f32/");
    add(run, &measured, TIMING_CPU, "first", STATUS_OK, (double)number);
    add(run, &measured, TIMING_CPU, number % 70 ? "second" : "rare", STATUS_OK, 1e3);
    assert_ok(results_put_case(run, &measured));
}

static void a_broken_implementation_fails_the_run_unless_it_is_optional(void **state) {
    (void)state;
    results run = {0};
    put_case(&run, 1);
    assert_int_equal(verdict_announce(&run, false, 0), EXIT_DONE);
    add(&run, run.cases, TIMING_CPU, "second", STATUS_WRONG, NAN);
    assert_int_equal(verdict_announce(&run, false, 0), EXIT_FAILED);
    timings_find(&run.cases->timings.items->implementations, "second")->optional = true;
    assert_int_equal(verdict_announce(&run, false, 0), EXIT_DONE);
    results_free(&run);
}

static void a_copy_outlives_its_source(void **state) {
    (void)state;
    results source = {0}, run = {0};
    case_result copy;
    put_case(&source, 5);
    assert_ok(case_copy(&run, source.cases, &copy));
    timing_result *original = source.cases->timings.items->implementations.items;
    original->samples.values[0] = 0;
    results_free(&source);
    const timing_result *first = timings_get(&copy.timings.items->implementations, "first");
    assert_string_equal(copy.id, "w/f32/5");
    assert_true(first->samples.count == 1 && first->samples.values[0] == 5);
    results_free(&run);
}

static char *rendered(const results *run, int format) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    assert_ok(report_write(out, format, &(report_input){.runs = run, .count = 1}));
    assert_int_equal(fclose(out), 0);
    return text;
}

static void assert_file_holds(const char *path, int format, const results *run) {
    char *found = NULL, *expected = rendered(run, format);
    results read = {0};
    if (format == choice_index(report_formats, "json")) {
        assert_ok(results_read_to_resume(path, &read));
        found = rendered(&read, format);
    } else {
        assert_ok(io_read_file(path, SIZE_MAX / 2, &found, NULL));
    }
    assert_string_equal(found, expected);
    results_free(&read);
    free(found);
    free(expected);
}

static void grow_a_file(const char *format_name) {
    int format = choice_index(report_formats, format_name);
    char *folder = strdup(scratch_path(format_name)), *path = NULL;
    assert_int_equal(mkdir(folder, ACCESSPERMS), 0);
    assert_true(asprintf(&path, "%s/run", folder) > 0);
    report_progress progress = {0};
    results run = {0};
    while (run.case_count < 63)
        put_case(&run, run.case_count + 1);
    while (run.case_count < 76) {
        put_case(&run, run.case_count + 1);
        if (run.case_count % 3 == 0)
            assert_ok(results_add_warning(&run, "code", run.cases[run.case_count - 1].id));
        assert_ok(
            report_save_progress(&progress, path, format, &run, &run.cases[run.case_count - 1]));
        assert_file_holds(path, format, &run);
        if (run.case_count == 73) { /* an earlier case changes, as in a resumed run */
            add(&run, run.cases, TIMING_CPU, "first", STATUS_FAILED, NAN);
            assert_ok(report_save_progress(&progress, path, format, &run, run.cases));
            if (strcmp(format_name, "csv") == 0) /* it has both rows until all is written */
                assert_ok(report_save_progress(&progress, path, format, &run, NULL));
        }
    }
    report_end_progress(&progress);
    assert_file_holds(path, format, &run);
    assert_int_equal(scratch_count(folder), 1);
    results_free(&run);
    free(path);
    free(folder);
}

static void a_growing_file_is_whole_after_every_case(void **state) {
    (void)state;
    grow_a_file("json");
    grow_a_file("csv");
}

static gb_status put_text(FILE *out, const void *text) {
    fputs(text, out);
    return GB_OK;
}

static gb_status fail_midway(FILE *out, const void *text) {
    fputs(text, out);
    return GB_FAILED;
}

static void assert_content(const char *path, const char *expected) {
    char *text = NULL;
    assert_ok(io_read_file(path, 100, &text, NULL));
    assert_string_equal(text, expected);
    free(text);
}

static ino_t grow(io_growing_file *file, const char *text) {
    struct stat facts = {0};
    assert_ok(io_grow(file, scratch_path("grown"), put_text, NULL, text));
    assert_int_equal(stat(scratch_path("grown"), &facts), 0);
    return facts.st_ino;
}

static void two_copies_take_turns_and_no_reader_sees_one_change(void **state) {
    (void)state;
    io_growing_file file = {0};
    ino_t first = grow(&file, "a");
    assert_int_not_equal(grow(&file, "b"), first);
    assert_true(file.spare.is_open);
    assert_int_equal(grow(&file, "c"), first);
    assert_int_equal(link(scratch_path("grown"), scratch_path("backup")), 0);
    grow(&file, "d");
    FILE *reader = fopen(scratch_path("grown"), "re");
    grow(&file, "e");
    grow(&file, "f");
    char seen[8] = "";
    assert_non_null(fgets(seen, sizeof seen, reader));
    assert_int_equal(fclose(reader), 0);
    assert_string_equal(seen, file.sees_readers ? "abcd" : "abcdef");
    assert_content(scratch_path("backup"), "abc");
    assert_int_equal(io_grow(&file, scratch_path("grown"), fail_midway, NULL, "g"), GB_FAILED);
    assert_content(scratch_path("grown"), "abcdef");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timing_is_its_fastest_implementation_that_passed),
        cmocka_unit_test(a_broken_implementation_fails_the_run_unless_it_is_optional),
        cmocka_unit_test(a_copy_outlives_its_source),
        cmocka_unit_test(a_growing_file_is_whole_after_every_case),
        cmocka_unit_test(two_copies_take_turns_and_no_reader_sees_one_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
