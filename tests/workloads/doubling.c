/* Doubles a vector and counts its signs, with a fault planted in each implementation but "right".
 * With the stand-in plug-in, the GPU's implementations run on the CPU too. */
#include <gpubench_workload.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef FACTOR
#define FACTOR 2
#endif

enum {
    X,
    Y,
    TALLY,
    VICTIM = 7,
    CRASH_IN_LOAD = 13,
    CRASH_IN_REFERENCE = 14,
    CRASH_IN_DECLARE = 15
};

static gb_status declare(gb_case *problem) {
    if (problem->size[0] == CRASH_IN_DECLARE)
        raise(SIGSEGV);
    puts("a workload may print");
    gb_add_array(problem, "x", GB_INPUT, GB_REAL, problem->size[0], problem->size[1]);
    gb_add_array(problem, "y", GB_OUTPUT, GB_REAL, problem->size[0], problem->size[1]);
    gb_array *tally = gb_add_array(problem, "tally", GB_IN_PLACE, GB_INT16, 2, 1);
    tally->low = -5, tally->high = 5;
    problem->operations = (double)(problem->size[0] * problem->size[1]);
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    if (problem->size[0] == CRASH_IN_LOAD)
        abort();
    return GB_OK;
}

static gb_status compute(const gb_call *call, size_t left_out) {
    gb_precision precision = call->problem->precision;
    double shift = gb_option_value(call->problem, "shift");
    for (size_t i = 0; i < call->size[0] * call->size[1]; i++) {
        double x = gb_element(call->arrays[X], precision, i);
        if (i != left_out)
            gb_store(call->arrays[Y], precision, i, FACTOR * x + shift);
        ((int16_t *)call->arrays[TALLY])[x > 0]++;
    }
    return GB_OK;
}

static gb_status right(const gb_call *call) {
    return compute(call, SIZE_MAX);
}

static gb_status reference(const gb_call *call) {
    if (call->size[0] == CRASH_IN_REFERENCE)
        raise(SIGFPE);
    return right(call);
}

static gb_status wrong(const gb_call *call) {
    right(call);
    ((float *)call->arrays[Y])[VICTIM] = 42;
    return GB_OK;
}

static gb_status miscounted(const gb_call *call) {
    ((int16_t *)call->arrays[TALLY])[1]++;
    return right(call);
}

static gb_status unwritten(const gb_call *call) {
    return compute(call, VICTIM);
}

static gb_status overrun(const gb_call *call) {
    ((float *)call->arrays[Y])[call->size[0] * call->size[1]] = 0;
    return right(call);
}

static gb_status scribbling(const gb_call *call) {
    right(call);
    ((float *)call->arrays[X])[VICTIM] *= 0.5F;
    return GB_OK;
}

static gb_status crashing(const gb_call *call) {
    raise(SIGILL);
    return right(call);
}

static gb_status exiting(const gb_call *call) {
    (void)call;
    exit(0);
}

static gb_status hanging(const gb_call *call) {
    pause();
    return right(call);
}

static gb_status refusing(const gb_call *call) {
    return gb_fail(GB_FAILED, "%zu is not to my taste", call->size[0]);
}

/* Fails unless set-ups and tear-downs take turns, and each call sees its own set-up. */
static bool is_set_up;

static gb_status set_up(gb_call *call) {
    call->state = &is_set_up;
    return (is_set_up = !is_set_up) ? GB_OK : gb_fail(GB_FAILED, "set up twice");
}

static void tear_down(gb_call *call) {
    *(bool *)call->state = false;
}

static gb_status prepared(const gb_call *call) {
    return call->state == &is_set_up && is_set_up ? right(call) : gb_fail(GB_FAILED, "not set up");
}

static gb_status measure(const gb_call *call, gb_outcome *outcome) {
    gb_set_metric(outcome, "first", gb_element(call->arrays[Y], call->problem->precision, 0));
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->default_sizes = "4x5";
    workload->dimensions = 2;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->declare = declare;
    workload->load = load;
    workload->check = measure;
    workload->reference = "reference";
    workload->tolerance = 1e-6;
    gb_add_option(workload, "shift", GB_OPTION_REAL, "0", "is added");
    gb_add_metric(workload, "first", "First value", GB_AS_NUMBER);
    gb_add_implementation(workload, "reference", GB_ON_CPU, reference);
    const struct {
        const char *name;
        gb_function *run;
    } faulty[] = {{"wrong", wrong},     {"miscounted", miscounted}, {"unwritten", unwritten},
                  {"overrun", overrun}, {"crashing", crashing},     {"exiting", exiting},
                  {"hanging", hanging}, {"refusing", refusing}};
    for (gb_side side = GB_ON_CPU; side <= GB_ON_GPU; side++) {
        for (size_t i = 0; getenv("PLANT") && i < GB_COUNT_OF(faulty); i++)
            gb_add_implementation(workload, faulty[i].name, side, faulty[i].run);
        if (getenv("PLANT") && side == GB_ON_CPU)
            gb_add_implementation(workload, "scribbling", side, scribbling);
        gb_implementation *good = gb_add_implementation(workload, "right", side, prepared);
        good->set_up = set_up;
        good->tear_down = tear_down;
    }
}
