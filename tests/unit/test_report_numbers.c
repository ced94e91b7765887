#include "report/answer.h"
#include "report/numbers.h"
#include "tests/support/testing.h"

#include <math.h>

static estimate within(double value, double share) {
    return (estimate){value, value * (1 - share), value * (1 + share)};
}

static void times_get_a_unit_and_the_digits_that_are_known(void **state) {
    document *page = *state;
    assert_string_equal(format_seconds(page, within(0.082437, 0.01)), "82.4 ms");
    assert_string_equal(format_seconds(page, within(0.082437, 0.2)), "82 ms");
    assert_string_equal(format_seconds(page, rough(0.082437)), "82 ms");
    assert_string_equal(format_seconds(page, within(9.7e-6, 0.001)), "9.70 µs");
    assert_string_equal(format_seconds(page, within(0.99996, 0.001)), "1.00 s");
    assert_string_equal(format_seconds(page, rough(4321)), "4300 s");
    assert_string_equal(format_seconds(page, rough(2e-11)), "0.020 ns");
    assert_null(format_seconds(page, estimate_unknown()));
}

static void small_numbers_never_become_zero(void **state) {
    document *page = *state;
    assert_string_equal(format_speedup(page, rough(0.0018)), "0.0018×");
    assert_string_equal(format_speedup(page, rough(3.14e-6)), "3.1e-6×");
    assert_string_equal(format_share(page, 0.0001), "<1%");
    assert_string_equal(format_spread(page, within(1, 1e-7)), "±0.1%");
    assert_string_equal(format_error(page, 9.6e-7), "1e-6");
    assert_string_equal(format_error(page, 0), "0");
}

static void what_is_printed_stays_close_and_covers_the_interval(void **state) {
    uint64_t seed = 6;
    for (int i = 0; i < 2000; i++) {
        double value = pow(10, 12 * test_uniform(&seed) - 6);
        double below = pow(10, -4 * test_uniform(&seed)), above = pow(10, -4 * test_uniform(&seed));
        estimate measured = {value, value * (1 - below), value * (1 + above)};
        double shown = strtod(format_speedup(*state, measured), NULL);
        double percent = strtod(format_spread(*state, measured) + strlen("±"), NULL);
        assert_true(fabs(shown / value - 1) <= fmax(0.005, fmax(below, above) / 5));
        assert_true(percent >= 100 * fmax(below, above) - 1e-6);
        assert_true(percent <= 100 * fmax(below, above) + 1);
    }
}

static void a_win_needs_the_whole_interval(void **state) {
    (void)state;
    assert_int_equal(race_of((estimate){1.02, 1.01, 1.03}), RACE_WON);
    assert_int_equal(race_of((estimate){1.5, 0.99, 2}), RACE_CLOSE);
    assert_int_equal(race_of((estimate){0.98, 0.97, 0.99}), RACE_LOST);
    assert_int_equal(race_of(rough(1.05)), RACE_CLOSE);
    assert_int_equal(race_of(rough(1.2)), RACE_WON);
    assert_int_equal(race_of(estimate_unknown()), RACE_UNKNOWN);
}

int main(void) {
    document page = {0};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(times_get_a_unit_and_the_digits_that_are_known, &page),
        cmocka_unit_test_prestate(small_numbers_never_become_zero, &page),
        cmocka_unit_test_prestate(what_is_printed_stays_close_and_covers_the_interval, &page),
        cmocka_unit_test(a_win_needs_the_whole_interval),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return document_free(&page) == GB_OK ? failures : 1;
}
