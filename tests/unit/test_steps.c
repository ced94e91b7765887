/* Seeded simulations of the history's change points, with 2% noise. */
#include "tests/support/testing.h"

#include "analysis/steps.h"
#include "base/host.h"

#include <math.h>

enum { RUNS = 100, TRIALS = 500 };

typedef struct {
    size_t runs;
    double spike_rate, least_spike, most_spike;
} noise;

static const noise noises[] = {
    {RUNS, 0, 0, 0}, {RUNS, 0.05, 0.1, 0.5}, {RUNS, 0.1, 0.2, 2}, {RUNS, 0.03, 0.1, 0.1}};

typedef struct {
    size_t with_steps, placed, covered;
} tally;

static tally simulate(noise kind, double ratio) {
    uint64_t state = 2019;
    tally found = {0};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double seconds[RUNS];
        size_t at = 10 + trial % 80, count = 0;
        for (size_t i = 0; i < kind.runs; i++) {
            seconds[i] = exp(0.02 * test_normal(&state)) * (i >= at ? ratio : 1);
            if (test_uniform(&state) < kind.spike_rate)
                seconds[i] *= 1 + kind.least_spike +
                              (kind.most_spike - kind.least_spike) * test_uniform(&state);
        }
        arena memory = {0};
        stretch *all = NULL;
        assert_ok(steps_find((series){seconds, kind.runs}, &memory, &all, &count));
        found.with_steps += count > 1;
        if (count == 2 && all[1].first + 1 >= at && all[1].first <= at + 1) {
            found.placed++;
            found.covered += all[1].ratio.low <= ratio && ratio <= all[1].ratio.high;
        }
        arena_free(&memory);
    }
    return found;
}

static void at_most_one_level_series_in_100_has_a_step(void **unused) {
    (void)unused;
    for (size_t i = 0; i < GB_COUNT_OF(noises); i++) {
        size_t found = simulate(noises[i], 1).with_steps;
        require(found <= TRIALS / 100, "noise %zu: %zu have one", i, found);
    }
    for (size_t runs = 1; runs <= 16; runs += 3) {
        size_t found = simulate((noise){runs, 0.05, 0.1, 0.5}, 1).with_steps;
        require(found <= TRIALS / 100, "%zu runs: %zu have one", runs, found);
    }
}

static void a_tenth_is_placed_within_one_run_and_its_interval_holds(void **unused) {
    (void)unused;
    for (size_t i = 0; i < 2 * GB_COUNT_OF(noises); i++) {
        tally found = simulate(noises[i / 2], i % 2 ? 0.9 : 1.1);
        require(found.placed >= TRIALS * 95 / 100 && found.covered >= found.placed * 93 / 100,
                "setting %zu: %zu placed, %zu covered", i, found.placed, found.covered);
    }
}

static void times_without_noise_give_their_exact_steps(void **unused) {
    (void)unused;
    double seconds[] = {1, 1, 1, 1, 9, 1, 1, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 5, 5};
    arena memory = {0};
    stretch *all = NULL;
    size_t count = 0;
    assert_ok(steps_find((series){seconds, GB_COUNT_OF(seconds)}, &memory, &all, &count));
    assert_int_equal(count, 3);
    assert_int_equal(all[1].first, 7);
    assert_int_equal(all[2].first, 14);
    require(fabs(all[2].ratio.value - 0.5) < 1e-12, "the ratio is %g", all[2].ratio.value);
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_most_one_level_series_in_100_has_a_step),
        cmocka_unit_test(a_tenth_is_placed_within_one_run_and_its_interval_holds),
        cmocka_unit_test(times_without_noise_give_their_exact_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
