/* The sampler against subjects with a made-up clock, and the coverage of the intervals. */
#include "harness/measure/sampler.h"
#include "tests/support/testing.h"

#include <math.h>

typedef struct {
    double seconds, noise, first_call;
    uint64_t seed;
    size_t calls;
} subject;

static gb_status take(void *context, size_t calls, sample *taken) {
    subject *self = context;
    taken->seconds = (double)calls * self->seconds * exp(self->noise * test_normal(&self->seed)) +
                     (self->calls ? 0 : self->first_call);
    self->calls += calls;
    return GB_OK;
}

static timing_result measure(subject *self, double max_time, size_t repeats) {
    results owner = {0};
    timing_result timing = timing_blank(TIMING_CPU, STATUS_OK);
    warm_state warm;
    assert_ok(sampler_warm_up((sample_source){take, self}, max_time, &warm));
    assert_ok(sampler_run((sample_source){take, self}, warm.calls_per_sample, max_time, repeats,
                          &owner, &timing));
    results_free(&owner);
    return timing;
}

static void short_calls_are_batched_and_stop_early(void **state) {
    (void)state;
    subject quick = {.seconds = 2e-6, .noise = 0.01, .first_call = 0.2};
    timing_result timing = measure(&quick, 2, 0);
    assert_in_range((size_t)timing.calls_per_sample, 450, 550);
    assert_true(fabs(timing.seconds.value / 2e-6 - 1) < 0.01);
    assert_true(estimate_spread(timing.seconds) <= 0.02);
    assert_in_range(quick.calls, 0.14 / 2e-6, 0.2 / 2e-6); /* warm-up and sampling, by time */
}

static void noise_samples_up_to_the_cap(void **state) {
    (void)state;
    subject noisy = {.seconds = 0.02, .noise = 0.5};
    timing_result timing = measure(&noisy, 2, 0);
    assert_in_range(timing.samples.count, 70, 110);
    assert_true(estimate_spread(timing.seconds) > 0.02);
}

static void long_calls_get_three_samples_and_no_interval(void **state) {
    (void)state;
    subject slow = {.seconds = 30};
    timing_result timing = measure(&slow, 2, 0);
    assert_int_equal(slow.calls, 4);
    assert_int_equal(timing.samples.count, 3);
    assert_true(isnan(timing.seconds.low) && isnan(timing.seconds.high));
    assert_int_equal(measure(&slow, 2, 7).samples.count, 7);
}

static void intervals_use_the_binomial_ranks(void **state) {
    (void)state;
    static const size_t ranks[][2] = {{6, 1}, {8, 1}, {9, 2}, {20, 6}, {100, 40}, {2000, 956}};
    static double values[2000];
    for (size_t i = 0; i < 2000; i++)
        values[i] = (double)i + 1;
    assert_true(isnan(median_of_sorted(values, 5).low));
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++) {
        estimate median = median_of_sorted(values, ranks[i][0]);
        assert_true(median.value == ((double)ranks[i][0] + 1) / 2);
        assert_int_equal(median.low, ranks[i][1]);
        assert_int_equal(median.high, ranks[i][0] + 1 - ranks[i][1]);
    }
}

static estimate skewed_median(uint64_t *seed, double median) {
    double values[17];
    for (int i = 0; i < 17; i++)
        values[i] = median * (0.9 + 0.1 * exp(1.5 * test_normal(seed)));
    sort_doubles(values, 17);
    return median_of_sorted(values, 17);
}

static void intervals_cover_the_truth(void **state) {
    (void)state;
    uint64_t seed = 1;
    int medians = 0, ratios = 0;
    for (int trial = 0; trial < 4000; trial++) {
        estimate cpu = skewed_median(&seed, 8),
                 ratio = estimate_ratio(cpu, skewed_median(&seed, 2));
        medians += cpu.low <= 8 && 8 <= cpu.high;
        ratios += ratio.low <= 4 && 4 <= ratio.high;
    }
    assert_in_range(medians, 3760, 3860);
    assert_in_range(ratios, 3760, 3960);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_calls_are_batched_and_stop_early),
        cmocka_unit_test(noise_samples_up_to_the_cap),
        cmocka_unit_test(long_calls_get_three_samples_and_no_interval),
        cmocka_unit_test(intervals_use_the_binomial_ranks),
        cmocka_unit_test(intervals_cover_the_truth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
