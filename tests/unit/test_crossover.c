/* The crossover search on synthetic cost curves. */
#include "analysis/crossover.h"
#include "tests/support/testing.h"

#include <math.h>

typedef struct {
    double (*speedup)(double size, double knee);
    double knee, cost_per_cube, spread;
    size_t largest, probes;
} curve;

static crossover_search search;

/* With the data resident, the same happens at a quarter of the size. */
static gb_status probe(void *context, rung *step) {
    curve *shape = context;
    double size = (double)step->size;
    if (shape->largest && step->size > shape->largest)
        return GB_NO_MEMORY;
    for (int timing = 0; timing < SEARCHED_TIMINGS; timing++) {
        double value = shape->speedup(timing ? 4 * size : size, shape->knee);
        step->speedups[timing] =
            (estimate){value, value / (1 + shape->spread), value * (1 + shape->spread)};
    }
    step->cost = 0.5 + shape->cost_per_cube * size * size * size;
    shape->probes++;
    return GB_OK;
}

static crossover_finding find(curve *shape, double budget) {
    assert_ok(crossover_run(&search, &(crossover_plan){16, 8192, budget, 8, probe, shape}));
    return crossover_find(&search, 0);
}

static void expect_words(const crossover_finding *found, const char *words) {
    char text[512];
    crossover_summarise(&search, found, 0, text, sizeof text);
    require(strstr(text, words), "\"%s\" lacks \"%s\"", text, words);
}

static double rising(double size, double knee) {
    return pow(size / knee, 2);
}

static double dipping(double size, double knee) {
    return size > knee && size < 1.4 * knee ? 0.9 : fmin(1.15, rising(size, 100));
}

static double peaking(double size, double knee) {
    return 3 / (1 + pow(log(size / knee), 2));
}

static void a_rising_curve_is_bracketed_in_few_probes(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 200; trial++) {
        curve shape = {rising, .knee = 70 * pow(100, test_uniform(&seed))};
        find(&shape, 1000);
        for (int timing = 0; timing < SEARCHED_TIMINGS; timing++) {
            crossover_finding found = crossover_find(&search, timing);
            double knee = timing ? shape.knee / 4 : shape.knee;
            require(found.outcome == CROSSOVER_BRACKET, "no bracket for %g", knee);
            assert_true(found.last_loss->size <= knee && knee < found.lasting_win->size);
            assert_true(found.lasting_win->size <= 1.2 * found.last_loss->size);
        }
        assert_in_range(shape.probes, 12, 22);
    }
}

static void never_and_always_are_told(void **state) {
    (void)state;
    crossover_finding found = find(&(curve){rising, .knee = 1e6}, 1000);
    assert_int_equal(found.outcome, CROSSOVER_NEVER);
    expect_words(&found, "never wins from 16 to 8192");
    found = find(&(curve){rising, .knee = 1}, 1000);
    assert_int_equal(found.outcome, CROSSOVER_ALWAYS);
}

static void a_dip_between_doublings_is_found(void **state) {
    (void)state;
    crossover_finding found = find(&(curve){dipping, .knee = 1200}, 1000);
    require(found.outcome == CROSSOVER_BRACKET, "no bracket");
    assert_int_equal(found.last_loss->size, 1536);
    assert_int_equal(found.lasting_win->size, 1792);
    expect_words(&found, "only in places, first at 112");
}

static void a_win_that_does_not_last_is_a_window(void **state) {
    (void)state;
    crossover_finding found = find(&(curve){peaking, .knee = 400}, 1000);
    assert_int_equal(found.outcome, CROSSOVER_WINDOW);
    expect_words(&found, "but not at 8192");
}

static void a_tie_is_no_win(void **state) {
    (void)state;
    crossover_finding found = find(&(curve){dipping, .knee = 1e9, .spread = 0.2}, 1000);
    assert_int_equal(found.outcome, CROSSOVER_NEVER);
}

static void the_budget_and_the_memory_are_kept(void **state) {
    (void)state;
    for (int budget = 2; budget < 200; budget += 7) {
        crossover_finding found =
            find(&(curve){rising, .knee = 300, .cost_per_cube = 1e-9}, budget);
        assert_true(search.spent <= budget);
        expect_words(&found, "cut short by the time budget");
        assert_true(budget < 20 || found.outcome == CROSSOVER_BRACKET);
    }
    crossover_finding found = find(&(curve){rising, .knee = 300, .largest = 1500}, 1000);
    expect_words(&found, "up to 1024");
    expect_words(&found, "cut short by memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rising_curve_is_bracketed_in_few_probes),
        cmocka_unit_test(never_and_always_are_told),
        cmocka_unit_test(a_dip_between_doublings_is_found),
        cmocka_unit_test(a_win_that_does_not_last_is_a_window),
        cmocka_unit_test(a_tie_is_no_win),
        cmocka_unit_test(the_budget_and_the_memory_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
