/* gpu, gpu-pinned, gpu-resident and gpu-plain, which differ in where the arrays are. */
#include "base/clock.h"
#include "compute/device/device.h"
#include "harness/measure/timing.h"

#include <math.h>
#include <string.h>

enum { DEVICE_CLOCK_SAMPLES = 25 };
/* The card's clock leaves out launching and waiting. If it always leaves out more than this, and
 * more than it sees, it has missed work. */
static const double UNSEEN_SECONDS = 50e-6;

/* In calls of their own, since recording events would lengthen the timed ones. */
static gb_status read_device_clock(bound_call *call) {
    const timing_job *job = call->job;
    double seconds[DEVICE_CLOCK_SAMPLES], unseen = INFINITY;
    double deadline = clock_seconds() + job->planned->measure.max_time / 20;
    size_t count = 0;
    do {
        GB_TRY(call_prepare(call));
        GB_TRY(GB_CALL(job->device, start_timer));
        double start = clock_seconds();
        GB_TRY(call_run(call));
        double wall = clock_seconds() - start;
        if (GB_CALL(job->device, read_timer, &seconds[count]) != GB_OK)
            return GB_OK; /* it did nothing that the timer sees */
        unseen = fmin(unseen, wall - seconds[count]);
    } while (++count < DEVICE_CLOCK_SAMPLES && clock_seconds() < deadline);
    sort_doubles(seconds, count);
    double median = median_of_sorted(seconds, count).value;
    bool missed_work = unseen > fmax(median, UNSEEN_SECONDS);
    job->timing->device_seconds = missed_work ? NAN : median;
    return GB_OK;
}

static gb_status time_placed(const timing_job *job, array_place place) {
    bound_call call;
    gb_status status = call_open(&call, job, place);
    if (status == GB_OK)
        status = call_set_up(&call, 0, job->planned->measure.plan_time);
    if (call.is_set_up)
        status = call_time(&call);
    if (status == GB_OK && place == ON_CARD)
        status = read_device_clock(&call);
    return call_close(&call, status);
}

gb_status time_gpu(const timing_job *job) {
    return time_placed(job, IN_ORDINARY_MEMORY);
}

gb_status time_gpu_pinned(const timing_job *job) {
    return time_placed(job, IN_PINNED_MEMORY);
}

gb_status time_gpu_resident(const timing_job *job) {
    return time_placed(job, ON_CARD);
}

typedef struct {
    bound_call call; /* first, so that `perform` finds the rest */
    series phases[PHASE_COUNT];
} plain_recipe;

/* A plan may depend on the data, so it follows the upload. */
static const phase_kind recipe_order[PHASE_COUNT] = {PHASE_ALLOCATE, PHASE_UPLOAD,   PHASE_PLAN,
                                                     PHASE_COMPUTE,  PHASE_DOWNLOAD, PHASE_FREE};

static gb_status run_phase(bound_call *call, phase_kind phase) {
    const timing_job *job = call->job;
    gb_status status = GB_OK;
    switch (phase) {
    case PHASE_ALLOCATE:
        status = array_set_allocate(&call->staged);
        call->call.arrays = call->staged.arrays;
        return status;
    case PHASE_UPLOAD:
        return array_set_copy(&call->staged, &job->host, READ_ARRAYS, true);
    case PHASE_PLAN:
        status = call_set_up(call, 0, 0);
        return call->is_set_up ? GB_OK : status;
    case PHASE_COMPUTE:
        return call_run(call);
    case PHASE_DOWNLOAD:
        return array_set_copy(&job->host, &call->staged, RESULT_ARRAYS, true);
    default:
        call_tear_down(call);
        GB_TRY(array_set_free(&call->staged, GB_OK));
        return gb_trim(job->device);
    }
}

static gb_status follow_recipe(bound_call *call) {
    plain_recipe *recipe = (plain_recipe *)call;
    double seconds[PHASE_COUNT], last = clock_seconds();
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        GB_TRY(run_phase(call, recipe_order[i]));
        double now = clock_seconds();
        seconds[recipe_order[i]] = now - last;
        last = now;
    }
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        GB_TRY(series_append(call->job->run, &recipe->phases[phase], &seconds[phase], 1));
    return GB_OK;
}

/* New card memory may still hold an earlier, correct result, which a call that writes nothing
 * would pass off as its own. So the checked call is an untimed one, with the card poisoned too. */
static gb_status follow_recipe_poisoned(bound_call *call) {
    call->staged.unguarded = false;
    GB_TRY(array_set_restore(&call->job->host));
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        if (recipe_order[i] == PHASE_COMPUTE)
            GB_TRY(call_poison(call));
        if (recipe_order[i] == PHASE_FREE)
            GB_TRY(call_collect(call));
        GB_TRY(run_phase(call, recipe_order[i]));
    }
    return GB_OK;
}

static gb_status time_recipe(const timing_job *job, plain_recipe *recipe) {
    warm_state warm;
    GB_TRY(gb_trim(job->device));
    GB_TRY(sampler_warm_up(call_source(&recipe->call), job->planned->measure.max_time, &warm));
    memset(recipe->phases, 0, sizeof recipe->phases);
    GB_TRY(call_sample(&recipe->call, warm.calls_per_sample));
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        estimate median;
        GB_TRY(median_of(recipe->phases[phase].values, recipe->phases[phase].count, &median));
        GB_TRY(figures_add(job->run, &job->timing->phases, phase_names[phase], median.value));
    }
    return follow_recipe_poisoned(&recipe->call);
}

gb_status time_gpu_plain(const timing_job *job) {
    plain_recipe recipe = {.call = call_unplaced(job)};
    recipe.call.perform = follow_recipe;
    recipe.call.call.where = GB_DEVICE;
    recipe.call.staged.unguarded = true;
    return call_close(&recipe.call, time_recipe(job, &recipe));
}
