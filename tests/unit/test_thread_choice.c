/* The search for the CPU's best thread count, on a made-up machine with a made-up clock. */
#include "compute/cpu/context.h"
#include "compute/device/device.h"
#include "harness/measure/timing.h"
#include "tests/support/testing.h"

#include <math.h>
#include <time.h>

/* Seconds for a call, by its threads and by how long the machine has run that many. */
typedef double cost_model(int threads, double busy_for);

static struct {
    int cores, threads;
    double now, busy_for;
    cost_model *cost;
    bool cut_short;
} machine;

int made_up_cores(void) __asm__("__wrap_gb_usable_cores");
int made_up_cores(void) {
    return machine.cores;
}

int made_up_clock(clockid_t which, struct timespec *time) __asm__("__wrap_clock_gettime");
int made_up_clock(clockid_t which, struct timespec *time) {
    (void)which;
    *time = (struct timespec){(time_t)machine.now, (long)(1e9 * fmod(machine.now, 1))};
    return 0;
}

/* Its output is the number of threads that computed it. */
static gb_status run(const gb_call *call) {
    int threads = call->threads;
    assert_int_equal(threads, ((const gb_cpu *)call->device->context)->threads);
    if (threads != machine.threads)
        machine.busy_for = 0;
    double seconds = machine.cost(threads, machine.busy_for);
    machine.now += seconds;
    machine.busy_for += seconds;
    machine.threads = *(int *)call->arrays[0] = threads;
    return GB_OK;
}

/* Twelve threads take 15 s to plan, as FFTW's do at a million points. */
static gb_status plan(gb_call *call) {
    machine.cut_short = call->threads == 12 && call->plan_seconds < 15;
    return machine.cut_short && call->plan_seconds > 0 ? GB_NOT_CONVERGED : GB_OK;
}

static void expect_choice(int cores, cost_model *cost, const char *tried, int threads,
                          double seconds) {
    machine.cores = cores;
    machine.cost = cost;
    machine.threads = 0;
    results owner = {0};
    planned_case planned = {.spec.workload = &(workload){.source = NULL},
                            .measure = {.max_time = 2, .plan_time = 60}};
    gb_array *arrays[] = {&(gb_array){
        .name = "threads", .role = GB_OUTPUT, .type = GB_INT32, .rows = 1, .columns = 1}};
    timing_result timing = timing_blank(TIMING_CPU, STATUS_OK);
    timing_job job = {
        .planned = &planned,
        .entrant =
            &(entrant){.name = "test", .code = &(gb_implementation){.run = run, .set_up = plan}},
        .run = &owner,
        .device = test_cpu(),
        .host.problem = &(gb_case){.arrays = arrays, .array_count = 1},
        .timing = &timing};
    assert_ok(array_set_allocate(&job.host));
    assert_ok(time_cpu(&job));
    int output = *(int *)job.host.arrays[0];
    assert_ok(array_set_free(&job.host, GB_OK));

    char counts[64] = "";
    for (size_t i = 0, used = 0; i < timing.thread_trials.count; i++)
        used += (size_t)snprintf(counts + used, sizeof counts - used, "%s%s", i ? " " : "",
                                 timing.thread_trials.items[i].name);
    assert_string_equal(counts, tried);
    assert_int_equal((int)timing.threads, threads);
    assert_int_equal(output, threads);
    assert_false(machine.cut_short);
    assert_true(fabs(timing.seconds.value / seconds - 1) < 1e-4);
    for (size_t i = 0; i < timing.samples.count; i++)
        assert_true(timing.samples.values[i] < 1.001 * seconds);
    results_free(&owner);
}

static double scaling(int threads, double busy_for) {
    (void)busy_for;
    return 0.048 / threads;
}

static double long_and_scaling(int threads, double busy_for) {
    return 100 * scaling(threads, busy_for);
}

static double overhead_only(int threads, double busy_for) {
    (void)busy_for;
    return 0.001 * threads;
}

static double a_few_slow_cores(int threads, double busy_for) {
    return scaling(threads, busy_for) * (threads > 12 ? 2 : 1);
}

static double slow_after_the_trial(int threads, double busy_for) {
    return busy_for < 0.04 ? scaling(threads, busy_for) : a_few_slow_cores(threads, busy_for);
}

static double all_slow_after_the_trial(int threads, double busy_for) {
    return scaling(threads, busy_for) * (busy_for < 0.04 ? 1 : 2);
}

static void the_fastest_count_wins(void **state) {
    (void)state;
    expect_choice(16, scaling, "16 12 8 1", 16, 0.003);
    expect_choice(16, long_and_scaling, "16 12 8", 16, 0.3);
    expect_choice(2, scaling, "2 1", 2, 0.024);
    expect_choice(3, scaling, "3 2 1", 3, 0.016);
    expect_choice(64, overhead_only, "64 48 32 16 4 1", 1, 0.001);
    expect_choice(16, a_few_slow_cores, "16 12 8 1", 12, 0.004);
}

static void the_runner_up_replaces_a_winner_that_slows_down(void **state) {
    (void)state;
    expect_choice(16, slow_after_the_trial, "16 12 8 1", 12, 0.004);
    expect_choice(16, all_slow_after_the_trial, "16 12 8 1", 16, 0.006);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_count_wins),
        cmocka_unit_test(the_runner_up_replaces_a_winner_that_slows_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
