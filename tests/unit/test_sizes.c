#include "harness/plan/sizes.h"
#include "harness/workloads.h"
#include "tests/support/testing.h"

static size_list list;

static gb_status parse(const char *workload_name, const char *text) {
    assert_ok(workloads_start());
    return sizes_parse(text, &find_workload(workload_name)->view, &list);
}

static void expect(const char *workload_name, const char *text, const char *expected) {
    char all[1024] = "", size[SIZE_TEXT];
    assert_ok(parse(workload_name, text));
    for (size_t i = 0; i < list.count; i++) {
        size_format(&list.items[i], size);
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", i ? " " : "", size);
    }
    assert_string_equal(all, expected);
}

static void lists_and_ranges_are_read(void **state) {
    (void)state;
    expect("matmul", "500, 5000 ", "500 5000");
    expect("matmul", "1000:5000:1000,7", "1000 2000 3000 4000 5000 7");
    expect("matmul", "256:8192:x2", "256 512 1024 2048 4096 8192");
    expect("matmul", "100:340:x1.5", "100 150 225 338");
    expect("matmul", "3x4X5,6x6x6", "3x4x5 6");
    expect("add", "3x4,5x5", "3x4 5");
    expect("fft", "1024x32,1024 \u00d7 8,2*3", "32768 8192 6");
    expect("fft", "1024x8:1024x128:x4", "8192 32768 131072");
}

static void bad_lists_name_the_cause(void **state) {
    (void)state;
    static const char *const refused[][2] = {{"0", "positive"},
                                             {"-5", "positive"},
                                             {"abc", "'abc'"},
                                             {"5.5", "whole"},
                                             {"500,,800", "empty"},
                                             {"500,", "empty"},
                                             {"1,024", "thousands"},
                                             {"99999999999999999999999", "too large"},
                                             {"3x4", "MxKxN"},
                                             {"1x2x3x4", "MxKxN"},
                                             {"1x2x3x4x5x6x7x8x9", "at most 8"},
                                             {"10:5:1", "below"},
                                             {"1000:1000:5000", "step last"},
                                             {"1:10", "needs a step"},
                                             {"1:10:x1", "above 1"},
                                             {"1:100000:1", "at most"},
                                             {"1x2x3:9:1", "single numbers"},
                                             {"500 800", "'500 800'"}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_refused(parse("matmul", refused[i][0]), GB_INVALID, refused[i][1]);
    assert_refused(parse("fft", "4294967296x4294967296"), GB_INVALID, "too large");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_ranges_are_read),
        cmocka_unit_test(bad_lists_name_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
