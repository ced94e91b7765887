/* Seeded simulations of the gate's statistics, with heavy tails within and between processes. */
#include "tests/support/testing.h"

#include "analysis/change.h"
#include "analysis/comparison.h"
#include "analysis/gate.h"
#include "analysis/sequential.h"
#include "base/host.h"

#include <math.h>
#include <stdio.h>

enum { SAMPLES = 9, MOST_ROUNDS = 20 };

/* On a log scale. */
typedef double noise(uint64_t *state);

static double normal_noise(uint64_t *state) {
    return 0.02 * test_normal(state);
}

/* Student's t with two degrees of freedom, whose variance is infinite. */
static double heavy_noise(uint64_t *state) {
    double u = 2 * test_uniform(state) - 1;
    return 0.015 * u * sqrt(2 / (1 - u * u + 1e-12));
}

/* One time in twelve a neighbour takes the machine. */
static double spiky_noise(uint64_t *state) {
    double spike = test_uniform(state) < 1.0 / 12 ? -0.3 * log(1 - test_uniform(state)) : 0;
    return normal_noise(state) + spike;
}

static noise *const noises[] = {normal_noise, heavy_noise, spiky_noise};

static double process_median(uint64_t *state, noise *draw, double seconds) {
    double samples[SAMPLES], between = draw(state);
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = between + draw(state);
    sort_doubles(samples, SAMPLES);
    return seconds * exp(samples[SAMPLES / 2]);
}

typedef struct {
    noise *draw;
    bool paired;
    size_t rounds, cases, trials;
    double ratio; /* the truth */
} experiment;

/* Shares of the trials in which any case did so. */
typedef struct {
    double missed_truth, verdicts[VERDICT_COUNT];
} rates;

static estimate simulate_case(const experiment *plan, uint64_t *state) {
    double base[MOST_ROUNDS], changed[MOST_ROUNDS], drift = 1;
    for (size_t i = 0; i < plan->rounds; i++) {
        drift *= plan->paired ? exp(0.1 * test_normal(state)) : 1; /* which pairing must cancel */
        base[i] = process_median(state, plan->draw, drift);
        changed[i] = process_median(state, plan->draw, drift * plan->ratio);
    }
    estimate ratio;
    assert_ok((plan->paired ? change_of_pairs : change_of_rounds)(
        (series){base, plan->rounds}, (series){changed, plan->rounds}, plan->cases, &ratio));
    return ratio;
}

static rates simulate(experiment plan) {
    uint64_t state = 2010;
    rates found = {0};
    for (size_t trial = 0; trial < plan.trials; trial++) {
        bool missed = false, seen[VERDICT_COUNT] = {0};
        for (size_t i = 0; i < plan.cases; i++) {
            estimate ratio = simulate_case(&plan, &state);
            missed |= !(ratio.low <= plan.ratio && plan.ratio <= ratio.high);
            seen[verdict_of(ratio, 0.05)] = true;
        }
        found.missed_truth += missed / (double)plan.trials;
        for (verdict each = 0; each < VERDICT_COUNT; each++)
            found.verdicts[each] += seen[each] / (double)plan.trials;
    }
    return found;
}

/* A true rate of 5% stays under this in 999 simulations of 1000. */
static double five_percent_of(size_t trials) {
    return 0.05 + 3.1 * sqrt(0.05 * 0.95 / (double)trials);
}

static void student_quantiles_match_the_tables(void **unused) {
    (void)unused;
    static const double known[][3] = {{0.05, 1, 12.7062},  {0.05, 2, 4.30265},  {0.05, 3, 3.18245},
                                      {0.05, 4, 2.77645},  {0.01, 9, 3.24984},  {0.001, 5, 6.86883},
                                      {0.05, 30, 2.04227}, {0.05, 1e6, 1.96234}};
    for (size_t i = 0; i < GB_COUNT_OF(known); i++) {
        double found = student_quantile(known[i][0], (size_t)known[i][1]);
        require(fabs(found / known[i][2] - 1) < 1e-5, "row %zu gives %g", i, found);
    }
}

static void intervals_hold_together_95_times_in_100(void **unused) {
    (void)unused;
    static const size_t rounds[] = {3, 5, 8, 10, 20}, cases[] = {1, 8};
    for (size_t n = 0; n < GB_COUNT_OF(noises); n++)
        for (size_t r = 0; r < GB_COUNT_OF(rounds); r++)
            for (size_t c = 0; c < 2 * GB_COUNT_OF(cases); c++) {
                experiment plan = {noises[n], c % 2, rounds[r], cases[c / 2], 0, 1.07};
                plan.trials = (rounds[r] == 10 && plan.paired ? 16000 : 3200) / plan.cases;
                double missed = simulate(plan).missed_truth;
                require(missed <= five_percent_of(plan.trials),
                        "noise %zu, paired %d, %zu rounds, %zu cases: %.3f miss the truth", n,
                        plan.paired, plan.rounds, plan.cases, missed);
            }
}

static void identical_commands_raise_no_alarm(void **unused) {
    (void)unused;
    for (size_t n = 0; n < GB_COUNT_OF(noises); n++)
        for (size_t c = 0; c < 4; c++) {
            rates found = simulate((experiment){noises[n], c % 2, 10, c < 2 ? 1 : 6, 2000, 1});
            double alarms = found.verdicts[VERDICT_REGRESSED] + found.verdicts[VERDICT_IMPROVED];
            require(alarms <= 0.002, "noise %zu, setting %zu: %.4f false alarms", n, c, alarms);
        }
}

/* Intervals of endless width would pass the tests above. */
static void a_slowdown_of_a_fifth_is_caught_and_none_is_cleared(void **unused) {
    (void)unused;
    for (size_t n = 0; n < GB_COUNT_OF(noises); n++) {
        rates slower = simulate((experiment){noises[n], true, 10, 1, 2000, 1.2});
        rates equal = simulate((experiment){noises[n], true, 10, 1, 2000, 1});
        require(slower.verdicts[VERDICT_REGRESSED] >= 0.95 && slower.verdicts[VERDICT_SAME] == 0,
                "noise %zu: %.3f caught", n, slower.verdicts[VERDICT_REGRESSED]);
        require(equal.verdicts[VERDICT_SAME] >= 0.5, "noise %zu: %.3f cleared", n,
                equal.verdicts[VERDICT_SAME]);
    }
}

/* Skewed, and with two typical values, as when the thread search has two near winners. */
static double two_speed_noise(uint64_t *state) {
    return (test_uniform(state) < 0.3 ? 0.15 : 0) + 0.002 * test_normal(state);
}

typedef struct {
    bool missed_truth; /* at any look */
    verdict first;     /* that was reached */
} sequence_outcome;

/* It looks after every pair, and whichever side goes first is 2% slower for it. */
static sequence_outcome simulate_sequence(noise *draw, double truth, bool to_the_end,
                                          uint64_t *state) {
    enum { PAIRS = 64, MOST_PAIRS = 256 };
    double base[MOST_PAIRS], changed[MOST_PAIRS];
    sequence_outcome found = {false, VERDICT_INCONCLUSIVE};
    uint64_t seed = *state;
    for (size_t n = 1;
         to_the_end ? n <= PAIRS : n <= MOST_PAIRS && found.first == VERDICT_INCONCLUSIVE; n++) {
        estimate ratio;
        base[n - 1] = exp(draw(state) + (gate_first_side(seed, n - 1) == SIDE_BASE ? 0.02 : -0.02));
        changed[n - 1] = truth * exp(draw(state));
        assert_ok(change_of_sequence((series){base, n}, (series){changed, n}, n, 1, &ratio));
        found.missed_truth |= ratio.low > truth || ratio.high < truth;
        found.first = found.first == VERDICT_INCONCLUSIVE ? verdict_of(ratio, 0.05) : found.first;
    }
    return found;
}

static noise *const sequence_noises[] = {normal_noise, heavy_noise, spiky_noise, two_speed_noise};

static void a_sequence_holds_at_every_look_95_times_in_100(void **unused) {
    (void)unused;
    enum { TRIALS = 500 };
    for (size_t n = 0; n < GB_COUNT_OF(sequence_noises); n++) {
        uint64_t state = 1970;
        size_t missed = 0;
        for (size_t trial = 0; trial < TRIALS; trial++)
            missed += simulate_sequence(sequence_noises[n], 1.05, true, &state).missed_truth;
        require(missed <= TRIALS / 20, "noise %zu: %zu miss the truth", n, missed);
    }
}

static void a_sequence_clears_equal_commands_and_catches_a_tenth(void **unused) {
    (void)unused;
    enum { TRIALS = 500 };
    for (size_t n = 0; n < GB_COUNT_OF(sequence_noises); n++) {
        uint64_t state = 1976;
        size_t cleared = 0, caught = 0;
        for (size_t trial = 0; trial < TRIALS; trial++) {
            cleared +=
                simulate_sequence(sequence_noises[n], 1, false, &state).first == VERDICT_SAME;
            caught += simulate_sequence(sequence_noises[n], 1.1, false, &state).first ==
                      VERDICT_REGRESSED;
        }
        require(cleared >= TRIALS * 99 / 100 && caught >= TRIALS * 98 / 100,
                "noise %zu: %zu cleared, %zu caught", n, cleared, caught);
    }
}

/* Worked by hand: the signs' ratio is 2^12 / (13 C(12, k)), which reaches 40 for k = 0 alone. */
static void a_spike_leaves_the_interval_to_the_signs(void **unused) {
    (void)unused;
    double base[12], changed[12];
    estimate ratio;
    for (size_t i = 0; i < 12; i++) {
        base[i] = 1;
        changed[i] = i == 0 ? 1e9 : 1.1 + 0.001 * (double)i;
    }
    assert_ok(change_of_sequence((series){base, 12}, (series){changed, 12}, 12, 1, &ratio));
    require(fabs(ratio.low - 1.101) < 1e-9, "the lower end is %g", ratio.low);
}

static void a_verdict_needs_the_whole_interval(void **unused) {
    (void)unused;
    assert_int_equal(verdict_of((estimate){1.2, 1.051, 1.4}, 0.05), VERDICT_REGRESSED);
    assert_int_equal(verdict_of((estimate){1.2, 1.049, 1.4}, 0.05), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict_of((estimate){0.9, 0.8, 0.949}, 0.05), VERDICT_IMPROVED);
    assert_int_equal(verdict_of((estimate){0.9, 0.8, 0.951}, 0.05), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict_of((estimate){1.03, 1.02, 1.049}, 0.05), VERDICT_SAME);
    assert_int_equal(verdict_of((estimate){1, 0.94, 1.01}, 0.05), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict_of((estimate){3, NAN, NAN}, 0.05), VERDICT_INCONCLUSIVE);
}

static void each_side_goes_first_equally_often_in_varied_orders(void **unused) {
    (void)unused;
    uint32_t orders = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        unsigned new_first = 0, order = 0;
        for (uint64_t pair = 0; pair < 10; pair++) {
            new_first += gate_first_side(seed, pair) == SIDE_NEW;
            order = pair % 2 ? order : 2 * order + gate_first_side(seed, pair);
        }
        assert_int_equal(new_first, 5);
        orders |= 1U << order;
    }
    assert_int_equal(orders, UINT32_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_quantiles_match_the_tables),
        cmocka_unit_test(intervals_hold_together_95_times_in_100),
        cmocka_unit_test(identical_commands_raise_no_alarm),
        cmocka_unit_test(a_slowdown_of_a_fifth_is_caught_and_none_is_cleared),
        cmocka_unit_test(a_sequence_holds_at_every_look_95_times_in_100),
        cmocka_unit_test(a_sequence_clears_equal_commands_and_catches_a_tenth),
        cmocka_unit_test(a_spike_leaves_the_interval_to_the_signs),
        cmocka_unit_test(a_verdict_needs_the_whole_interval),
        cmocka_unit_test(each_side_goes_first_equally_often_in_varied_orders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
